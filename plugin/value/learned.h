/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* All that a keyer learns from its rows. It is plain bytes without padding, so memcpy()
 * copies it and memcmp() compares it. */
#pragma once

#include "value/value-key.h"

typedef struct {
  gsize has_warned;
  GstRowConvention columns[];
} GstRowLearned;

static inline gsize
gst_row_learned_size (guint n_columns)
{
  return sizeof (GstRowLearned) + n_columns * sizeof (GstRowConvention);
}
