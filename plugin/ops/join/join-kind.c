/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/join-kind.h"

/* clang-format off */
#define NEITHER { FALSE, FALSE }
#define LEFT    { TRUE, FALSE }
#define RIGHT   { FALSE, TRUE }
#define BOTH    { TRUE, TRUE }

const GstRowJoinKind gst_row_join_kinds[] = {
  /* nick         no key pairs  matched  unmatched  columns */
  { "inner",      FALSE, TRUE,  NEITHER, NEITHER,   BOTH,  "The pairs" },
  { "left",       FALSE, TRUE,  NEITHER, LEFT,      BOTH,  "The pairs, and unmatched left rows" },
  { "right",      FALSE, TRUE,  NEITHER, RIGHT,     BOTH,  "The pairs, and unmatched right rows" },
  { "outer",      FALSE, TRUE,  NEITHER, BOTH,      BOTH,  "The pairs, and all unmatched rows" },
  { "cross",      TRUE,  TRUE,  NEITHER, NEITHER,   BOTH,  "Each row with each" },
  { "left-semi",  FALSE, FALSE, LEFT,    NEITHER,   LEFT,  "Left rows that have a partner" },
  { "right-semi", FALSE, FALSE, RIGHT,   NEITHER,   RIGHT, "Right rows that have a partner" },
  { "left-anti",  FALSE, FALSE, NEITHER, LEFT,      LEFT,  "Left rows that have none" },
  { "right-anti", FALSE, FALSE, NEITHER, RIGHT,     RIGHT, "Right rows that have none" },
  { "full",       FALSE, TRUE,  NEITHER, BOTH,      BOTH,  "SQL's word for outer" },
  { NULL },
};
/* clang-format on */
