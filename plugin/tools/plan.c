/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/plan.h"

#include "base/database-uri.h"
#include "base/error.h"
#include "base/setting-parse.h"
#include "elements/join-properties.h"
#include "formats/format.h"
#include "spill/budget.h"
#include "stream/parallel-map.h"
#include "tools/location-check.h"
#include "tools/plugins.h"

#define MIB (G_GUINT64_CONSTANT (1) << 20)

/* What the run needs beside the rows that its operation holds: the program itself, and
 * each input's and output's buffers. */
#define MIN_WINDOW_MIB 128 /* what plain zstd --long writes */
#define PROGRAM_MEMORY (12 * MIB)
#define MEMORY_PER_END (4 * MIB)

/* Each so much of a memory-limit pays for a thread beyond the first two. */
#define LIMIT_PER_THREAD (64 * MIB)
#define MEMORY_PER_THREAD (4 * MIB)

/* Up to this many files are each read once, by a source that holds the file open. */
#define MAX_OPEN_FILES 32

static const char *const sides[] = { "left", "right" };

/* Nodes */

static void
clear_setting (gpointer setting)
{
  g_free (((Setting *) setting)->value);
}

static Node *
node_new (const char *factory, const char *pad)
{
  Node *self = g_new (Node, 1);

  *self = (Node){ factory, g_array_new (FALSE, FALSE, sizeof (Setting)), g_strdup (pad) };
  g_array_set_clear_func (self->settings, clear_setting);
  return self;
}

static void
node_free (gpointer data)
{
  Node *self = data;

  g_array_unref (self->settings);
  g_free (self->pad);
  g_free (self);
}

static Setting *
node_find (const Node *self, const char *property)
{
  for (guint i = 0; i < self->settings->len; i++)
    if (g_str_equal (g_array_index (self->settings, Setting, i).property, property))
      return &g_array_index (self->settings, Setting, i);
  return NULL;
}

/* Does nothing if @value is NULL. */
static void
node_set (Node *self, const char *property, const char *value)
{
  Setting *old = node_find (self, property);

  if (value == NULL)
    return;
  if (old == NULL) {
    g_array_append_vals (self->settings, &(Setting){ property, g_strdup (value) }, 1);
    return;
  }
  g_free (old->value);
  old->value = g_strdup (value);
}

/* Sets the properties that the flags of @scope stand for, but for those in @except. */
static void
node_apply (Node *self, const Request *request, Scope scope, const char *const *except)
{
  for (guint i = 0; i < request->flags->len; i++) {
    Flag *flag = request->flags->pdata[i];

    if (flag->scope != scope || flag->property == NULL ||
        (scope == SCOPE_OPERATION &&
            !element_has_property (self->factory, flag->property)) ||
        (except != NULL && g_strv_contains (except, flag->property)))
      continue;
    node_set (self, flag->property, flag->overrides_default ? flag->fallback : NULL);
    node_set (self, flag->property, flag->value);
    flag->is_used = TRUE;
  }
}

static Node *
add_end (Plan *self, gboolean is_sink, const char *pad, const char *location)
{
  static const char *const factories[2][2] = { { "rowfilesrc", "rowfilesink" },
    { "sqlsrc", "sqlsink" } };
  gboolean is_table = gst_row_is_database_uri (location);
  Node *node = node_new (factories[is_table][is_sink], pad);

  node->location = location;
  node_set (node, is_table ? "uri" : "location", location);
  self->has_database |= is_table;
  g_ptr_array_add (is_sink ? self->sinks : self->sources, node);
  return node;
}

/* Sources */

/* A table has no order of its own, so its server sorts it for the merge. */
static void
order_by_key (Node *source, const Request *request, Scope side)
{
  node_set (source, "order-by", request_get (request, "on"));
  node_set (source, "order-by",
      request_get (request, side == SCOPE_LEFT ? "left-on" : "right-on"));
  for (const GstRowOption *option = gst_row_key_options; option->name != NULL; option++) {
    g_autofree char *own =
        g_strconcat (side == SCOPE_LEFT ? "left-" : "right-", option->name, NULL);
    const char *value = request_get (request, own);

    node_set (source, option->name, request_get (request, option->name));
    if (g_strcmp0 (value, "auto") != 0)
      node_set (source, option->name, value);
  }
}

static char *
name_input_pad (const char *factory, guint index)
{
  if (element_has_pad (factory, "sink_%u"))
    return g_strdup_printf ("sink_%u", index);
  return g_strdup (element_has_pad (factory, "sink") ? "sink" : sides[index != 0]);
}

/* --memory-limit also bounds the window of a zstd input. */
static void
limit_window (Node *source, const Request *request)
{
  const char *limit = request_get (request, "memory-limit");
  const Setting *given = node_find (source, "compression");
  gboolean is_zstd = given != NULL
      ? g_str_equal (given->value, "zstd")
      : gst_row_file_kind_from_name (source->location, NULL).compression ==
          GST_ROW_COMPRESSION_ZSTD;
  guint64 size;

  if (is_zstd && limit != NULL && node_find (source, "max-window-size") == NULL &&
      gst_row_parse_size (limit, "memory-limit", &size, NULL))
    node_set (source, "max-window-size",
        size < MIN_WINDOW_MIB * MIB ? G_STRINGIFY (MIN_WINDOW_MIB) "M" : limit);
}

static void
add_source (Plan *self, const Request *request, guint index)
{
  g_autofree char *pad = name_input_pad (self->operation->factory, index);
  Node *source = add_end (self, FALSE, pad, request->inputs->pdata[index]);
  Scope side = index == 0 ? SCOPE_LEFT : SCOPE_RIGHT;

  if (!gst_row_is_database_uri (source->location)) {
    node_apply (source, request, SCOPE_INPUTS, NULL);
    node_apply (source, request, side, NULL);
    limit_window (source, request);
  } else if (request_is_on (request, "sorted")) {
    order_by_key (source, request, side);
  }
}

/* Sinks */

static gboolean
has_setting (const Node *node, const char *property, const char *value)
{
  const Setting *setting = node_find (node, property);

  return setting != NULL && g_str_equal (setting->value, value);
}

/* The format that an output takes over from @source, or NULL for CSV. */
static const char *
find_format (const Node *source)
{
  const Setting *given = node_find (source, "format"),
                *delimiter = node_find (source, "delimiter");
  const char *format = given != NULL && !g_str_equal (given->value, "auto")
      ? given->value
      : gst_row_formats[gst_row_file_kind_from_name (source->location, NULL).format].nick;
  char separator = ',';

  if (gst_row_is_database_uri (source->location))
    return NULL;
  if (!g_str_equal (format, "auto") && !g_str_equal (format, "csv"))
    return format;
  if (delimiter != NULL)
    gst_row_csv_parse_delimiter (delimiter->value, &separator, NULL);
  return separator == '\t' ? "tsv" : NULL;
}

static void
add_sink (Plan *self, const Request *request, const char *pad, const char *location,
    Node *model)
{
  static const char *const only_for_main[] = { "columns", "compression", "format", NULL };
  Node *sink = add_end (self, TRUE, pad, location);

  if (gst_row_is_database_uri (location)) {
    node_apply (sink, request, SCOPE_TABLE_OUTPUTS, NULL);
    return;
  }
  node_apply (
      sink, request, SCOPE_FILE_OUTPUTS, self->sinks->len > 1 ? only_for_main : NULL);
  node_set (sink, "temp-dir", request_get (request, "temp-dir"));
  /* Leave the format unset for a name such as out.xlsx, so that the sink refuses it. */
  if (gst_row_file_kind_from_name (location, NULL).format == GST_ROW_FORMAT_AUTO &&
      !gst_row_file_name_is_foreign (location) &&
      (node_find (sink, "format") == NULL || has_setting (sink, "format", "auto")))
    node_set (sink, "format", find_format (model));
}

static void
add_sinks (Plan *self, const Request *request)
{
  const char *output = request_get (request, "output");

  add_sink (self, request, "src", output != NULL ? output : "-", self->sources->pdata[0]);
  for (guint i = 0; i < G_N_ELEMENTS (sides); i++) {
    g_autofree char *flag = g_strconcat ("unmatched-", sides[i], NULL);
    g_autofree char *pad = g_strconcat ("unmatched_", sides[i], NULL);

    if (request_get (request, flag) != NULL)
      add_sink (self, request, pad, request_get (request, flag), self->sources->pdata[i]);
  }
}

/* The operation */

static void
add_operation (Plan *self, const Request *request)
{
  const Verb *verb = request->verb;

  self->name = verb->word;
  self->operation = node_new (
      request_is_on (request, "sorted") ? verb->sorted_factory : verb->factory, NULL);
  node_apply (self->operation, request, SCOPE_OPERATION, NULL);
}

/* The flag is the run's total, and the property only the operation's share. */
static gboolean
share_memory (Plan *self, const Request *request, GError **error)
{
  const Flag *flag = flags_find (request->flags, "memory-limit");
  GstRowBudget budget;
  guint64 total, share;
  guint64 rest =
      PROGRAM_MEMORY + (self->sources->len + self->sinks->len) * MEMORY_PER_END;
  g_autofree char *text = NULL;

  if (flag == NULL)
    return TRUE;
  if (!gst_row_budget_parse (
          &budget, &(GstRowMemoryOptions){ (char *) flag->value }, error))
    return FALSE;

  total = budget.limit;
  /* The share does not depend on the threads, or else the order of the rows could. */
  if (flag->value != NULL) {
    rest += total / LIMIT_PER_THREAD * MEMORY_PER_THREAD;
    if (request_get (request, "threads") == NULL)
      gst_row_limit_threads (2 + total / LIMIT_PER_THREAD);
  }
  share = total - MIN (rest, total - (total + 3) / 4);
  text = share % MIB == 0 ? g_strdup_printf ("%" G_GUINT64_FORMAT "M", share / MIB)
                          : g_strdup_printf ("%" G_GUINT64_FORMAT, share);
  node_set (self->operation, flag->property, text);
  return TRUE;
}

static const char *
explain_lack_of_use (const Flag *flag, const Request *request)
{
  switch (flag->scope) {
    case SCOPE_OPERATION:
      return request_is_on (request, "sorted") ? "does not apply with --sorted"
                                               : "applies only with --sorted";
    case SCOPE_FILE_OUTPUTS:
      return "is for writing a file, not a table";
    case SCOPE_TABLE_OUTPUTS:
      return "is for writing a table, not a file";
    default:
      return "is for reading a file, not a table";
  }
}

static gboolean
check_all_used (const Request *request, GError **error)
{
  for (guint i = 0; i < request->flags->len; i++) {
    const Flag *flag = request->flags->pdata[i];

    if (flag->property != NULL && flag->value != NULL && !flag->is_used)
      return gst_row_fail (error, SETTINGS, "--%s %s.\nLeave it out.", flag->name,
          explain_lack_of_use (flag, request));
  }
  return TRUE;
}

static gboolean
is_duckdb (const Node *node)
{
  return node->location != NULL && g_str_has_prefix (node->location, "duckdb:");
}

/* A process has a DuckDB file open in one mode only. */
static void
share_databases (Plan *self)
{
  for (guint i = 0; i < self->sinks->len; i++)
    if (is_duckdb (self->sinks->pdata[i]))
      return;
  for (guint i = 0; i < self->sources->len; i++)
    if (is_duckdb (self->sources->pdata[i]))
      node_set (self->sources->pdata[i], "read-only", "true");
}

Plan *
plan_new (const Request *request, GError **error)
{
  Plan *self;

  if (!locations_check (request, error))
    return NULL;

  self = g_new0 (Plan, 1);
  self->sources = g_ptr_array_new_with_free_func (node_free);
  self->sinks = g_ptr_array_new_with_free_func (node_free);
  add_operation (self, request);
  for (guint i = 0; i < request->inputs->len; i++)
    add_source (self, request, i);
  add_sinks (self, request);
  share_databases (self);

  if (share_memory (self, request, error) && check_all_used (request, error))
    return self;
  plan_free (self);
  return NULL;
}

static gboolean
is_many_files (const Plan *self)
{
  for (guint i = 0; i < self->sources->len; i++)
    if (gst_row_is_database_uri (((const Node *) self->sources->pdata[i])->location))
      return FALSE;
  return g_str_equal (self->operation->factory, "rowconcat") &&
      self->sources->len > MAX_OPEN_FILES;
}

void
plan_fold_files (Plan *self)
{
  const GArray *shared = ((const Node *) self->sources->pdata[0])->settings;
  g_autoptr (GString) list = g_string_new (NULL);

  if (!is_many_files (self))
    return;
  for (guint i = 0; i < self->sources->len; i++) {
    g_autoptr (GString) name =
        g_string_new (((const Node *) self->sources->pdata[i])->location);

    g_string_replace (name, "`", "``", 0);
    g_string_append_printf (list, "%s`%s`", i > 0 ? "," : "", name->str);
  }
  self->operation->factory = "rowfileconcat";
  node_set (self->operation, "locations", list->str);
  for (guint i = 0; i < shared->len; i++) {
    const Setting *setting = &g_array_index (shared, Setting, i);

    if (!g_str_equal (setting->property, "location"))
      node_set (self->operation, setting->property, setting->value);
  }
  g_ptr_array_set_size (self->sources, 0);
}

void
plan_free (Plan *self)
{
  node_free (self->operation);
  g_ptr_array_unref (self->sources);
  g_ptr_array_unref (self->sinks);
  g_free (self);
}
