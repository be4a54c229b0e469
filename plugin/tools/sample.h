/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The first rows of a result, for a person to look at. The others are only counted. */
#pragma once

#include <gst/gst.h>

#include "row/highlights.h"

/* What the highlights of a diff say of a cell. */
typedef struct {
  GstRowMarkKind kind;
  GString *value; /* NULL for null */
  gboolean is_key;
} SampleMark;

typedef struct {
  GstRowSchema *schema; /* NULL if nothing came */
  GPtrArray *rows;
  guint64 n_rows; /* of the whole result */

  /*< private >*/
  guint max_rows;
  GstRowHighlights highlights;
  GString *row_highlights;
  GPtrArray *marks; /* for each row, an array of SampleMark */
  GstElement *sink;
  GThread *thread;
} Sample;

Sample *sample_new (guint max_rows);
void sample_free (Sample *self);

/* Takes the rows of @sink, a playing rowsink, on a thread of its own. Takes @sink. */
void sample_start (Sample *self, GstElement *sink);

/* Call it once the pipeline has stopped, and before reading the sample. */
void sample_finish (Sample *self);

/* NULL for null. */
const GString *sample_get (const Sample *self, guint row, guint column);

GstRowHighlight sample_get_highlight (const Sample *self, guint row);

/* Only for a row that has a highlight. */
const SampleMark *sample_get_mark (const Sample *self, guint row, guint column);
