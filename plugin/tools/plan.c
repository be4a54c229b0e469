/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/plan.h"

#include <unistd.h>

#include "base/database-uri.h"
#include "base/error.h"
#include "base/machine.h"
#include "base/setting-parse.h"
#include "base/url.h"
#include "formats/format.h"
#include "formats/xlsx/sheet-name.h"
#include "io/file-set.h"
#include "io/location.h"
#include "spill/budget.h"
#include "stream/parallel-map.h"
#include "tools/location-check.h"
#include "tools/plugins.h"
#include "tools/table-order.h"
#include "tools/totals.h"
#include "tools/where.h"

#define MIB (G_GUINT64_CONSTANT (1) << 20)

/* What the run needs beside the rows that its operation holds: the program itself, and
 * each input's and output's buffers. */
#define MIN_WINDOW_MIB 128 /* what plain zstd --long writes */
#define PROGRAM_MEMORY (12 * MIB)
#define MEMORY_PER_END (4 * MIB)
#define CURL_MEMORY (8 * MIB) /* with the libraries that it loads */

/* This part of a memory-limit is for more work in flight, so that more threads are busy.
 */
#define EXTRA_IN_FLIGHT_RATIO 16

/* And this part is for the row groups of Parquet outputs. */
#define ROW_GROUP_RATIO 8
#define MAX_ROW_GROUP_MEMORY (60 * MIB)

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

static char *
name_input_pad (const char *factory, guint index)
{
  if (element_has_pad (factory, "sink_%u"))
    return g_strdup_printf ("sink_%u", index);
  return g_strdup (
      element_has_pad (factory, "sink") ? "sink" : gst_row_side_name (index != 0));
}

/* --memory-limit also bounds an input's window: its content, not its name, says whether
 * it has one. */
static void
limit_window (Node *source)
{
  const char *limit = request_get (source->step, "memory-limit");
  guint64 size;

  if (limit != NULL && node_get (source, "max-window-size") == NULL &&
      gst_row_parse_size (limit, "memory-limit", &size, NULL))
    node_set (source, "max-window-size",
        size < MIN_WINDOW_MIB * MIB ? G_STRINGIFY (MIN_WINDOW_MIB) "M" : limit);
}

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

static Node *
add_source (Plan *self, const Request *step, guint index, GError **error)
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
    limit_window (source);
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

/* Operations */

/* Those of further steps are named @name2, @name3 and so on. */
static Node *
add_operation (Plan *self, Node *node, const char *name)
{
  node->name = self->steps->len > 1 ? g_strdup_printf ("%s%u", name, self->steps->len)
                                    : g_strdup (name);
  g_ptr_array_add (self->operations, node);
  return node;
}

static const char *const notation_properties[] = { "date-order", "decimal-mark",
  "time-zone" };

/* A rowselect on the rows of @from. */
static Node *
add_filter (Plan *self, const Request *step, Scope scope, const char *name, Node *from)
{
  Node *filter = add_operation (self, node_new ("rowselect", step, scope), name);

  for (guint i = 0; i < G_N_ELEMENTS (notation_properties); i++)
    node_set (filter, notation_properties[i], request_get (step, notation_properties[i]));
  node_link (from, filter, "sink");
  return filter;
}

/* Returns the node that gives the rows of @from which pass @where, if there is one. */
static Node *
filter_side (Plan *self, const Request *step, GstRowSide side, const char *where,
    const char *suffix, Node *from)
{
  g_autofree char *name = g_strconcat (gst_row_side_name (side), suffix, NULL);
  Node *filter;

  if (where == NULL)
    return from;
  filter = add_filter (
      self, step, side == GST_ROW_LEFT ? SCOPE_LEFT : SCOPE_RIGHT, name, from);
  node_set (filter, "where", where);
  for (guint i = 0; i < G_N_ELEMENTS (notation_properties); i++) {
    const char *own = request_get_side (step, side, notation_properties[i]);

    if (g_strcmp0 (own, "auto") != 0)
      node_set (filter, notation_properties[i], own);
  }
  return filter;
}

static Node *
filter_input (Plan *self, const Request *step, GstRowSide side, Node *from)
{
  if (step->verb->filters_inputs)
    from = filter_side (
        self, step, side, request_get (step, "where"), "_shared_where", from);
  return filter_side (
      self, step, side, request_get_side (step, side, "where"), "_where", from);
}

/* @filter is NULL, or stands after @operation. */
static Node *
add_totals (Plan *self, Node *operation, Node *filter, GError **error)
{
  const Request *step = operation->step;
  Node *totals =
      add_operation (self, node_new ("rowgroup", step, SCOPE_OPERATION), "totals");

  node_link (filter != NULL ? filter : operation, totals, "sink");
  return totals_share (operation, filter, totals, error) ? totals : NULL;
}

/* Returns the node that gives the step's rows. @so_far gives those of the step before. */
static Node *
add_step (Plan *self, const Request *step, Node *so_far, GError **error)
{
  static const char *const after_where[] = { "drop", "limit", "select", NULL };
  const Verb *verb = step->verb;
  const char *factory = request_is_on (step, "sorted") && verb->sorted_factory != NULL
      ? verb->sorted_factory
      : verb->factory;
  gboolean needs_filter = request_get (step, "where") != NULL && !verb->filters_inputs &&
      !element_has_property (factory, "where");
  Node *operation = node_new (factory, step, SCOPE_OPERATION), *filter;
  const gboolean has_totals = totals_are_wanted (step);
  gboolean has_inputs = TRUE;

  g_ptr_array_add (self->steps, operation);
  /* A join has the same default with --sorted as without. */
  if (factory != verb->factory)
    node_set (operation, "empty-keys", "auto");
  node_apply (
      operation, SCOPE_OPERATION, needs_filter || has_totals ? after_where : NULL);
  for (guint i = 0; has_inputs && i < step->inputs->len; i++) {
    g_autofree char *pad = name_input_pad (factory, i);
    Node *input = i == 0 && so_far != NULL ? so_far : add_source (self, step, i, error);

    if ((has_inputs = input != NULL))
      node_link (filter_input (self, step, i == 0 ? GST_ROW_LEFT : GST_ROW_RIGHT, input),
          operation, pad);
  }
  add_operation (self, operation, verb->word);
  if (!has_inputs)
    return NULL;
  filter =
      needs_filter ? add_filter (self, step, SCOPE_OPERATION, "where", operation) : NULL;
  if (has_totals)
    return add_totals (self, operation, filter, error);
  if (filter == NULL)
    return operation;
  return where_share (operation, filter, error) ? filter : NULL;
}

/* Returns the node that gives the rows of @from as the flags of a rowselect ask, as far
 * as no element of the step has taken those. */
static Node *
select_result (Plan *self, const Request *step, Node *from)
{
  static const char *const names[] = { "where", "select", "drop", "limit" };
  Node *last = from;

  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    Flag *flag = flags_find_property (step->flags, SCOPE_OPERATION, names[i]);

    if (flag == NULL || flag->value == NULL || flag->is_used)
      continue;
    if (last == from)
      last = add_filter (self, step, SCOPE_OPERATION, "result", from);
    flag->is_used = TRUE;
    node_set (last, names[i], flag->value);
  }
  for (guint i = 0; i < G_N_ELEMENTS (notation_properties); i++) {
    Flag *flag = flags_find (step->flags, notation_properties[i]);

    if (flag != NULL && (last != from || flag->scope == SCOPE_OPERATION))
      flag->is_used = TRUE;
  }
  return last;
}

static void
set_memory_limit (Node *node, guint64 size)
{
  g_autofree char *text = size % MIB == 0
      ? g_strdup_printf ("%" G_GUINT64_FORMAT "M", size / MIB)
      : g_strdup_printf ("%" G_GUINT64_FORMAT, size);

  if (element_has_property (node->factory, "memory-limit"))
    node_set (node, "memory-limit", text);
}

static gboolean
writes_parquet (const Node *sink)
{
  const char *format = node_get (sink, "format"), *location = node_get (sink, "location");

  if (format != NULL && !g_str_equal (format, "auto"))
    return g_str_equal (format, gst_row_formats[GST_ROW_FORMAT_PARQUET].nick);
  return location != NULL &&
      gst_row_file_kind_from_name (location, NULL).format == GST_ROW_FORMAT_PARQUET;
}

/* Returns what the Parquet outputs get of @total, beyond what any output does. */
static guint64
share_with_sinks (Plan *self, guint64 total)
{
  g_autoptr (GPtrArray) sinks = g_ptr_array_new ();
  guint64 share;

  for (guint i = 0; i < self->sinks->len; i++)
    if (writes_parquet (self->sinks->pdata[i]))
      g_ptr_array_add (sinks, self->sinks->pdata[i]);
  share = MIN (total / ROW_GROUP_RATIO / MAX (sinks->len, 1), MAX_ROW_GROUP_MEMORY);
  for (guint i = 0; i < sinks->len; i++)
    set_memory_limit (sinks->pdata[i], MEMORY_PER_END + share);
  return share * sinks->len;
}

/* A remote input has further buffers, for what is fetched ahead. */
static guint64
measure_network_memory (const Plan *self)
{
  guint n_urls = 0;

  for (guint i = 0; i < self->sources->len; i++) {
    const Node *source = self->sources->pdata[i];

    n_urls += source->location != NULL && gst_row_is_url (source->location);
  }
  return n_urls > 0 ? CURL_MEMORY + n_urls * MEMORY_PER_END : 0;
}

/* The flag is the run's total, and the property only an operation's even share. */
static gboolean
share_memory (Plan *self, const Request *request, GError **error)
{
  const Flag *flag = flags_find (request->flags, "memory-limit");
  GstRowBudget budget;
  guint64 total, share;
  guint n_holders = 0;
  const guint n_ends = self->sources->len + self->sinks->len;
  guint64 rest = PROGRAM_MEMORY + n_ends * MEMORY_PER_END + measure_network_memory (self);

  if (flag == NULL)
    return TRUE;
  if (!gst_row_budget_parse (
          &budget, &(GstRowMemoryOptions){ (char *) flag->value }, error))
    return FALSE;

  total = budget.limit;
  /* The share does not depend on the threads, or else whether a join spills could. */
  if (flag->value != NULL) {
    const guint64 extra =
        total / (EXTRA_IN_FLIGHT_RATIO * MEMORY_PER_END) * MEMORY_PER_END;

    rest += extra + share_with_sinks (self, total);
    gst_row_machine_limit_malloc_arenas (1 + extra / MEMORY_PER_END);
    gst_row_limit_in_flight (MEMORY_PER_END + extra / MAX (n_ends, 1));
  }
  share = total - MIN (rest, total - (total + 3) / 4);
  for (guint i = 0; i < self->operations->len; i++)
    n_holders += element_has_property (
        ((const Node *) self->operations->pdata[i])->factory, "memory-limit");
  for (guint i = 0; n_holders > 0 && i < self->operations->len; i++)
    set_memory_limit (self->operations->pdata[i], (share + n_holders - 1) / n_holders);
  return TRUE;
}

static const char *
explain_lack_of_use (const Flag *flag, const Request *request)
{
  switch (flag->scope) {
    case SCOPE_OPERATION:
      if (g_str_equal (flag->name, "sorted"))
        return "applies only with --group-by";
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
      return gst_row_fail (error, SETTINGS, "--%s %s.\n%s", flag->name,
          explain_lack_of_use (flag, request),
          g_str_equal (flag->name, "if-exists") && g_str_equal (flag->value, "upsert")
              ? "Update a file with rowjoin apply FILE CHANGES --on KEY -o FILE."
              : "Leave it out.");
  }
  return request->next == NULL || check_all_used (request->next, error);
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

static Plan *
plan_new_empty (void)
{
  Plan *self = g_new0 (Plan, 1);

  self->operations = g_ptr_array_new_with_free_func (node_free);
  self->steps = g_ptr_array_new ();
  self->sources = g_ptr_array_new_with_free_func (node_free);
  self->sinks = g_ptr_array_new_with_free_func (node_free);
  return self;
}

Plan *
plan_new_on_server (Node *join)
{
  Plan *self = plan_new_empty ();

  g_ptr_array_add (self->operations, join);
  g_ptr_array_add (self->steps, join);
  self->has_database = self->is_on_server = TRUE;
  return self;
}

Plan *
plan_new (const Request *request, GError **error)
{
  g_autoptr (Plan) self = NULL;
  const Request *step = request;
  Node *result = NULL;

  if (!locations_check (request, error))
    return NULL;

  self = plan_new_empty ();
  do {
    if ((result = add_step (self, step, result, error)) == NULL)
      return NULL;
    result = select_result (self, step, result);
  } while ((step = step->next) != NULL);
  self->is_viewed = is_viewed (request);
  if (self->is_viewed)
    add_view (self, request);
  else if (!add_sinks (self, request, error))
    return NULL;
  share_databases (self);

  if (!share_memory (self, request, error) || !check_all_used (request, error))
    return NULL;
  return g_steal_pointer (&self);
}

void
plan_free (Plan *self)
{
  g_ptr_array_unref (self->steps);
  g_ptr_array_unref (self->operations);
  g_ptr_array_unref (self->sources);
  g_ptr_array_unref (self->sinks);
  g_free (self);
}
