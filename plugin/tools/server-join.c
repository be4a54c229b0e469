/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/server-join.h"

#include "base/database-uri.h"
#include "base/error.h"
#include "elements/pushdown.h"
#include "tools/pipeline.h"

/* Sets @property to the table of @end. Fails unless that is in the join's database, and
 * keeps its names. SQLite joins nothing. */
static gboolean
take_table (Node *join, const char *property, const Node *end)
{
  g_autofree char *table = NULL, *uri = NULL;

  if (!gst_row_is_database_uri (end->location) ||
      g_str_has_prefix (end->location, GST_ROW_SQLITE_PREFIX) ||
      node_get (end, "rename") != NULL || node_get (end, "explode") != NULL)
    return FALSE;
  uri = gst_row_database_uri_split (end->location, &table);
  if (node_get (join, "uri") == NULL)
    node_set (join, "uri", uri);
  node_set (join, property, table);
  return table != NULL && g_str_equal (uri, node_get (join, "uri"));
}

static gboolean
has_obstacle (const Node *operation)
{
  g_autoptr (GstElement) element =
      gst_object_ref_sink (pipeline_make_element (operation));

  return gst_row_pushdown_find_obstacle (element) != NULL;
}

Plan *
server_join_plan (const Plan *streaming)
{
  const Node *operation = streaming->operations->pdata[0],
             *sink = streaming->sinks->pdata[0];
  g_autoptr (Plan) self = NULL;
  Node *join;

  /* Filters, unmatched rows and statistics all need the rows to pass by. */
  if (!g_str_equal (operation->factory, "hashjoin") || streaming->operations->len > 1 ||
      streaming->sinks->len > 1 || request_get (operation->step, "report") != NULL)
    return NULL;

  join = node_new ("sqljoin", operation->step, SCOPE_OPERATION);
  join->name = g_strdup (operation->name);
  self = plan_new_on_server (join);
  if (!take_table (join, "left", streaming->sources->pdata[GST_ROW_LEFT]) ||
      !take_table (join, "right", streaming->sources->pdata[GST_ROW_RIGHT]) ||
      !take_table (join, "table", sink) || has_obstacle (operation))
    return NULL;
  for (const char *const *name = gst_row_pushdown_list_properties (operation->factory);
       *name != NULL; name++)
    node_set (join, *name, node_get (operation, *name));
  node_set (join, "if-exists", node_get (sink, "if-exists"));
  node_set (join, "output-key", node_get (sink, "output-key"));
  node_set (join, "blanks", node_get (sink, "blanks"));
  node_set (join, "allow-empty", node_get (sink, "allow-empty"));
  return g_steal_pointer (&self);
}

gboolean
server_join_is_declined (const GError *error)
{
  return g_error_matches (error, GST_ROW_ERROR, GST_ROW_ERROR_UNSUPPORTED) ||
      gst_row_error_has_reason (error, GST_ROW_REASON_SERVER_JOIN) ||
      gst_row_error_has_reason (error, GST_ROW_REASON_DENIED);
}
