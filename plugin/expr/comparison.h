/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Comparing the values of two instructions. */
#pragma once

#include "expr/frame.h"

/* Whether a value that is not null stands for one that is missing. */
static inline gboolean
gst_row_value_is_blank (const GstRowValue *self, const GstRowInstruction *instruction)
{
  return instruction->blank_is_missing && self->text.size == 0;
}

/* Replaces each of @count @values, which the first operand of @test gave, with the truth
 * of comparing it with one of @others, which @other gave. For an "in", that is an item.
 */
gboolean gst_row_compare (GstRowFrame *frame, const GstRowInstruction *test,
    const GstRowInstruction *other, GstRowValue *values, const GstRowValue *others,
    guint count);
