/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* rowapply: a base with changes applied to it. */
#include "elements/elements.h"
#include "elements/join-element.h"
#include "elements/join-properties.h"
#include "ops/apply/apply.h"
#include "pads/blanks-option.h"

enum {
  PROP_STATS = GST_ROW_OPTION_ID + 1,
};

G_DECLARE_FINAL_TYPE (GstRowApply, gst_row_apply, GST, ROW_APPLY, GstRowElement)

struct _GstRowApply {
  GstRowElement parent;
  GstRowApplyOptions options;
  GstStructure *stats; /* object lock; all zero until the end */
};

G_DEFINE_FINAL_TYPE (GstRowApply, gst_row_apply, GST_TYPE_ROW_ELEMENT)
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

/* Takes @structure. */
static void
keep_stats (GstRowApply *self, GstStructure *structure)
{
  GST_OBJECT_LOCK (self);
  gst_clear_structure (&self->stats);
  self->stats = structure;
  GST_OBJECT_UNLOCK (self);
}

static void
report (gpointer element, const GstRowApplyStats *stats)
{
  GstStructure *structure = gst_row_add_skipped_rows (element, describe_stats (stats));

  keep_stats (element, gst_structure_copy (structure));
  gst_element_post_message (element, gst_message_new_element (element, structure));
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
  keep_stats (self, describe_stats (&(GstRowApplyStats){ 0 }));
  return gst_row_apply_new (inputs, &options, &listener, error);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id != PROP_STATS) {
    gst_row_element_get_option (object, id, value, pspec);
    return;
  }
  GST_OBJECT_LOCK (object);
  g_value_set_boxed (value, GST_ROW_APPLY (object)->stats);
  GST_OBJECT_UNLOCK (object);
}

static void
finalize (GObject *object)
{
  gst_clear_structure (&GST_ROW_APPLY (object)->stats);
  G_OBJECT_CLASS (gst_row_apply_parent_class)->finalize (object);
}

static void
gst_row_apply_class_init (GstRowApplyClass *apply_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (apply_class);
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Row apply",
      "Filter/Rows", "Gives the base, on the left, with the changes on the right applied",
      GST_ROW_AUTHOR);
  gst_row_element_class_add_pad (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_ROW_CAPS);
  gst_row_element_class_add_pad (
      klass, "left", GST_PAD_SINK, GST_PAD_ALWAYS, GST_ROW_CAPS);
  gst_row_element_class_add_pad (
      klass, "right", GST_PAD_SINK, GST_PAD_ALWAYS, GST_ROW_CAPS);
  gst_row_element_class_add_options (
      klass, gst_row_join_key_options, G_STRUCT_OFFSET (GstRowApply, options.join));
  gst_row_element_class_add_options (
      klass, apply_options, G_STRUCT_OFFSET (GstRowApply, options));
  gst_row_element_class_add_options (
      klass, gst_row_key_options, G_STRUCT_OFFSET (GstRowApply, options.join.key));
  gst_row_element_class_add_options (
      klass, gst_row_memory_options, G_STRUCT_OFFSET (GstRowApply, options.join.memory));
  klass->open_rows = open_rows;

  object_class->get_property = get_property;
  object_class->finalize = finalize;
  g_object_class_install_property (object_class, PROP_STATS,
      g_param_spec_boxed ("stats", "Stats",
          "The rows that were updated, added and deleted, once it has ended; also posted",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}

static void
gst_row_apply_init (GstRowApply *self)
{
  keep_stats (self, describe_stats (&(GstRowApplyStats){ 0 }));
}
