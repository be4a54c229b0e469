/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Walks a program's tree, and works out each instruction for many rows at once. */
#pragma once

#include "expr/frame.h"

/* The values of @instruction for the first @count rows of @frame, which live in its
 * scratch. NULL on an error, or if the scratch has no more room. */
const GstRowValue *gst_row_interpret (
    GstRowFrame *frame, const GstRowInstruction *instruction, guint count);
