/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads the operands of aggregates from a batch, a vector of rows at a time. */
#pragma once

#include "ops/group/aggregate-class.h"

struct _GstRowOperands {
  GstRowOwner owner;
  GstRowScratch kept;
  char *items[]; /* for each aggregate */
};

/* Moves @vector to the batch's end, or to a bad row, and then *@failed is that row's
 * aggregate. The error has no place. */
GstRowOperands *gst_row_operands_read (const GstRowAggregate *items,
    const GstRowOperand *operands, guint count, GstRowVector *vector, guint *failed,
    GError **error);

/* Gives the error its place. After a join that is the line of the column's input, or else
 * of its partner. */
void gst_row_operand_locate (
    const GstRowBatch *batch, guint row, const GstRowOperand *operand, GError **error);
