/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What arithmetic and the functions make of values. */
#pragma once

#include "expr/instruction.h"

/* That are evaluated. A fourth, the options of a regular expression, is compiled. */
#define GST_ROW_MAX_OPERANDS 3

/* Replaces each of @count @values, which are the first operands, with the result in the
 * instruction's own type. The operands that it lacks are NULL. Fails without an error if
 * @scratch has no more room. */
gboolean gst_row_calculate (const GstRowInstruction *instruction, GstRowValue *values,
    const GstRowValue *seconds, const GstRowValue *thirds, guint count,
    GstRowScratch *scratch, GError **error);
