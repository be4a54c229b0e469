/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A node of an expression that is bound and compiled. */
#pragma once

#include "expr/date-functions.h"
#include "expr/regex.h"
#include "expr/value-set.h"
#include "row/view.h"

#define GST_ROW_NO_CONVENTION G_MAXUINT

/* Members without a comment are those of its GstRowNode. */
typedef struct _GstRowInstruction GstRowInstruction;
struct _GstRowInstruction {
  GstRowNodeKind kind;
  GstRowNodeType type, own_type;
  gboolean is_typed;
  gboolean blank_is_missing; /* it is read as a text, and an empty one stands for null */
  guint sides;
  guint height;
  const GstRowInstruction *operand, *next;

  gboolean is_constant;
  GstRowValue constant;
  const GstRowValueSet *set; /* of an "in" whose items are all constant */
  GstRowRegex *regex;
  const GstRowTimeUnit *time_unit; /* of a date_trunc() */

  /* How its cells or texts are written. A literal has no convention. */
  GstRowNotation notation;
  guint convention;
  GstRowColumn source; /* what informs the convention */

  /* Columns only. */
  guint side, column;
  GstRowSource cell; /* the part counts from the side's record */
  GstRowSource twin; /* for a row that lacks the cell; likewise, from that of twin_side */
  guint twin_side;
  const GstRowNotation *twin_notation;
  guint twin_convention;
  GstRowField *field, *twin_field; /* the program holds them */
  const char *name;                /* for errors; the expression owns it */
};
