/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Parsing a number as it is spelled in a cell. */
#pragma once

#include "value/value-key.h"

/* In the order of their magnitudes. */
typedef enum {
  GST_ROW_NUMBER_ZERO,
  GST_ROW_NUMBER_FINITE,
  GST_ROW_NUMBER_INFINITE,
  GST_ROW_NUMBER_NAN,
} GstRowNumberKind;

/* A finite number stands for 0.<digits> times ten to the power of @exponent. */
typedef struct {
  GstRowNumberKind kind;
  gboolean is_negative; /* never for zero or NaN */
  /* From the first digit that is not 0 to the last, with any separators between them. */
  const char *digits;
  gsize size;
  gint64 exponent;

  GstRowDecimalMark mark; /* that it was read with; AUTO if it has no point or comma */
  gboolean could_group;   /* its one separator could mark thousands or decimals */
} GstRowNumber;

/* @cell is trimmed and has no escapes. A JSON number has a point whatever @mark says.
 * @column may be NULL. */
gboolean gst_row_number_parse (GstRowNumber *self, GstRowCell cell,
    GstRowDecimalMark mark, GstRowConvention *column, GError **error);

/* Sets the error for a @cell whose decimal mark is not its column's. Returns FALSE. */
gboolean gst_row_number_fail_on_mark (
    GstRowCell cell, gboolean has_point, GError **error);

/* Whether @cell is a number in any spelling but its one plain one: 01.50 is, 1.5 is not.
 * Texts that are not such numbers are equal exactly if their values are. */
gboolean gst_row_number_is_respelled (GstRowCell cell);
