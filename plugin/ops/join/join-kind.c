/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/join-kind.h"

/* clang-format off */
#define NEITHER { FALSE, FALSE }
#define LEFT    { TRUE, FALSE }
#define RIGHT   { FALSE, TRUE }
#define BOTH    { TRUE, TRUE }

const GstRowJoinKind gst_row_join_kinds[] = {
  /* nick         pairs  matched  unmatched  columns */
  { "inner",      TRUE,  NEITHER, NEITHER,   BOTH },
  { "left",       TRUE,  NEITHER, LEFT,      BOTH },
  { "right",      TRUE,  NEITHER, RIGHT,     BOTH },
  { "outer",      TRUE,  NEITHER, BOTH,      BOTH },
  { "cross",      TRUE,  NEITHER, NEITHER,   BOTH, .has_no_key = TRUE },
  { "left-semi",  FALSE, LEFT,    NEITHER,   LEFT },
  { "right-semi", FALSE, RIGHT,   NEITHER,   RIGHT },
  { "left-anti",  FALSE, NEITHER, LEFT,      LEFT },
  { "right-anti", FALSE, NEITHER, RIGHT,     RIGHT },
  { NULL },
};
/* clang-format on */
