/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The functions of expressions, for the parser and for the command's help. */
#pragma once

#include "expr/expression.h"

typedef struct {
  const char *name; /* NULL ends the table */
  GstRowNodeKind kind;
  guint fewest, most; /* operands */
  const char *usage;
  const char *description;
} GstRowFunction;

extern const GstRowFunction gst_row_functions[];
