/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "elements/join-element.h"

enum {
  PROP_LEFT_PULLED = GST_ROW_OPTION_ID + 1,
  PROP_RIGHT_PULLED,
  PROP_STATS,
};

static const char *const unmatched_pads[] = { "unmatched_left", "unmatched_right" };

G_DEFINE_ABSTRACT_TYPE (GstRowJoin, gst_row_join, GST_TYPE_ROW_ELEMENT)

static void
add_count (GstStructure *structure, GstRowSide side, const char *name, guint64 count)
{
  g_autofree char *field = g_strdup_printf ("%s-%s", gst_row_side_name (side), name);

  gst_structure_set (structure, field, G_TYPE_UINT64, count, NULL);
}

static void
add_side (GstStructure *structure, GstRowSide side, const GstRowJoinStats *all)
{
  const GstRowSideStats *stats = &all->sides[side];
  gboolean is_left = side == GST_ROW_LEFT;
  GValue samples = G_VALUE_INIT;

  add_count (structure, side, "read", stats->n_read);
  add_count (structure, side, "matched", stats->n_matched);
  if (!all->is_cut_short)
    add_count (structure, side, "unmatched", stats->n_read - stats->n_matched);
  if (!all->ignores_repeats)
    add_count (structure, side, "repeated-keys", stats->n_repeated_keys);
  add_count (structure, side, "bad-rows", stats->n_bad_rows);
  add_count (structure, side, "blank-keys", stats->n_blank_keys);
  gst_structure_set (structure, is_left ? "left-complete" : "right-complete",
      G_TYPE_BOOLEAN, stats->is_read_to_end, NULL);

  if (stats->sample_keys == NULL)
    return;
  g_value_init (&samples, G_TYPE_STRV);
  g_value_take_boxed (&samples, g_new0 (char *, stats->sample_keys->len + 1));
  for (guint i = 0; i < stats->sample_keys->len; i++)
    ((GStrv) g_value_get_boxed (&samples))[i] = g_strdup (stats->sample_keys->pdata[i]);
  gst_structure_take_value (
      structure, is_left ? "left-sample-keys" : "right-sample-keys", &samples);
}

/* Takes the object lock. */
GstStructure *
gst_row_add_skipped_rows (GstElement *element, GstStructure *structure)
{
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    g_autoptr (GstPad) pad =
        gst_element_get_static_pad (element, gst_row_side_name (side));

    if (!gst_row_inlet_knows_skipped (GST_ROW_INLET (pad)))
      continue;
    add_count (structure, side, "empty-rows",
        gst_row_inlet_count_empty_rows (GST_ROW_INLET (pad)));
    add_count (structure, side, "unreadable-rows",
        gst_row_inlet_count_bad_rows (GST_ROW_INLET (pad)));
  }
  return structure;
}

static GstStructure *
describe_stats (const GstRowJoinStats *stats)
{
  GstStructure *structure = gst_structure_new_empty ("rowjoin-stats");

  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
    add_side (structure, side, stats);
  if (!stats->ignores_repeats)
    gst_structure_set (structure, "many-to-many-keys", G_TYPE_UINT64,
        stats->n_many_to_many_keys, "blank-key-pairs", G_TYPE_UINT64,
        stats->n_blank_key_pairs, NULL);
  if (stats->is_by_likeness) {
    add_count (structure, GST_ROW_LEFT, "doubtful", stats->n_doubtful);
    add_count (structure, GST_ROW_LEFT, "decided", stats->n_decided);
  }
  if (stats->counts_reuse)
    add_count (structure, GST_ROW_RIGHT, "reused", stats->n_reused_partners);
  gst_structure_set (structure, "rows-out", G_TYPE_UINT64, stats->n_rows_out, "spilled",
      G_TYPE_BOOLEAN, stats->has_spilled, NULL);
  return structure;
}

static void
keep_stats (GstRowJoin *self, const GstRowJoinStats *stats, GstStructure *final_stats)
{
  GST_OBJECT_LOCK (self);
  self->stats = *stats;
  self->stats.sides[GST_ROW_LEFT].sample_keys =
      self->stats.sides[GST_ROW_RIGHT].sample_keys = NULL;
  gst_clear_structure (&self->final_stats);
  self->final_stats = final_stats;
  GST_OBJECT_UNLOCK (self);
}

static void
report (gpointer element, const GstRowJoinStats *stats, gboolean is_final)
{
  keep_stats (element, stats, is_final ? describe_stats (stats) : NULL);
  if (is_final)
    gst_element_post_message (element,
        gst_message_new_element (
            element, gst_row_add_skipped_rows (element, describe_stats (stats))));
}

gboolean
gst_row_join_push (
    GstElement *element, const char *pad_name, GstRowBatch *batch, GError **error)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, pad_name);

  if (pad != NULL)
    return gst_row_element_push_to_side_pad (
        GST_ROW_ELEMENT (element), pad, batch, error);
  gst_row_batch_unref (batch);
  return TRUE;
}

static gboolean
push_unmatched_left (gpointer element, GstRowBatch *batch, GError **error)
{
  return gst_row_join_push (element, unmatched_pads[GST_ROW_LEFT], batch, error);
}

static gboolean
push_unmatched_right (gpointer element, GstRowBatch *batch, GError **error)
{
  return gst_row_join_push (element, unmatched_pads[GST_ROW_RIGHT], batch, error);
}

static gboolean
has_pad (GstRowJoin *self, const char *name)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (GST_ELEMENT (self), name);

  return pad != NULL;
}

GstRowJoinListener
gst_row_join_begin (GstRowJoin *self)
{
  GstRowElement *element = GST_ROW_ELEMENT (self);

  keep_stats (self, &(GstRowJoinStats){ 0 }, NULL);
  if (self->options.min_matched != NULL)
    gst_row_element_require_end (element);
  return (GstRowJoinListener){ gst_row_element_get_warnings (element), self, report,
    { has_pad (self, unmatched_pads[GST_ROW_LEFT]) ? push_unmatched_left : NULL,
        has_pad (self, unmatched_pads[GST_ROW_RIGHT]) ? push_unmatched_right : NULL } };
}

/* The rows that a limit keeps the join from trying would be missing from the unmatched.
 */
gboolean
gst_row_join_check_limit (GstRowJoin *self, GError **error)
{
  return self->options.limit == GST_ROW_NO_LIMIT ||
      (!has_pad (self, unmatched_pads[GST_ROW_LEFT]) &&
          !has_pad (self, unmatched_pads[GST_ROW_RIGHT])) ||
      gst_row_fail (error, SETTINGS,
          "{limit} would leave the output of unmatched rows incomplete.\n"
          "Leave out one of the two[, or set the limit on a {element:rowselect} after the join].");
}

static guint64
count_pulled (GObject *object, GstRowSide side)
{
  g_autoptr (GstPad) pad =
      gst_element_get_static_pad (GST_ELEMENT (object), gst_row_side_name (side));

  return gst_row_inlet_count (GST_ROW_INLET (pad));
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstRowJoin *self = GST_ROW_JOIN (object);

  switch (id) {
    case PROP_LEFT_PULLED:
    case PROP_RIGHT_PULLED:
      g_value_set_uint64 (value, count_pulled (object, id - PROP_LEFT_PULLED));
      break;
    case PROP_STATS:
      GST_OBJECT_LOCK (self);
      g_value_take_boxed (value,
          self->final_stats != NULL ? gst_structure_copy (self->final_stats)
                                    : describe_stats (&self->stats));
      GST_OBJECT_UNLOCK (self);
      gst_row_add_skipped_rows (GST_ELEMENT (self), g_value_get_boxed (value));
      break;
    default:
      gst_row_element_get_option (object, id, value, pspec);
  }
}

GstPad *
gst_row_request_side_pad (
    GstElement *element, GstPadTemplate *templ, const char *name, const GstCaps *caps)
{
  if (g_strcmp0 (name, GST_PAD_TEMPLATE_NAME_TEMPLATE (templ)) != 0)
    return NULL;
  return gst_row_element_add_pad (GST_ROW_ELEMENT (element), templ, name);
}

static void
finalize (GObject *object)
{
  gst_clear_structure (&GST_ROW_JOIN (object)->final_stats);
  G_OBJECT_CLASS (gst_row_join_parent_class)->finalize (object);
}

static void
gst_row_join_class_init (GstRowJoinClass *join_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (join_class);
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;

  gst_row_element_class_add_pad (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_ROW_CAPS);
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    gst_row_element_class_add_pad (
        klass, gst_row_side_name (side), GST_PAD_SINK, GST_PAD_ALWAYS, GST_ROW_CAPS);
    gst_row_element_class_add_pad (
        klass, unmatched_pads[side], GST_PAD_SRC, GST_PAD_REQUEST, GST_ROW_CAPS);
  }
  GST_ELEMENT_CLASS (klass)->request_new_pad = gst_row_request_side_pad;

  gst_row_element_class_add_options (
      klass, gst_row_join_options, G_STRUCT_OFFSET (GstRowJoin, options));
  gst_row_element_class_add_options (
      klass, gst_row_streaming_join_options, G_STRUCT_OFFSET (GstRowJoin, options));
  gst_row_element_class_add_options (
      klass, gst_row_drop_options, G_STRUCT_OFFSET (GstRowJoin, drop));
  gst_row_element_class_add_options (
      klass, gst_row_key_options, G_STRUCT_OFFSET (GstRowJoin, options.key));
  gst_row_element_class_add_options (
      klass, gst_row_memory_options, G_STRUCT_OFFSET (GstRowJoin, options.memory));

  object_class->get_property = get_property;
  object_class->finalize = finalize;
  g_object_class_install_property (object_class, PROP_LEFT_PULLED,
      g_param_spec_uint64 ("left-pulled", "Left pulled",
          "Rows that came through the left pad", 0, G_MAXUINT64, 0, flags));
  g_object_class_install_property (object_class, PROP_RIGHT_PULLED,
      g_param_spec_uint64 ("right-pulled", "Right pulled",
          "Rows that came through the right pad", 0, G_MAXUINT64, 0, flags));
  g_object_class_install_property (object_class, PROP_STATS,
      g_param_spec_boxed ("stats", "Stats",
          "What was read and matched; also posted at the end", GST_TYPE_STRUCTURE,
          flags));
}

static void
gst_row_join_init (GstRowJoin *self)
{
}
