/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What rowdiff and rowapply share: the pads left, right and src, and the property stats.
 */
#pragma once

#include "pads/element.h"

#define GST_TYPE_ROW_STATS_ELEMENT (gst_row_stats_element_get_type ())

typedef struct {
  GstRowElement parent;

  /*< private >*/
  GstStructure *stats; /* object lock; all zero until the end */
} GstRowStatsElement;

typedef struct {
  GstRowElementClass parent;
} GstRowStatsElementClass;

GType gst_row_stats_element_get_type (void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowStatsElement, gst_object_unref)

/* Both take @stats. The second adds the inputs' skipped rows, and posts it too. */
void gst_row_stats_element_keep (GstRowStatsElement *self, GstStructure *stats);
void gst_row_stats_element_report (GstRowStatsElement *self, GstStructure *stats);
