/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The first rows of a result, for a person to look at. The others are only counted. */
#pragma once

#include <gst/gst.h>

#include "row/schema.h"

typedef struct {
  GstRowSchema *schema; /* NULL if nothing came */
  GPtrArray *rows;
  guint64 n_rows; /* of the whole result */

  /*< private >*/
  guint max_rows;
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
