/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "elements/stats-element.h"

#include "elements/join-element.h"

enum {
  PROP_STATS = GST_ROW_OPTION_ID + 1,
};

G_DEFINE_ABSTRACT_TYPE (GstRowStatsElement, gst_row_stats_element, GST_TYPE_ROW_ELEMENT)

void
gst_row_stats_element_keep (GstRowStatsElement *self, GstStructure *stats)
{
  GST_OBJECT_LOCK (self);
  gst_clear_structure (&self->stats);
  self->stats = stats;
  GST_OBJECT_UNLOCK (self);
}

void
gst_row_stats_element_report (GstRowStatsElement *self, GstStructure *stats)
{
  GstElement *element = GST_ELEMENT (self);

  gst_row_stats_element_keep (
      self, gst_structure_copy (gst_row_add_skipped_rows (element, stats)));
  gst_element_post_message (element, gst_message_new_element (GST_OBJECT (self), stats));
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id != PROP_STATS) {
    gst_row_element_get_option (object, id, value, pspec);
    return;
  }
  GST_OBJECT_LOCK (object);
  g_value_set_boxed (value, ((GstRowStatsElement *) object)->stats);
  GST_OBJECT_UNLOCK (object);
}

static void
finalize (GObject *object)
{
  gst_clear_structure (&((GstRowStatsElement *) object)->stats);
  G_OBJECT_CLASS (gst_row_stats_element_parent_class)->finalize (object);
}

static void
gst_row_stats_element_class_init (GstRowStatsElementClass *stats_class)
{
  GstRowElementClass *klass = &stats_class->parent;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  gst_row_element_class_add_pad (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_ROW_CAPS);
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
    gst_row_element_class_add_pad (
        klass, gst_row_side_name (side), GST_PAD_SINK, GST_PAD_ALWAYS, GST_ROW_CAPS);
  object_class->get_property = get_property;
  object_class->finalize = finalize;
  g_object_class_install_property (object_class, PROP_STATS,
      g_param_spec_boxed ("stats", "Stats", "The counts, once it has ended; also posted",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}

static void
gst_row_stats_element_init (GstRowStatsElement *self)
{
}
