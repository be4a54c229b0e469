/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What all cells of a column show of its decimal mark and its date order, also those in
 * rows that a filter or a join drops. The column's source collects it in the order of the
 * rows (stream/evidence-watch.h), and gives its verdict before the first ambiguous cell
 * goes out. Any thread may consult it. */
#pragma once

#include <glib.h>

/* Each has two readings, 1 and 2: see GstRowDecimalMark and GstRowDateOrder. */
typedef enum {
  GST_ROW_ASPECT_DECIMAL_MARK,
  GST_ROW_ASPECT_DATE_ORDER,
  GST_ROW_N_ASPECTS,
} GstRowAspect;

/* The verdicts beside the two readings. */
enum {
  GST_ROW_VERDICT_OPEN = 0,  /* no cell has shown either */
  GST_ROW_VERDICT_MIXED = 3, /* cells have shown both */
  GST_ROW_VERDICT_PENDING = 4,
};

/* An atomic reference-counted box. */
typedef struct _GstRowEvidence GstRowEvidence;

GstRowEvidence *gst_row_evidence_new (void);
void gst_row_evidence_unref (GstRowEvidence *self);

void gst_row_evidence_decide (GstRowEvidence *self, GstRowAspect aspect, guint verdict);

/* A later cell contradicts the verdict, which becomes GST_ROW_VERDICT_MIXED. Returns
 * FALSE instead if a cell has been read by it. */
gboolean gst_row_evidence_retract (GstRowEvidence *self, GstRowAspect aspect);

/* Whether a cell has been read by the verdict, which then never changes. */
gboolean gst_row_evidence_is_consulted (GstRowEvidence *self, GstRowAspect aspect);

/* The verdict, for reading an ambiguous cell. @self may be NULL. */
guint gst_row_evidence_consult (GstRowEvidence *self, GstRowAspect aspect);

/* Fields (row/field.h). Those that a source watches have evidence of their own, within
 * their column's. */

/* These two are for the source, before anyone else sees @self. The second takes @sample,
 * the column's first value if that is an object, or "" if the column holds no JSON. */
GstRowEvidence *gst_row_evidence_add_field (GstRowEvidence *self, const char *path);
void gst_row_evidence_set_sample (GstRowEvidence *self, char *sample);

/* For a field's evidence: a row has the field. */
void gst_row_evidence_set_found (GstRowEvidence *self);

/* For these, @self may be NULL, and so may the result. */
GstRowEvidence *gst_row_evidence_find_field (
    const GstRowEvidence *self, const char *path);
const char *gst_row_evidence_get_sample (const GstRowEvidence *self);
gboolean gst_row_evidence_is_found (GstRowEvidence *self);
