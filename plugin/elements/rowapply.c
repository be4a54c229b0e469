/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* rowapply: a base with changes applied to it. */
#include "elements/elements.h"
#include "elements/join-properties.h"
#include "elements/stats-element.h"
#include "ops/apply/apply.h"
#include "pads/blanks-option.h"

G_DECLARE_FINAL_TYPE (GstRowApply, gst_row_apply, GST, ROW_APPLY, GstRowStatsElement)

struct _GstRowApply {
  GstRowStatsElement parent;
  GstRowApplyOptions options;
};

G_DEFINE_FINAL_TYPE (GstRowApply, gst_row_apply, GST_TYPE_ROW_STATS_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    rowapply, "rowapply", GST_RANK_NONE, gst_row_apply_get_type ());

static GType extra_columns_get_type (void);
G_DEFINE_ENUM_TYPE (GstRowExtraColumns, extra_columns,
    GST_ROW_ENUM_VALUE (
        GST_ROW_EXTRA_COLUMNS_ERROR, "error", "Such a column is an error"),
    GST_ROW_ENUM_VALUE (
        GST_ROW_EXTRA_COLUMNS_ADD, "add", "Add it after the base's columns"),
    GST_ROW_ENUM_VALUE (GST_ROW_EXTRA_COLUMNS_IGNORE, "ignore", "Leave it out"))

static const GstRowOption apply_options[] = {
  GST_ROW_OPTION_STRING ("latest", GstRowApplyOptions, latest, NULL,
      "A column of times or numbers that orders the changes; one that is older than the base's row is skipped"),
  GST_ROW_OPTION_STRING ("delete-where", GstRowApplyOptions, delete_where, NULL,
      "The changes that pass delete their rows, as in op = 'D'"),
  GST_ROW_OPTION_ENUM ("blanks", GstRowApplyOptions, blanks, gst_row_blanks_get_type,
      GST_ROW_BLANKS_KEEP,
      "Whether a blank in a change keeps the base's value, or clears it"),
  GST_ROW_OPTION_ENUM ("extra-columns", GstRowApplyOptions, extra_columns,
      extra_columns_get_type, GST_ROW_EXTRA_COLUMNS_ERROR,
      "What to do with a column that only the changes have"),
  { NULL },
};

static GstStructure *
describe_stats (const GstRowApplyStats *stats)
{
  GstStructure *structure = gst_structure_new_empty ("rowapply-stats");

  for (GstRowEffect effect = 0; effect < GST_ROW_N_EFFECTS; effect++)
    gst_structure_set (structure, gst_row_effect_names[effect], G_TYPE_UINT64,
        stats->n_rows[effect], NULL);
  gst_structure_set (structure, "rows-out", G_TYPE_UINT64, stats->n_rows_out, "complete",
      G_TYPE_BOOLEAN, stats->is_complete, NULL);
  return structure;
}

static void
report (gpointer element, const GstRowApplyStats *stats)
{
  gst_row_stats_element_report (element, describe_stats (stats));
}

static GstRowStream *
open_rows (GstRowElement *element, GError **error)
{
  GstRowApply *self = GST_ROW_APPLY (element);
  const GstRowApplyListener listener = { gst_row_element_get_warnings (element), self,
    report };
  GstRowStream *inputs[] = { gst_row_element_read_rows (element, "left"),
    gst_row_element_read_rows (element, "right") };
  GstRowApplyOptions options = self->options;

  options.join = gst_row_element_settle_join_options (element, &options.join);
  gst_row_stats_element_keep (&self->parent, describe_stats (&(GstRowApplyStats){ 0 }));
  return gst_row_apply_new (inputs, &options, &listener, error);
}

static void
gst_row_apply_class_init (GstRowApplyClass *apply_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (apply_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Row apply",
      "Filter/Rows", "Gives the base, on the left, with the changes on the right applied",
      GST_ROW_AUTHOR);
  gst_row_element_class_add_options (
      klass, gst_row_join_key_options, G_STRUCT_OFFSET (GstRowApply, options.join));
  gst_row_element_class_add_options (
      klass, apply_options, G_STRUCT_OFFSET (GstRowApply, options));
  gst_row_element_class_add_options (
      klass, gst_row_key_options, G_STRUCT_OFFSET (GstRowApply, options.join.key));
  gst_row_element_class_add_options (
      klass, gst_row_memory_options, G_STRUCT_OFFSET (GstRowApply, options.join.memory));
  klass->open_rows = open_rows;
}

static void
gst_row_apply_init (GstRowApply *self)
{
  gst_row_stats_element_keep (&self->parent, describe_stats (&(GstRowApplyStats){ 0 }));
}
