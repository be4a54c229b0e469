/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The dictionary of a column chunk that is being written. Values are numbered as they
 * come, so the hash's seed changes no byte. */
#pragma once

#include "formats/parquet/slab.h"

typedef struct {
  guint count;
  GstRowBlock *plain; /* the values, as its page has them */

  /*< private >*/
  struct _GstRowParquetDictionaryKey *keys; /* from 1 on */
  guint16 *slots;                           /* a key, or 0 */
  guint n_slots;                            /* a power of two */
} GstRowParquetDictionaryEncoder;

#define GST_ROW_PARQUET_MAX_DICTIONARY_COUNT G_MAXUINT16

/* @n_values is how many the first page has. */
void gst_row_parquet_dictionary_encoder_init (
    GstRowParquetDictionaryEncoder *self, gsize n_values);
void gst_row_parquet_dictionary_encoder_clear (GstRowParquetDictionaryEncoder *self);

/* Sets the @indices of @values, and adds those that are new. Returns FALSE if there would
 * be more than @max_count, or if they would take more than a page should. */
gboolean gst_row_parquet_dictionary_encoder_add (GstRowParquetDictionaryEncoder *self,
    const GstRowParquetRun *values, guint max_count, guint16 *indices);

const char *gst_row_parquet_dictionary_encoder_get (
    const GstRowParquetDictionaryEncoder *self, guint index, gsize *size);

/* Keeps the first @count values, which take @size, and allows no more. */
void gst_row_parquet_dictionary_encoder_close (
    GstRowParquetDictionaryEncoder *self, guint count, gsize size);

gsize gst_row_parquet_dictionary_encoder_measure (
    const GstRowParquetDictionaryEncoder *self);
