/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/table-list.h"

#include "base/database-uri.h"
#include "base/error.h"
#include "base/machine.h"
#include "base/setting-parse.h"
#include "formats/database-file.h"
#include "tools/run.h"
#include "tools/screen.h"
#include "tools/show.h"

/* Each gives the schema, or "" for the usual one, the name, and "view" or "". */
#define LIST_SQLITE \
  "SELECT '' AS place, name, iif(type = 'view', type, '') AS kind FROM sqlite_schema " \
  "WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' " \
  "ORDER BY name COLLATE NOCASE"
#define LIST_DUCKDB \
  "SELECT if(table_schema = current_schema(), '', table_schema) AS place, table_name, " \
  "if(table_type = 'VIEW', 'view', '') AS kind FROM information_schema.tables " \
  "WHERE table_catalog = current_database() ORDER BY 1, lower(table_name)"

enum {
  SCHEMA_CELL,
  NAME_CELL,
  KIND_CELL
};

char *
table_list_find_uri (const Request *request)
{
  const char *input = request->inputs->len == 1 ? request->inputs->pdata[0] : NULL;

  if (input == NULL || request->verb->view.run != show_run ||
      request_is_on (request, "explain"))
    return NULL;
  if (strchr (input, '#') != NULL)
    return NULL;
  return gst_row_is_database_file_uri (input) ? g_strdup (input)
                                              : gst_row_database_file_find_uri (input);
}

/* As gst_row_db_table_parse() reads it. */
static void
append_name (GString *out, const char *name)
{
  if (g_regex_match_simple ("[.`]|^\\s|\\s$", name, G_REGEX_RAW, 0))
    gst_row_append_name (out, name);
  else
    g_string_append (out, name);
}

static void
draw_table (const Sample *tables, guint row, const char *uri, Screen *screen)
{
  g_autoptr (GString) location = g_string_append_c (g_string_new (uri), '#');
  g_autofree char *escaped = NULL;

  if (sample_get (tables, row, SCHEMA_CELL)->len > 0) {
    append_name (location, sample_get (tables, row, SCHEMA_CELL)->str);
    g_string_append_c (location, '.');
  }
  append_name (location, sample_get (tables, row, NAME_CELL)->str);
  g_string_replace (location, "\n", "\\n", 0);
  escaped = screen_escape (location->str);
  screen_add (screen, STYLE_PLAIN, escaped);
  if (sample_get (tables, row, KIND_CELL)->len > 0)
    screen_add (screen, STYLE_DIM, "  (view)");
  screen_add (screen, STYLE_PLAIN, "\n");
}

static gboolean
draw (const Sample *tables, const char *uri, GError **error)
{
  Screen screen;
  gboolean is_done;

  screen_init (&screen);
  for (guint row = 0; row < tables->rows->len; row++)
    draw_table (tables, row, uri, &screen);
  screen_add_paragraph (&screen, STYLE_DIM,
      tables->rows->len > 0 ? "To see a table, give its URI."
                            : "The database has no tables.",
      0);
  is_done = screen_flush (&screen, error);
  screen_clear (&screen);
  return is_done;
}

/* The plan is that for showing a table, with a query in its place. */
gboolean
table_list_show (const Request *request, const char *uri, GError **error)
{
  g_autoptr (GPtrArray) inputs = g_ptr_array_new_with_free_func (g_free);
  const Request listing = { request->verb, request->flags, inputs };
  g_auto (Outcome) outcome = { sample_new (G_MAXUINT) };
  g_autoptr (Plan) plan = NULL;

  if (request_get (request, "where") != NULL || request_get (request, "select") != NULL ||
      request_get (request, "drop") != NULL)
    return gst_row_fail (error, SETTINGS,
        "--where, --select and --drop need a table.\nWrite URI#table, or leave them out.");
  g_ptr_array_add (inputs, g_strconcat (uri, "#tables", NULL));
  if ((plan = plan_new (&listing, error)) == NULL)
    return FALSE;
  node_set (plan->sources->pdata[0], "uri", uri);
  node_set (plan->sources->pdata[0], "query",
      g_str_has_prefix (uri, GST_ROW_SQLITE_PREFIX) ? LIST_SQLITE : LIST_DUCKDB);
  node_set (plan->steps->pdata[0], "limit", "-1");
  return gst_row_machine_prepare (error) && run_plan (plan, &listing, &outcome, error) &&
      draw (outcome.sample, uri, error);
}
