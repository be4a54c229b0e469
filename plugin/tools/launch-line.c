/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Quoting has three layers, since a value is read three times: by the shell, by the
 * launch line's parser, which takes off backslashes, and by GStreamer's deserializer,
 * which takes off double quotes. */
#include "tools/launch-line.h"

#include "base/database-uri.h"
#include "base/error.h"
#include "base/shell-word.h"
#include "base/url.h"
#include "tools/plugins.h"

typedef struct {
  GString *text;
  gboolean lacks_password;
  char *misfit; /* a value that no launch line can hold, quoted */
} Line;

/* The parser loses track of quotes and backslashes, even of escaped ones. */
static gboolean
can_stand_unquoted (const char *value)
{
  for (const char *at = value; *at != '\0'; at++)
    if (g_ascii_iscntrl (*at) || *at == '"' || *at == '\\')
      return FALSE;
  return *value != '\0' && !g_str_equal (value, "NULL");
}

static GString *
serialize (const char *value)
{
  GString *text;

  if (can_stand_unquoted (value))
    return g_string_new (value);

  text = g_string_new ("\"");
  for (const char *at = value; *at != '\0'; at++)
    if (g_ascii_isalnum (*at) || strchr ("_-./", *at) != NULL)
      g_string_append_c (text, *at);
    else
      g_string_append_printf (text, "\\%03o", (guchar) *at);
  return g_string_append_c (text, '"');
}

static void
add_assignment (Line *line, const char *name, const char *value)
{
  g_autofree char *quoted = gst_row_quote_for_shell (value);

  g_string_append_printf (line->text, " %s=%s", name, quoted);
}

/* gst-launch-1.0 escapes the spaces within an argument itself. */
static void
add_setting (Line *line, const Setting *setting)
{
  g_autofree char *shown = g_str_equal (setting->property, "uri")
      ? gst_row_database_uri_redact (setting->value)
      : gst_row_url_redact (setting->value);
  g_autoptr (GString) value = serialize (shown);

  if (line->misfit == NULL && !g_utf8_validate (shown, -1, NULL))
    line->misfit = gst_row_quote (shown, -1);
  line->lacks_password |= !g_str_equal (shown, setting->value);
  g_string_replace (value, "\\", "\\\\", 0);
  g_string_replace (value, "\"", "\\\"", 0);
  g_string_replace (value, "'", "\\'", 0);
  add_assignment (line, setting->property, value->str);
}

static void
add_node (Line *line, const Node *node)
{
  g_string_append_printf (line->text, " %s", node->factory);
  if (node->name != NULL)
    add_assignment (line, "name", node->name);
  for (guint i = 0; i < node->settings->len; i++)
    add_setting (line, &g_array_index (node->settings, Setting, i));
}

static void
add_upstream_node (Line *line, const Node *node)
{
  add_node (line, node);
  g_string_append_printf (line->text, " ! %s.%s", node->peer->name, node->pad);
}

char *
launch_line_new (const Plan *plan, gboolean *lacks_password, GError **error)
{
  Line line = { g_string_new ("gst-launch-1.0 -q") };
  g_autofree char *folder = plugins_find_unlisted_folder ();

  if (folder != NULL)
    add_assignment (&line, "--gst-plugin-path", folder);
  add_node (&line, plan->operations->pdata[plan->operations->len - 1]);

  for (guint i = 0; i < plan->sinks->len; i++) {
    const Node *sink = plan->sinks->pdata[i];

    if (i > 0)
      g_string_append_printf (line.text, " %s.%s", sink->peer->name, sink->pad);
    g_string_append (line.text, " !");
    add_node (&line, sink);
  }
  for (guint i = 0; i + 1 < plan->operations->len; i++)
    add_upstream_node (&line, plan->operations->pdata[i]);
  for (guint i = 0; i < plan->sources->len; i++)
    add_upstream_node (&line, plan->sources->pdata[i]);
  *lacks_password = line.lacks_password;
  if (line.misfit != NULL)
    gst_row_set_error (error, SETTINGS,
        "%s is not UTF-8, which gst-launch-1.0 needs.\nRename it, or leave out --explain.",
        line.misfit);
  g_free (line.misfit);
  return g_string_free (line.text, *error != NULL);
}
