/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a review file knows a row by. Users keep such files, so the fingerprint and the
 * spelling of a pair's id must never change: docs/matching.md states both. */
#pragma once

#include "row/record.h"
#include "row/schema.h"

#define GST_ROW_PAIR_ID_FORMAT "L%016" G_GINT64_MODIFIER "x-R%016" G_GINT64_MODIFIER "x"
#define GST_ROW_PAIR_ID_SIZE 35

/* Read-only once it is made. */
typedef struct _GstRowFingerprinter GstRowFingerprinter;

GstRowFingerprinter *gst_row_fingerprinter_new (GstRowSchema *schema);
void gst_row_fingerprinter_free (GstRowFingerprinter *self);

guint64 gst_row_fingerprint (const GstRowFingerprinter *self, const GstRowRecord *record);

/* Gives the left and the right row's fingerprints. @id has no escapes. */
gboolean gst_row_pair_id_parse (GstRowCell id, guint64 fingerprints[2]);
