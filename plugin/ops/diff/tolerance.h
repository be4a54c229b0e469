/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The tolerance property of a diff, as in 0.01 or total:0.01,rate:0.1%. */
#pragma once

#include "value/decimal.h"

typedef struct {
  char *column; /* NULL for a bare tolerance */
  GstRowDecimal amount;
  gboolean is_relative; /* @amount is a share of the old value */
} GstRowTolerance;

/* An array of GstRowTolerance, of which at most one is bare. A bare 0 is left out. @text
 * may be NULL. */
GArray *gst_row_tolerances_parse (const char *text, GError **error);

/* Whether the new of the two @numbers is within the tolerance of the old. */
gboolean gst_row_tolerance_covers (const GstRowTolerance *self,
    const GstRowDecimal numbers[2], GstRowDecimal scratch[2]);
