/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sorting packed rows in memory. */
#pragma once

#include "spill/packed-row.h"

typedef struct {
  guint64 digits[2]; /* a part of the key, so that the row need not be read */
  const GstRowPacked *row;
} GstRowSortEntry;

void gst_row_sort_entry_init (GstRowSortEntry *self, const GstRowPacked *row);

/* A stable sort by key. @spare has room for as many entries. */
void gst_row_radix_sort (GstRowSortEntry *entries, GstRowSortEntry *spare, gsize count);

/* The same by the digits alone, as one number, which the caller has set. Reads no row. */
void gst_row_radix_sort_digits (
    GstRowSortEntry *entries, GstRowSortEntry *spare, gsize count);
