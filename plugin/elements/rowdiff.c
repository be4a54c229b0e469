/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* rowdiff: the rows in which two inputs differ. */
#include "elements/elements.h"
#include "elements/join-properties.h"
#include "elements/stats-element.h"
#include "ops/diff/diff.h"
#include "ops/select/drop.h"
#include "ops/select/select.h"

G_DECLARE_FINAL_TYPE (GstRowDiff, gst_row_diff, GST, ROW_DIFF, GstRowStatsElement)

struct _GstRowDiff {
  GstRowStatsElement parent;
  GstRowDiffOptions options;
  GstRowSelectOptions result;
  char *drop;
};

G_DEFINE_FINAL_TYPE (GstRowDiff, gst_row_diff, GST_TYPE_ROW_STATS_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (rowdiff, "rowdiff", GST_RANK_NONE, gst_row_diff_get_type ());

static GType layout_get_type (void);
G_DEFINE_ENUM_TYPE (GstRowDiffLayout, layout,
    GST_ROW_ENUM_VALUE (
        GST_ROW_DIFF_LAYOUT_ROWS, "rows", "A row for each row that differs"),
    GST_ROW_ENUM_VALUE (
        GST_ROW_DIFF_LAYOUT_CELLS, "cells", "A row for each cell that differs"))

static GType repeats_get_type (void);
G_DEFINE_ENUM_TYPE (GstRowRepeats, repeats,
    GST_ROW_ENUM_VALUE (GST_ROW_REPEATS_ERROR, "error", "A repeated key is an error"),
    GST_ROW_ENUM_VALUE (GST_ROW_REPEATS_PAIR, "pair", "Pair a key's rows in their order"))

static const GstRowOption diff_options[] = {
  GST_ROW_OPTION_BOOLEAN ("sorted", GstRowDiffOptions, is_sorted, FALSE,
      "Both inputs ascend by the key, so that neither has to be held"),
  GST_ROW_OPTION_ENUM ("layout", GstRowDiffOptions, layout, layout_get_type,
      GST_ROW_DIFF_LAYOUT_ROWS,
      "A row for each changed row, or for each changed cell with its old and new value"),
  GST_ROW_OPTION_STRING ("ignore", GstRowDiffOptions, ignore, NULL,
      "Columns not to compare, comma-separated"),
  GST_ROW_OPTION_STRING ("compare", GstRowDiffOptions, compare, NULL,
      "The only columns to compare, comma-separated"),
  GST_ROW_OPTION_STRING ("compare-as", GstRowDiffOptions, compare_as, NULL,
      "Columns to compare by value, as in total:number,day:date,name:trimmed"),
  GST_ROW_OPTION_STRING ("tolerance", GstRowDiffOptions, tolerance, "0",
      "Quantities this close are equal; also by column, as in total:0.01,rate:0.1%"),
  GST_ROW_OPTION_ENUM ("repeats", GstRowDiffOptions, repeats, repeats_get_type,
      GST_ROW_REPEATS_ERROR,
      "A repeated key is an error, or its rows pair in their order"),
  GST_ROW_OPTION_INT64 ("limit", GstRowDiffOptions, limit, GST_ROW_NO_LIMIT,
      "Give only this many rows, and still count all; -1: none"),
  { NULL },
};

static const GstRowOption result_options[] = {
  GST_ROW_OPTION_STRING ("select", GstRowSelectOptions, select, NULL,
      "The output columns, as in \"change, id, total as due\"; unset: all"),
  { NULL },
};

static GstStructure *
describe_stats (const GstRowDiffStats *stats)
{
  static const char *const none[] = { NULL };
  GstStructure *structure = gst_structure_new_empty ("rowdiff-stats");
  g_autoptr (GstStructure) changes = gst_structure_new_empty ("changes");

  for (GstRowChange change = 0; change < GST_ROW_N_CHANGES; change++)
    gst_structure_set (structure, gst_row_change_names[change], G_TYPE_UINT64,
        stats->n_rows[change], NULL);
  for (guint i = 0; stats->compared != NULL && stats->compared[i] != NULL; i++)
    if (stats->n_changes[i] > 0)
      gst_structure_set (
          changes, stats->compared[i], G_TYPE_UINT64, stats->n_changes[i], NULL);
  gst_structure_set (structure, "rows-out", G_TYPE_UINT64, stats->n_rows_out, "complete",
      G_TYPE_BOOLEAN, stats->is_complete, "changes", GST_TYPE_STRUCTURE, changes, NULL);
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
    gst_structure_set (structure,
        side == GST_ROW_LEFT ? "removed-columns" : "added-columns", G_TYPE_STRV,
        stats->alone[side] != NULL ? (gconstpointer) stats->alone[side] : none, NULL);
  return structure;
}

static void
report (gpointer element, const GstRowDiffStats *stats)
{
  gst_row_stats_element_report (element, describe_stats (stats));
}

static GstRowStream *
open_rows (GstRowElement *element, GError **error)
{
  GstRowDiff *self = GST_ROW_DIFF (element);
  const GstRowDiffListener listener = { gst_row_element_get_warnings (element), self,
    report };
  GstRowStream *inputs[] = { gst_row_element_read_rows (element, "left"),
    gst_row_element_read_rows (element, "right") };
  GstRowDiffOptions options = self->options;
  GstRowStream *rows;

  options.has_limit = options.limit != GST_ROW_NO_LIMIT;
  options.join = gst_row_element_settle_join_options (element, &options.join);
  gst_row_stats_element_keep (&self->parent, describe_stats (&(GstRowDiffStats){ 0 }));
  rows = gst_row_diff_new (inputs, &options, &listener, error);
  self->result.notation = options.join.key.notation;
  if (rows != NULL && self->result.select != NULL)
    rows = gst_row_select_stream_new (rows, &self->result, error);
  return gst_row_drop_new (rows, self->drop, error);
}

static void
gst_row_diff_class_init (GstRowDiffClass *diff_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (diff_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Row diff",
      "Filter/Rows",
      "Gives the rows in which the new input, on the right, differs from the old",
      GST_ROW_AUTHOR);
  gst_row_element_class_add_options (
      klass, gst_row_join_key_options, G_STRUCT_OFFSET (GstRowDiff, options.join));
  gst_row_element_class_add_options (
      klass, diff_options, G_STRUCT_OFFSET (GstRowDiff, options));
  gst_row_element_class_add_options (
      klass, gst_row_diff_key_options, G_STRUCT_OFFSET (GstRowDiff, options.join.key));
  gst_row_element_class_add_options (
      klass, gst_row_memory_options, G_STRUCT_OFFSET (GstRowDiff, options.join.memory));
  gst_row_element_class_add_options (
      klass, gst_row_key_expression_options, G_STRUCT_OFFSET (GstRowDiff, options.join));
  gst_row_element_class_add_options (
      klass, result_options, G_STRUCT_OFFSET (GstRowDiff, result));
  gst_row_element_class_add_options (
      klass, gst_row_drop_options, G_STRUCT_OFFSET (GstRowDiff, drop));
  klass->open_rows = open_rows;
}

static void
gst_row_diff_init (GstRowDiff *self)
{
  gst_row_stats_element_keep (&self->parent, describe_stats (&(GstRowDiffStats){ 0 }));
}
