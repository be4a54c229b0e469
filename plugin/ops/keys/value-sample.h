/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A bottom-k sample of distinct values: all whose priority is below a limit, each with
 * its text and the exact number of its rows. The limit falls as the sample fills. */
#pragma once

#include "ops/keys/cell-digest.h"

#define GST_ROW_MAX_KEY_PARTS 2

/* The limit of a sample that has every value. */
#define GST_ROW_SAMPLE_IS_WHOLE G_MAXUINT64

typedef struct {
  GstRowDigest digest;
  guint64 priority;
  guint64 count;

  /*< private >*/
  guint32 start;
  guint8 sizes[GST_ROW_MAX_KEY_PARTS];
  guint8 spellings[GST_ROW_MAX_KEY_PARTS];
} GstRowSampledValue;

typedef struct {
  GArray *values; /* of GstRowSampledValue */
  guint64 limit;
  gboolean has_repeat; /* perhaps of a value that has been dropped since */

  /*< private >*/
  guint capacity;
  guint16 *slots;
  GByteArray *texts;
} GstRowValueSample;

/* @capacity is a power of two, below 65,536. */
void gst_row_value_sample_init (GstRowValueSample *self, guint capacity);
void gst_row_value_sample_clear (GstRowValueSample *self);

/* Counts the rows of @value, whose cells are @parts. Unused parts are null. */
void gst_row_value_sample_add (
    GstRowValueSample *self, GstRowSampledValue value, const GstRowCell *parts);

/* Adds the values of @other, which has seen the same rows, and clears it. Then sorts all
 * by their hashes. Nothing can be added afterwards. */
void gst_row_value_sample_finish (GstRowValueSample *self, GstRowValueSample *other);

static inline const GstRowSampledValue *
gst_row_value_sample_get (const GstRowValueSample *self, guint index)
{
  return &g_array_index (self->values, GstRowSampledValue, index);
}

/* It does not lie in a block. */
GstRowCell gst_row_value_sample_get_cell (
    const GstRowValueSample *self, guint index, guint part);
