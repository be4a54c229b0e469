/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/likeness/signature.h"

#define N_WORDS GST_ROW_SIGNATURE_WORDS
#define N_PLANES GST_ROW_SIGNATURE_PLANES
#define N_BITS (64 * N_WORDS - 16)
#define PREFETCH_DISTANCE 24

static inline guint
bit_of (guint32 term)
{
  guint32 hash = term * 0x9e3779b1;

  return (guint64) hash * N_BITS >> 32;
}

void
gst_row_signature_init (
    GstRowSignature *self, const guint32 *terms, guint n_terms, guint32 length)
{
  *self = (GstRowSignature){ .words[N_WORDS - 1] = (guint64) (length / 256) << 48 };
  for (guint i = 0; i < n_terms; i++) {
    guint bit = bit_of (terms[i]);

    self->words[bit / 64] |= G_GUINT64_CONSTANT (1) << bit % 64;
  }
}

void
gst_row_weighted_signature_init (GstRowWeightedSignature *self,
    const GstRowTermWeights *weights, const guint32 *terms, guint n_terms, guint32 length)
{
  guint32 sums[N_BITS] = { 0 }, greatest = 0, unit;

  for (guint i = 0; i < n_terms; i++) {
    guint32 *sum = &sums[bit_of (terms[i])];

    *sum += weights->terms[terms[i]];
    greatest = MAX (greatest, *sum);
  }
  unit = greatest / ((1 << N_PLANES) - 1) + 1;
  memset (self->planes, 0, sizeof self->planes);
  for (guint i = 0; i < n_terms; i++) {
    guint bit = bit_of (terms[i]);
    guint64 level = (sums[bit] + unit - 1) / unit;

    for (guint p = 0; p < N_PLANES; p++)
      self->planes[p].words[bit / 64] |= (level >> p & 1) << bit % 64;
  }
  /* A little more, for the rounding of floats. */
  self->scale = 1.001F * 256 * GST_ROW_LIKENESS_ONE * (float) unit / (float) length;
}

G_ALWAYS_INLINE static inline void
bound (const GstRowWeightedSignature *self, const GstRowSignature *signatures,
    const guint32 *rows, guint n_rows, float *bounds)
{
  for (guint i = 0; i < MIN (n_rows, PREFETCH_DISTANCE); i++)
    __builtin_prefetch (&signatures[rows[i]]);
  for (guint i = 0; i < n_rows; i++) {
    const guint64 *words = signatures[rows[i]].words;
    int product = 0, length = (int) (words[N_WORDS - 1] >> 48);

    if (i + PREFETCH_DISTANCE < n_rows)
      __builtin_prefetch (&signatures[rows[i + PREFETCH_DISTANCE]]);
    for (guint p = N_PLANES; p-- > 0;) {
      product *= 2;
      for (guint w = 0; w < N_WORDS; w++)
        product += __builtin_popcountll (words[w] & self->planes[p].words[w]);
    }
    bounds[i] = self->scale * (float) product / (float) length;
  }
}

#ifdef __x86_64__
__attribute__ ((target ("popcnt"))) static void
bound_with_popcnt (const GstRowWeightedSignature *self, const GstRowSignature *signatures,
    const guint32 *rows, guint n_rows, float *bounds)
{
  bound (self, signatures, rows, n_rows, bounds);
}
#endif

void
gst_row_weighted_signature_bound (const GstRowWeightedSignature *self,
    const GstRowSignature *signatures, const guint32 *rows, guint n_rows, float *bounds)
{
#ifdef __x86_64__
  if (__builtin_cpu_supports ("popcnt")) {
    bound_with_popcnt (self, signatures, rows, n_rows, bounds);
    return;
  }
#endif
  bound (self, signatures, rows, n_rows, bounds);
}
