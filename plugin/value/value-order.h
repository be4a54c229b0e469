/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How two texts would compare as numbers or dates, for warnings that they do not. */
#pragma once

#include "value/text-cursor.h"
#include "value/value-key.h"

/* A quick test that rules out ordinary text. */
static inline gboolean
gst_row_starts_like_value (const char *text, gsize size)
{
  return size > 0 &&
      (gst_row_is_digit (*text) || *text == '-' || *text == '+' || *text == '.' ||
          *text == '(' || *text == '$' || *text == ' ');
}

/* Returns the type that both @cells are values of, and sets @order to -1, 0 or 1. Returns
 * text if there is none, or if the order depends on a notation that is not set. The cells
 * have no escapes. @scratch is overwritten. */
GstRowKeyType gst_row_value_guess_order (const GstRowCell cells[2],
    const GstRowNotation *const notations[2], GstRowBlock **scratch, int *order);
