/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What an empty cell of a change does to the old value, in a file or a table. */
#pragma once

typedef enum {
  GST_ROW_BLANKS_KEEP,
  GST_ROW_BLANKS_CLEAR,
} GstRowBlanks;
