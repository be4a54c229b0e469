/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* hashjoin: joins inputs in any order, by holding one and streaming the other. */
#include <gst/row/index.h>

#include "elements/elements.h"
#include "elements/join-element.h"
#include "ops/select/drop.h"

#define REVIEW_PAD "review"

enum {
  PROP_INDEX = GST_ROW_OPTION_ID + 1,
};

G_DECLARE_FINAL_TYPE (GstRowHashJoin, gst_row_hash_join, GST, ROW_HASH_JOIN, GstRowJoin)

struct _GstRowHashJoin {
  GstRowJoin parent;
  GstRowIndex *index; /* object lock */
};

G_DEFINE_FINAL_TYPE (GstRowHashJoin, gst_row_hash_join, GST_TYPE_ROW_JOIN)
GST_ELEMENT_REGISTER_DEFINE (
    hashjoin, "hashjoin", GST_RANK_NONE, gst_row_hash_join_get_type ());

static gboolean
push_review (gpointer element, GstRowBatch *batch, GError **error)
{
  return gst_row_join_push (element, REVIEW_PAD, batch, error);
}

/* Sets *@location to that of the first rowfilesink behind @pad. */
static gboolean
find_file (GstPad *pad, gpointer location)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);
  g_autoptr (GstObject) next = peer != NULL ? gst_pad_get_parent (peer) : NULL;

  if (next == NULL)
    return FALSE;
  if (!g_str_equal (G_OBJECT_TYPE_NAME (next), "GstRowFileSink"))
    return gst_pad_forward (peer, find_file, location);
  g_object_get (next, "location", location, NULL);
  return TRUE;
}

static GstRowStream *
open_rows (GstRowElement *element, GError **error)
{
  GstRowJoin *join = GST_ROW_JOIN (element);
  GstRowJoinOptions options =
      gst_row_element_settle_join_options (element, &join->options);
  GstRowJoinListener listener = gst_row_join_begin (join);
  const char *build_name = gst_row_side_name (join->options.build);
  g_autoptr (GstPad) build_pad =
      gst_element_get_static_pad (GST_ELEMENT (element), build_name);
  g_autoptr (GstRowIndex) index = NULL;
  g_autoptr (GstPad) review_pad =
      gst_element_get_static_pad (GST_ELEMENT (element), REVIEW_PAD);
  g_autofree char *review_path = NULL;
  GstRowStream *inputs[2] = { NULL, NULL };

  if (!gst_row_join_check_limit (join, error))
    return NULL;
  g_object_get (element, "index", &index, NULL);
  if (index != NULL && gst_pad_is_linked (build_pad)) {
    gst_row_set_error (error, SETTINGS,
        "the index stands for the %s input.\nLeave that pad unlinked, or change {build}.",
        build_name);
    return NULL;
  }

  if (review_pad != NULL) {
    find_file (review_pad, (gpointer) &review_path);
    listener.take_review = push_review;
    listener.review_path = review_path;
  }
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
    if (index == NULL || side != join->options.build)
      inputs[side] = gst_row_element_read_rows (element, gst_row_side_name (side));
  return gst_row_drop_new (
      gst_row_hash_join_new (inputs, index, &options, &listener, error), join->drop,
      error);
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstRowHashJoin *self = GST_ROW_HASH_JOIN (object);

  if (id != PROP_INDEX) {
    gst_row_element_set_option (object, id, value, pspec);
    return;
  }
  GST_OBJECT_LOCK (self);
  g_clear_pointer (&self->index, gst_row_index_unref);
  self->index = g_value_dup_boxed (value);
  GST_OBJECT_UNLOCK (self);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id != PROP_INDEX) {
    gst_row_element_get_option (object, id, value, pspec);
    return;
  }
  GST_OBJECT_LOCK (object);
  g_value_set_boxed (value, GST_ROW_HASH_JOIN (object)->index);
  GST_OBJECT_UNLOCK (object);
}

static void
finalize (GObject *object)
{
  g_clear_pointer (&GST_ROW_HASH_JOIN (object)->index, gst_row_index_unref);
  G_OBJECT_CLASS (gst_row_hash_join_parent_class)->finalize (object);
}

static void
gst_row_hash_join_class_init (GstRowHashJoinClass *hash_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (hash_class);
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Hash join",
      "Filter/Rows", "Joins two inputs in any order", GST_ROW_AUTHOR);
  gst_row_element_class_add_options (
      klass, gst_row_hash_join_options, G_STRUCT_OFFSET (GstRowJoin, options));
  gst_row_element_class_add_pad (
      klass, REVIEW_PAD, GST_PAD_SRC, GST_PAD_REQUEST, GST_ROW_CAPS);
  klass->open_rows = open_rows;

  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->finalize = finalize;
  g_object_class_install_property (object_class, PROP_INDEX,
      g_param_spec_boxed ("index", "Index",
          "A hash table built before, in place of the build side", GST_TYPE_ROW_INDEX,
          G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY));
}

static void
gst_row_hash_join_init (GstRowHashJoin *self)
{
}
