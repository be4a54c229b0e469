/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/plan-ends.h"

#include <unistd.h>

#include "base/database-uri.h"
#include "base/error.h"
#include "formats/format.h"
#include "formats/xlsx/sheet-name.h"
#include "io/file-set.h"
#include "io/location.h"
#include "tools/plan-memory.h"
#include "tools/plugins.h"
#include "tools/table-order.h"

static Node *
add_end (Plan *self, const Request *step, Scope scope, const char *location)
{
  static const char *const factories[2][2] = { { "rowfilesrc", "rowfilesink" },
    { "sqlsrc", "sqlsink" } };
  gboolean is_table = gst_row_is_database_uri (location);
  gboolean is_sink = scope == SCOPE_FILE_OUTPUTS;
  Node *node = node_new (factories[is_table][is_sink], step, scope);

  node->location = location;
  node_set (node, is_table ? "uri" : "location", location);
  self->has_database |= is_table;
  g_ptr_array_add (is_sink ? self->sinks : self->sources, node);
  return node;
}

/* Sources */

/* Tables have these too, and a side's list adds to the one for all inputs. */
static void
set_list (Node *source, const char *property)
{
  const Scope scopes[] = { SCOPE_INPUTS, source->scope };
  g_autoptr (GString) list = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (scopes); i++) {
    Flag *flag = flags_find_property (source->step->flags, scopes[i], property);

    if (flag == NULL || flag->value == NULL)
      continue;
    flag->is_used = TRUE;
    list = list == NULL ? g_string_new (NULL) : g_string_append_c (list, ',');
    node_set (source, property, g_string_append (list, flag->value)->str);
  }
}

static void
set_lists (Node *source)
{
  set_list (source, "rename");
  set_list (source, "explode");
}

Node *
plan_add_source (Plan *self, const Request *step, guint index, GError **error)
{
  GstRowSide side = index == 0 ? GST_ROW_LEFT : GST_ROW_RIGHT;
  Node *source = add_end (
      self, step, index == 0 ? SCOPE_LEFT : SCOPE_RIGHT, step->inputs->pdata[index]);

  if (!gst_row_is_database_uri (source->location)) {
    /* A join's flag of this name stands for the inputs' too. */
    node_set (source, "bad-rows", request_get (step, "bad-rows"));
    node_apply (source, SCOPE_INPUTS, NULL);
    node_apply (source, source->scope, NULL);
    node_set (source, "temp-dir", request_get (step, "temp-dir"));
    plan_limit_window (source);
    set_lists (source);
    return source;
  }
  set_lists (source);
  node_set (source, "query", request_get_side (step, side, "query"));
  return !request_is_on (step, "sorted") || table_order_set (source, side, error) ? source
                                                                                  : NULL;
}

/* Sinks */

/* The first of the file's and its members' names that has a format's suffix. What follows
 * that is a sheet or a path. */
static int
find_named_format (const Node *source)
{
  const char *located;
  g_autofree char *sample = gst_row_file_set_find_sample (source->location);
  g_autofree char *path = gst_row_location_split (sample, &located);
  g_autofree char *within =
      g_strjoin ("#", located != NULL ? located : "", node_get (source, "member"), NULL);
  g_auto (GStrv) members = g_strsplit (within, "#", -1);
  int format = gst_row_file_kind_from_name (path, NULL).format;

  for (GStrv name = members; format == GST_ROW_FORMAT_AUTO && *name != NULL; name++)
    format = gst_row_file_kind_from_name (*name, NULL).format;
  return format;
}

/* The format that an output takes over from @source, or NULL for CSV. A binary one is
 * written only when asked for. */
static const char *
find_format (const Node *source)
{
  const char *given = node_get (source, "format");
  const char *delimiter = node_get (source, "delimiter");
  const char *format = given != NULL && !g_str_equal (given, "auto")
      ? given
      : gst_row_formats[find_named_format (source)].nick;
  char separator = ',';

  if (gst_row_is_database_uri (source->location))
    return NULL;
  for (const GstRowFormat *at = gst_row_formats; at->nick != NULL; at++)
    if (at->is_binary && g_str_equal (at->nick, format))
      return NULL;
  if (g_str_equal (format, "json"))
    return "jsonl";
  if (!g_str_equal (format, "auto") && !g_str_equal (format, "csv"))
    return format;
  if (delimiter != NULL)
    gst_row_csv_parse_delimiter (delimiter, &separator, NULL);
  return separator == '\t' ? "tsv" : NULL;
}

/* Gives a sink a flag that is made for other elements. */
static void
share_flag (Node *sink, const char *name)
{
  Flag *flag = flags_find (sink->step->flags, name);

  flag->is_used = TRUE;
  node_set (sink, name, flag->value);
}

/* The value of a flag such as --time-zone, or NULL if an input has another of its own: a
 * sink cannot tell which input a column came from. */
static const char *
find_shared_notation (const Plan *self, const char *name)
{
  const char *shared = NULL;

  for (guint i = 0; i < self->steps->len; i++) {
    const Request *step = ((const Node *) self->steps->pdata[i])->step;

    for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
      const char *own = request_get_side (step, side, name);
      const char *value =
          own != NULL && !g_str_equal (own, "auto") ? own : request_get (step, name);

      if (i == 0 && side == GST_ROW_LEFT)
        shared = value;
      else if (g_strcmp0 (value, shared) != 0)
        return NULL;
    }
  }
  return shared;
}

static void
add_sink (Plan *self, const Node *peer, const char *pad, const char *location,
    const Node *model)
{
  static const char *const only_for_main[] = { "column-types", "columns", "compression",
    "format", NULL };
  Node *sink = add_end (self, peer->step, SCOPE_FILE_OUTPUTS, location);
  g_autofree char *path = gst_row_sheet_split_output (location, NULL);
  const char *format;

  node_link (sink, peer, pad);
  share_flag (sink, "allow-empty");
  if (gst_row_is_database_uri (location)) {
    node_apply (sink, SCOPE_TABLE_OUTPUTS, NULL);
    if (node_upserts (sink))
      share_flag (sink, "blanks");
    node_set (sink, "decimal-mark", find_shared_notation (self, "decimal-mark"));
    node_set (sink, "time-zone", find_shared_notation (self, "time-zone"));
    return;
  }
  node_apply (sink, SCOPE_FILE_OUTPUTS, self->sinks->len > 1 ? only_for_main : NULL);
  if (g_strcmp0 (request_get (peer->step, "if-exists"), "replace") == 0)
    share_flag (sink, "if-exists");
  node_set (sink, "temp-dir", request_get (peer->step, "temp-dir"));
  format = node_get (sink, "format");
  /* Leave the format unset for a name such as out.ods, so that the sink refuses it. */
  if (gst_row_file_kind_from_name (path, NULL).format == GST_ROW_FORMAT_AUTO &&
      !gst_row_file_name_is_foreign (path) && !gst_row_file_name_has_member (path) &&
      (format == NULL || g_str_equal (format, "auto")))
    node_set (sink, "format", find_format (model));
}

/* A flag about the output asks for rows, even on a terminal. */
static gboolean
is_viewed (const Request *request)
{
  if (request->verb->lacks_outputs || request->verb->view.run == NULL)
    return request->verb->lacks_outputs;
  for (guint i = 0; i < request->flags->len; i++) {
    const Flag *flag = request->flags->pdata[i];

    if (flag->scope == SCOPE_FILE_OUTPUTS && flag->value != NULL)
      return FALSE;
  }
  return isatty (STDOUT_FILENO) && request_get (request, "output") == NULL &&
      !request_is_on (request, "explain");
}

static void
add_view (Plan *self, const Request *request)
{
  Node *sink = node_new ("rowsink", request, SCOPE_FILE_OUTPUTS);

  node_link (sink, self->operations->pdata[self->operations->len - 1], "src");
  g_ptr_array_add (self->sinks, sink);
}

/* A review is for a spreadsheet program, and is read back by its columns' names. */
static void
add_review (Plan *self, const Node *join, const char *location)
{
  Node *sink;

  add_sink (self, join, "review", location, self->sources->pdata[0]);
  sink = self->sinks->pdata[self->sinks->len - 1];
  if (gst_row_is_database_uri (location))
    return;
  if (node_get (sink, "header") != NULL)
    node_set (sink, "header", "true");
  if (node_get (sink, "escape-formulas") == NULL)
    node_set (sink, "escape-formulas", "true");
}

static gboolean
add_sinks (Plan *self, const Request *request, GError **error)
{
  const char *output = request_get (request, "output");

  add_sink (self, self->operations->pdata[self->operations->len - 1], "src",
      output != NULL ? output : "-", self->sources->pdata[0]);
  for (guint i = 0; i < self->steps->len; i++) {
    const Node *join = self->steps->pdata[i];

    for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
      g_autofree char *flag = g_strconcat ("unmatched-", gst_row_side_name (side), NULL);
      g_autofree char *pad = g_strconcat ("unmatched_", gst_row_side_name (side), NULL);

      if (request_get (join->step, flag) != NULL)
        add_sink (self, join, pad, request_get (join->step, flag),
            self->sources->pdata[side == GST_ROW_LEFT ? 0 : i + 1]);
    }
    if (request_get (join->step, "dropped") != NULL &&
        request_get (join->step, "limit") != NULL)
      return gst_row_fail (error, SETTINGS,
          "--limit would leave the output of --dropped incomplete.\nLeave out one of the two.");
    if (request_get (join->step, "dropped") != NULL)
      add_sink (self, join, "dropped", request_get (join->step, "dropped"),
          self->sources->pdata[0]);
    if (request_get (join->step, "review") == NULL)
      continue;
    if (!element_has_pad (join->factory, "review"))
      return gst_row_fail (
          error, SETTINGS, "--review does not apply with --sorted.\nLeave it out.");
    add_review (self, join, request_get (join->step, "review"));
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

gboolean
plan_add_outputs (Plan *self, const Request *request, GError **error)
{
  self->is_viewed = is_viewed (request);
  if (self->is_viewed)
    add_view (self, request);
  else if (!add_sinks (self, request, error))
    return FALSE;
  share_databases (self);
  return TRUE;
}
