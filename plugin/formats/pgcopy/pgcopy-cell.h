/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Scanning and unescaping the cells of formats/pgcopy/pgcopy.h. */
#pragma once

#include "base/cell.h"

/* Nonzero if @word has a byte below @limit. The lowest set bit is in the first such
 * byte. */
static inline guint64
gst_row_pgcopy_find_below (guint64 word, guchar limit)
{
  const guint64 ones = G_MAXUINT64 / 0xff;

  return (word - ones * limit) & ~word & ones << 7;
}

/* The offset of the first delimiter, backslash or control byte up to CR among the eight
 * bytes at @bytes, or 8. */
static inline guint
gst_row_pgcopy_find_special (const char *bytes, char delimiter)
{
  const guint64 ones = G_MAXUINT64 / 0xff;
  guint64 word, found;

  memcpy (&word, bytes, sizeof word);
  word = GUINT64_FROM_LE (word);
  found = gst_row_pgcopy_find_below (word, '\r' + 1) |
      gst_row_pgcopy_find_below (word ^ ones * '\\', 1) |
      gst_row_pgcopy_find_below (word ^ ones * (guchar) delimiter, 1);
  return found != 0 ? __builtin_ctzll (found) / 8 : 8;
}

/* Removes the escapes in place and returns the new size, or -1 if they spell bytes that
 * are not UTF-8. Without @has_codes, \0 is the only escape made of digits. */
gssize gst_row_pgcopy_unescape (char *bytes, gsize size, gboolean has_codes);

gboolean gst_row_pgcopy_is_json_number (const char *bytes, gsize size);
