/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The constants of an "in" list, as a hash table. */
#pragma once

#include "expr/values.h"

typedef struct {
  gboolean has_null;
  guint forms; /* all GstRowTimeForm bits of its timestamps */

  /*< private >*/
  GstRowNodeType type;
  gsize mask;
  const GstRowValue *slots[];
} GstRowValueSet;

/* It lives in @scratch. */
GstRowValueSet *gst_row_value_set_new (
    GstRowNodeType type, gsize capacity, GstRowScratch *scratch);

/* @value outlives the set. */
void gst_row_value_set_add (
    GstRowValueSet *self, const GstRowValue *value, GstRowScratch *scratch);

/* @value is not null. */
gboolean gst_row_value_set_contains (
    const GstRowValueSet *self, const GstRowValue *value, GstRowScratch *scratch);
