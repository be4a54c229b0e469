/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/diff-stats.h"

#include "base/count.h"
#include "tools/console.h"

#define MAX_SUMMARIZED_COLUMNS 10

static guint64
count_rows (const GstStructure *stats, GstRowChange change)
{
  return g_value_get_uint64 (
      gst_structure_get_value (stats, gst_row_change_names[change]));
}

const char *const *
diff_stats_get_lone_columns (const GstStructure *stats, GstRowSide side)
{
  return g_value_get_boxed (gst_structure_get_value (
      stats, side == GST_ROW_LEFT ? "removed-columns" : "added-columns"));
}

gboolean
diff_stats_differ (const GstStructure *stats)
{
  for (GstRowChange change = 0; change < GST_ROW_N_CHANGES; change++)
    if (change != GST_ROW_CHANGE_SAME && count_rows (stats, change) > 0)
      return TRUE;
  return *diff_stats_get_lone_columns (stats, GST_ROW_LEFT) != NULL ||
      *diff_stats_get_lone_columns (stats, GST_ROW_RIGHT) != NULL;
}

char *
diff_stats_describe_rows (const GstStructure *stats, GstRowChange change)
{
  g_autofree char *count = gst_row_count_describe (count_rows (stats, change), NULL);

  return g_strconcat (count, " ", gst_row_change_names[change], NULL);
}

static gboolean
add_column (GQuark name, const GValue *count, gpointer columns)
{
  g_array_append_vals (columns,
      &(ChangedColumn){ g_quark_to_string (name), g_value_get_uint64 (count) }, 1);
  return TRUE;
}

static int
compare_columns (gconstpointer a, gconstpointer b)
{
  const ChangedColumn *first = a, *second = b;

  return (first->count < second->count) - (first->count > second->count);
}

GArray *
diff_stats_list_columns (const GstStructure *stats)
{
  GArray *columns = g_array_new (FALSE, FALSE, sizeof (ChangedColumn));

  gst_structure_foreach (
      gst_value_get_structure (gst_structure_get_value (stats, "changes")), add_column,
      columns);
  g_array_sort (columns, compare_columns);
  return columns;
}

void
diff_stats_summarize (const GstStructure *stats, const char *prefix)
{
  g_autoptr (GArray) columns = diff_stats_list_columns (stats);
  g_autoptr (GString) rows = g_string_new (NULL), changes = g_string_new (NULL);

  for (GstRowChange change = 0; change < GST_ROW_N_CHANGES; change++) {
    g_autofree char *text = diff_stats_describe_rows (stats, change);

    g_string_append_printf (rows, "%s%s", change > 0 ? ", " : "", text);
  }
  console_say ("%s%s.", prefix, rows->str);

  for (guint i = 0; i < MIN (columns->len, MAX_SUMMARIZED_COLUMNS); i++) {
    const ChangedColumn *column = &g_array_index (columns, ChangedColumn, i);
    g_autofree char *name = gst_row_quote (column->name, -1);
    g_autofree char *count = gst_row_count_describe (column->count, NULL);

    g_string_append_printf (changes, "%s%s in %s", i > 0 ? ", " : "", count, name);
  }
  if (columns->len > 0)
    console_say ("changes: %s%s.", changes->str,
        columns->len > MAX_SUMMARIZED_COLUMNS ? ", and more in other columns" : "");
}

void
diff_stats_report (const GstStructure *stats, JsonObject *object)
{
  g_autoptr (GArray) columns = diff_stats_list_columns (stats);
  JsonObject *changes = json_object_new ();

  for (guint i = 0; i < columns->len; i++) {
    const ChangedColumn *column = &g_array_index (columns, ChangedColumn, i);

    json_object_set_int_member (changes, column->name, (gint64) column->count);
  }
  json_object_set_object_member (object, "changes", changes);
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    JsonArray *names = json_array_new ();

    for (const char *const *name = diff_stats_get_lone_columns (stats, side);
         *name != NULL; name++)
      json_array_add_string_element (names, *name);
    json_object_set_array_member (
        object, side == GST_ROW_LEFT ? "removed-columns" : "added-columns", names);
  }
}
