/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes the rows for the elements of the lists in one batch, a bounded batch at a time.
 * The rows are copies without the list, which would else be kept or spilled with each. */
#pragma once

#include "row/stage.h"

/* What to do with the batches of one schema and view. As a stage, its result is a
 * GstRowExploder that has made some batches, and has run the results' list on them. */
typedef struct {
  GstRowStage parent;
  GstRowSchema *schema; /* of the result */
  GstRowView *view;     /* of the input, or NULL */
  guint column;
  char *path;                /* of the field that has the list, or NULL */
  gboolean needs_list;       /* else any other value stays as it is */
  gboolean may_be_sql_array; /* which a database spells in its own way */
} GstRowExplosion;

/* A GstRowOwner. */
GstRowExplosion *gst_row_explosion_new (const GstRowBatch *like, guint column,
    const char *path, gboolean needs_list, GstRowStageList *results_list);

/* Whether a field has been there, or could have been. */
typedef enum {
  GST_ROW_FIELD_UNSEEN,
  GST_ROW_FIELD_LACKING,
  GST_ROW_FIELD_FOUND,
} GstRowFieldSighting;

/* A GstRowOwner. It holds neither its explosion nor its batch. */
typedef struct _GstRowExploder GstRowExploder;

/* What the stage has made of @batch, or else a new one. */
GstRowExploder *gst_row_exploder_get (
    GstRowExplosion *explosion, const GstRowBatch *batch);

/* The next rows, perhaps none, whose origin still needs all but has_numbered_records.
 * Returns NULL with @error set, without a place, at the bad row *@row of the input. */
GstRowBatch *gst_row_exploder_next (GstRowExploder *self, guint *row, GError **error);

gboolean gst_row_exploder_is_done (const GstRowExploder *self);

GstRowFieldSighting gst_row_exploder_get_sighting (const GstRowExploder *self);
