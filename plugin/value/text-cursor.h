/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading a cell from left to right. Each take function moves on only if it succeeds. */
#pragma once

#include "base/cell.h"

#define GST_ROW_MINUS_SIGN "\u2212"

typedef struct {
  const char *at;
  const char *end;
} GstRowCursor;

static inline GstRowCursor
gst_row_cursor_make (GstRowCell cell)
{
  return (GstRowCursor){ cell.bytes, cell.bytes + cell.size };
}

static inline gboolean
gst_row_cursor_is_done (const GstRowCursor *self)
{
  return self->at == self->end;
}

/* The byte @offset ahead, or 0 past the end. */
static inline char
gst_row_cursor_peek (const GstRowCursor *self, gsize offset)
{
  return offset < (gsize) (self->end - self->at) ? self->at[offset] : '\0';
}

/* @text is in lower case, and matches in either. */
static inline gboolean
gst_row_cursor_take (GstRowCursor *self, const char *text)
{
  gsize size = strlen (text);

  for (gsize i = 0; i < size; i++) {
    char byte = gst_row_cursor_peek (self, i);

    if ((byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte) != text[i])
      return FALSE;
  }
  self->at += size;
  return TRUE;
}

static inline gboolean
gst_row_cursor_take_minus (GstRowCursor *self)
{
  return gst_row_cursor_take (self, "-") ||
      gst_row_cursor_take (self, GST_ROW_MINUS_SIGN);
}

/* A plain, no-break, thin or narrow no-break space. */
static inline gboolean
gst_row_cursor_take_space (GstRowCursor *self)
{
  return gst_row_cursor_take (self, " ") || gst_row_cursor_take (self, "\u00a0") ||
      gst_row_cursor_take (self, "\u2009") || gst_row_cursor_take (self, "\u202f");
}

static inline void
gst_row_cursor_skip_spaces (GstRowCursor *self)
{
  while (gst_row_cursor_take_space (self))
    continue;
}

static inline gboolean
gst_row_is_digit (char byte)
{
  return byte >= '0' && byte <= '9';
}

/* How many digits come next. */
static inline gsize
gst_row_cursor_count_digits (const GstRowCursor *self)
{
  gsize count = 0;

  while (gst_row_is_digit (gst_row_cursor_peek (self, count)))
    count++;
  return count;
}

/* The value of the next @count bytes, which are at most 18 digits. */
static inline gint64
gst_row_cursor_read_digits (GstRowCursor *self, gsize count)
{
  gint64 value = 0;

  for (; count > 0; count--)
    value = 10 * value + (*self->at++ - '0');
  return value;
}

#define GST_ROW_ISO_DATE_SIZE 10

/* Whether the ten bytes of @text are like 0000-00-00, with any digits. */
static inline gboolean
gst_row_text_starts_like_iso_date (const char *text)
{
  /* Added to a byte's difference from its model, each sets the top bit on a misfit. */
  static const char model[] = "0000-00-", slack[] = "\x76\x76\x76\x76\x7f\x76\x76\x7f";
  guint64 word, other;

  memcpy (&word, text, sizeof word);
  memcpy (&other, model, sizeof other);
  word ^= other;
  memcpy (&other, slack, sizeof other);
  return (((word + other) | word) & G_GUINT64_CONSTANT (0x8080808080808080)) == 0 &&
      gst_row_is_digit (text[8]) && gst_row_is_digit (text[9]);
}
