/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* rowgroup: one row for each key, which is one of the key's rows or their totals. */
#include "elements/elements.h"
#include "elements/join-element.h"
#include "elements/join-properties.h"
#include "ops/group/group.h"

#define DROPPED_PAD "dropped"

enum {
  PROP_STATS = GST_ROW_OPTION_ID + 1,
};

G_DECLARE_FINAL_TYPE (
    GstRowGroupElement, gst_row_group_element, GST, ROW_GROUP, GstRowElement)

struct _GstRowGroupElement {
  GstRowElement parent;
  GstRowGroupOptions options;
  GstRowGroupStats stats; /* object lock; all zero until the end */
};

G_DEFINE_FINAL_TYPE (GstRowGroupElement, gst_row_group_element, GST_TYPE_ROW_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    rowgroup, "rowgroup", GST_RANK_NONE, gst_row_group_element_get_type ());

static GType keep_get_type (void);
G_DEFINE_ENUM_TYPE (GstRowKeep, keep,
    GST_ROW_ENUM_VALUE (GST_ROW_KEEP_FIRST, "first", "The first of a key's rows"),
    GST_ROW_ENUM_VALUE (GST_ROW_KEEP_LAST, "last", "The last of a key's rows"))

static const GstRowOption group_options[] = {
  GST_ROW_OPTION_STRING ("on", GstRowGroupOptions, on, NULL,
      "Key columns, comma-separated. Without any, whole rows are compared"),
  GST_ROW_OPTION_ENUM ("keep", GstRowGroupOptions, keep, keep_get_type,
      GST_ROW_KEEP_FIRST, "Which of a key's rows to keep; with latest, which of a tie"),
  GST_ROW_OPTION_STRING ("latest", GstRowGroupOptions, latest, NULL,
      "Keep the row with the greatest value in this column"),
  GST_ROW_OPTION_STRING ("group-by", GstRowGroupOptions, group_by, NULL,
      "Give a row of totals for each group of these columns, comma-separated"),
  GST_ROW_OPTION_STRING ("select", GstRowGroupOptions, select, NULL,
      "The columns of the totals, as in \"city, count(*) as n, sum(total) as total\""),
  GST_ROW_OPTION_BOOLEAN ("sorted", GstRowGroupOptions, is_sorted, FALSE,
      "The input ascends by the key, so that no keys have to be held; its order is checked"),
  { NULL },
};

static GstStructure *
describe_stats (const GstRowGroupStats *stats, gboolean gives_totals)
{
  GstStructure *structure = gst_structure_new ("rowgroup-stats", "rows-read",
      G_TYPE_UINT64, stats->n_read, "rows-out", G_TYPE_UINT64, stats->n_rows_out, NULL);

  if (!gives_totals)
    gst_structure_set (structure, "kept", G_TYPE_UINT64, stats->n_rows_out, "dropped",
        G_TYPE_UINT64, stats->n_dropped, "blank-keys", G_TYPE_UINT64, stats->n_blank_keys,
        NULL);
  gst_structure_set (structure, "spilled", G_TYPE_BOOLEAN, stats->has_spilled, NULL);
  return structure;
}

static void
keep_stats (GstRowGroupElement *self, const GstRowGroupStats *stats)
{
  GST_OBJECT_LOCK (self);
  self->stats = *stats;
  GST_OBJECT_UNLOCK (self);
}

static void
report (gpointer element, const GstRowGroupStats *stats)
{
  GstRowGroupElement *self = element;

  keep_stats (self, stats);
  gst_element_post_message (element,
      gst_message_new_element (element,
          describe_stats (stats, gst_row_group_options_give_totals (&self->options))));
}

static gboolean
push_dropped (gpointer element, GstRowBatch *batch, GError **error)
{
  return gst_row_join_push (element, DROPPED_PAD, batch, error);
}

static gboolean
check_totals (GstRowElement *element, gboolean has_dropped_pad, GError **error)
{
  static const char *const only_for_unique[] = { "on", "keep", "latest", "null-keys" };

  for (guint i = 0; i < G_N_ELEMENTS (only_for_unique); i++)
    if (gst_row_element_was_set (element, only_for_unique[i])) {
      g_autofree char *advice = g_strdup_printf ("Leave out {%s}.", only_for_unique[i]);

      gst_row_set_error (error, SETTINGS, "totals count all rows of each group.");
      return gst_row_error_advise (error, advice);
    }
  return !has_dropped_pad ||
      gst_row_fail (error, SETTINGS, "totals drop no rows.\nLeave out the pad dropped.");
}

static GstRowStream *
open_rows (GstRowElement *element, GError **error)
{
  GstRowGroupElement *self = GST_ROW_GROUP (element);
  g_autoptr (GstPad) dropped =
      gst_element_get_static_pad (GST_ELEMENT (self), DROPPED_PAD);
  const GstRowGroupListener listener = { gst_row_element_get_warnings (element), self,
    report, dropped != NULL ? push_dropped : NULL };
  GstRowGroupOptions options = self->options;
  const gboolean gives_totals = gst_row_group_options_give_totals (&options);

  if (gives_totals && !check_totals (element, dropped != NULL, error))
    return NULL;
  options.null_keys_was_set = gst_row_element_was_set (element, "null-keys");
  if (!gst_row_element_was_set (element, "key-type"))
    options.key.key_type = NULL;
  keep_stats (self, &(GstRowGroupStats){ 0 });
  return (gives_totals ? gst_row_totals_new : gst_row_unique_new) (
      gst_row_element_read_rows (element, "sink"), &options, &listener, error);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstRowGroupElement *self = GST_ROW_GROUP (object);

  if (id != PROP_STATS) {
    gst_row_element_get_option (object, id, value, pspec);
    return;
  }
  GST_OBJECT_LOCK (self);
  g_value_take_boxed (value,
      describe_stats (&self->stats, gst_row_group_options_give_totals (&self->options)));
  GST_OBJECT_UNLOCK (self);
}

static void
gst_row_group_element_class_init (GstRowGroupElementClass *group_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (group_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Row grouper",
      "Filter/Rows", "Keeps one row for each key, or gives the totals of each group",
      GST_ROW_AUTHOR);
  gst_row_element_class_add_pad (
      klass, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_ROW_CAPS);
  gst_row_element_class_add_pad (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_ROW_CAPS);
  gst_row_element_class_add_pad (
      klass, DROPPED_PAD, GST_PAD_SRC, GST_PAD_REQUEST, GST_ROW_CAPS);
  GST_ELEMENT_CLASS (klass)->request_new_pad = gst_row_request_side_pad;
  gst_row_element_class_add_options (
      klass, group_options, G_STRUCT_OFFSET (GstRowGroupElement, options));
  gst_row_element_class_add_options (
      klass, gst_row_key_options, G_STRUCT_OFFSET (GstRowGroupElement, options.key));
  gst_row_element_class_add_options (klass, gst_row_memory_options,
      G_STRUCT_OFFSET (GstRowGroupElement, options.memory));
  klass->open_rows = open_rows;

  G_OBJECT_CLASS (klass)->get_property = get_property;
  g_object_class_install_property (G_OBJECT_CLASS (klass), PROP_STATS,
      g_param_spec_boxed ("stats", "Stats",
          "The rows that were read, kept and dropped, once it has ended; also posted",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}

static void
gst_row_group_element_init (GstRowGroupElement *self)
{
}
