/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What mergejoin and hashjoin share: pads, properties and statistics. */
#pragma once

#include "elements/join-properties.h"
#include "ops/join/join.h"
#include "pads/element.h"

#define GST_TYPE_ROW_JOIN (gst_row_join_get_type ())
#define GST_ROW_JOIN(object) \
  G_TYPE_CHECK_INSTANCE_CAST (object, GST_TYPE_ROW_JOIN, GstRowJoin)

typedef struct {
  GstRowElement parent;
  GstRowJoinOptions options;
  char *drop;

  /*< private >*/
  GstRowJoinStats stats;     /* object lock; without the samples */
  GstStructure *final_stats; /* object lock */
} GstRowJoin;

typedef struct {
  GstRowElementClass parent;
} GstRowJoinClass;

GType gst_row_join_get_type (void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowJoin, gst_object_unref)

/* For open_rows(): resets the statistics, and returns the join's listener. */
GstRowJoinListener gst_row_join_begin (GstRowJoin *self);

/* For open_rows(): refuses a limit beside a pad for unmatched rows. */
gboolean gst_row_join_check_limit (GstRowJoin *self, GError **error);

/* Takes @batch, and pushes it on a request pad unless that has been released. */
gboolean gst_row_join_push (
    GstElement *element, const char *pad_name, GstRowBatch *batch, GError **error);

/* Adds to @structure the counts of skipped rows that the pads left and right of @element
 * know, and returns it. */
GstStructure *gst_row_add_skipped_rows (GstElement *element, GstStructure *structure);

/* A request_new_pad() that goes only by name, so that a second link from the element does
 * not get a side pad. */
GstPad *gst_row_request_side_pad (
    GstElement *element, GstPadTemplate *templ, const char *name, const GstCaps *caps);
