/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* mergejoin: joins two sorted inputs, and reads no more of them than the demand needs. */
#include "elements/elements.h"
#include "elements/join-element.h"
#include "ops/select/drop.h"
#include "pads/live-input.h"
#include "pads/upstream.h"

G_DECLARE_FINAL_TYPE (
    GstRowMergeJoin, gst_row_merge_join, GST, ROW_MERGE_JOIN, GstRowJoin)

struct _GstRowMergeJoin {
  GstRowJoin parent;
  gint64 latency;
  GstRowDeadline deadline;
};

G_DEFINE_FINAL_TYPE (GstRowMergeJoin, gst_row_merge_join, GST_TYPE_ROW_JOIN)
GST_ELEMENT_REGISTER_DEFINE (
    mergejoin, "mergejoin", GST_RANK_NONE, gst_row_merge_join_get_type ());

#define NO_LATENCY (-1)

static const GstRowOption own_options[] = {
  GST_ROW_OPTION_INT64 ("latency", GstRowMergeJoin, latency, NO_LATENCY,
      "Nanoseconds that a left row of an as-of join waits for a live right input, before it takes the best partner so far; -1: for ever"),
  { NULL },
};

static gboolean
is_input_live (gpointer element, gboolean is_right)
{
  g_autoptr (GstPad) pad =
      gst_element_get_static_pad (element, is_right ? "right" : "left");

  return gst_row_input_is_live (pad);
}

static gboolean
settle_deadline (GstRowMergeJoin *self, GstRowJoinOptions *options, GError **error)
{
  if (self->latency == NO_LATENCY)
    return TRUE;
  if (self->latency < 0)
    return gst_row_fail (error, SETTINGS, "{latency} cannot be negative.");
  if (!gst_row_join_options_is_asof (options))
    return gst_row_fail (error, SETTINGS,
        "{latency} is for an as-of join.\nName the column to be close in with {asof}.");
  if (options->asof.order == GST_ROW_ASOF_ORDER_KEY)
    return gst_row_fail (error, SETTINGS,
        "{latency} is for rows that come in the order of time.\nLeave {asof-order=key} out.");
  self->deadline =
      (GstRowDeadline){ GST_TIME_AS_USECONDS (self->latency), is_input_live, self };
  options->deadline = &self->deadline;
  return TRUE;
}

static GstRowStream *
open_rows (GstRowElement *element, GError **error)
{
  GstRowJoin *join = GST_ROW_JOIN (element);
  GstRowJoinOptions options =
      gst_row_element_settle_join_options (element, &join->options);
  GstRowJoinListener listener = gst_row_join_begin (join);
  GstRowStream *inputs[2];

  if (!gst_row_join_check_limit (join, error) ||
      !settle_deadline (GST_ROW_MERGE_JOIN (element), &options, error))
    return NULL;
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    g_autoptr (GstPad) pad =
        gst_element_get_static_pad (GST_ELEMENT (element), gst_row_side_name (side));

    inputs[side] = gst_row_element_read_rows (element, gst_row_side_name (side));
    options.is_pushed[side] = gst_row_upstream_has_application (pad, NULL);
    if (options.deadline != NULL)
      inputs[side] = (side == GST_ROW_LEFT ? gst_row_deadline_wrap_waiting
                                           : gst_row_deadline_wrap_awaited) (
          options.deadline, gst_row_input_make_cancellable (pad, inputs[side]));
  }
  return gst_row_drop_new (
      gst_row_merge_join_new (inputs, &options, &listener, error), join->drop, error);
}

static void
gst_row_merge_join_class_init (GstRowMergeJoinClass *merge_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (merge_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Merge join",
      "Filter/Rows", "Joins two inputs that are sorted by their key, lazily",
      GST_ROW_AUTHOR);
  gst_row_element_class_add_options (
      klass, gst_row_merge_join_options, G_STRUCT_OFFSET (GstRowJoin, options));
  gst_row_element_class_add_options (klass, own_options, 0);
  gst_row_element_class_override_default (klass, "overlap", GST_ROW_OVERLAP_RIGHT_WINS);
  gst_row_element_class_override_default (klass, "empty-keys", GST_ROW_BLANK_KEYS_MATCH);
  klass->open_rows = open_rows;
}

static void
gst_row_merge_join_init (GstRowMergeJoin *self)
{
}
