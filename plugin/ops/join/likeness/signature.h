/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A Bloom filter of a row's terms in one cache line, which bounds its likeness to another
 * row for far less than comparing them takes. */
#pragma once

#include "ops/join/likeness/terms.h"

#define GST_ROW_SIGNATURE_WORDS 8
#define GST_ROW_SIGNATURE_PLANES 5

/* The last 16 bits are the row's length, in units of 256 and rounded down. */
typedef struct {
  guint64 words[GST_ROW_SIGNATURE_WORDS];
} GstRowSignature;

void gst_row_signature_init (
    GstRowSignature *self, const guint32 *terms, guint n_terms, guint32 length);

/* The weight that each bit of a left row's signature stands for, in units and rounded up.
 * A plane has one binary digit of them all, so that counting bits sums them. */
typedef struct {
  GstRowSignature planes[GST_ROW_SIGNATURE_PLANES];
  float scale;
} GstRowWeightedSignature;

void gst_row_weighted_signature_init (GstRowWeightedSignature *self,
    const GstRowTermWeights *weights, const guint32 *terms, guint n_terms,
    guint32 length);

/* Sets each of @bounds to no less than the likeness of that of @rows, which are places in
 * @signatures. */
void gst_row_weighted_signature_bound (const GstRowWeightedSignature *self,
    const GstRowSignature *signatures, const guint32 *rows, guint n_rows, float *bounds);
