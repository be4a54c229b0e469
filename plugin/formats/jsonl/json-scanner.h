/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checks JSON values and finds their ends.
 *
 * Functions take the offset where something starts and return the offset after it, or 0
 * if it is bad or cut off. They may run a few bytes past the text, into a block's
 * padding: a fault there only means that the text is cut off, and whoever accepts a whole
 * row checks that it ends within the text. */
#pragma once

#include "formats/decoder.h"

/* The deepest nesting of arrays and objects, counting the row's own object. */
#define GST_ROW_JSON_MAX_DEPTH 512

#define GST_ROW_JSON_BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct {
  GstRowJsonScan scan;
  gboolean has_space; /* set whenever white space is skipped */
  GError *fault;      /* without the place; NULL if the text was only cut off */
  gsize fault_at;

  /*< private >*/
  GstRowBlock *marks;
} GstRowJsonScanner;

/* Scans the first @size bytes of @text. */
void gst_row_json_scanner_init (
    GstRowJsonScanner *self, const GstRowText *text, gsize size);
void gst_row_json_scanner_clear (GstRowJsonScanner *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstRowJsonScanner, gst_row_json_scanner_clear)

/* These note a fault, unless @at is past the text, and return 0. */
G_GNUC_PRINTF (4, 5)
gsize gst_row_json_fail (
    GstRowJsonScanner *self, gsize at, GstRowError code, const char *format, ...);
gsize gst_row_json_fail_expecting (GstRowJsonScanner *self, gsize at, const char *wanted);
gsize gst_row_json_fail_on_depth (GstRowJsonScanner *self, gsize at);

/* A member's name and colon, and the white space around them. */
gsize gst_row_json_scan_name (GstRowJsonScanner *self, gsize at, GstRowCell *name);

/* A backslash within a string, and what it escapes. A control character is a fault. */
gsize gst_row_json_scan_escape (GstRowJsonScanner *self, gsize at);

/* The rarer parts of gst_row_json_scan_value(). */
gsize gst_row_json_scan_escapes (GstRowJsonScanner *self, gsize at);
gsize gst_row_json_scan_exponent (GstRowJsonScanner *self, gsize at);
gsize gst_row_json_scan_other (GstRowJsonScanner *self, gsize at, guint depth);

static inline gsize
gst_row_json_skip_space (GstRowJsonScanner *self, gsize at)
{
  for (; at < self->scan.size; at++) {
    char byte = self->scan.text[at];

    if (byte != '\n' && byte != ' ' && byte != '\r' && byte != '\t')
      break;
    self->has_space = TRUE;
  }
  return at;
}

/* The first byte from @at on whose bit is set. */
static inline gsize
gst_row_json_find_mark (const guint8 *marks, gsize at)
{
  for (;; at = (at / 8 + sizeof (guint64)) * 8) {
    guint64 bits;

    memcpy (&bits, marks + at / 8, sizeof bits);
    bits = GUINT64_FROM_LE (bits) >> at % 8;
    if (G_LIKELY (bits != 0))
      return at + __builtin_ctzll (bits);
  }
}

static inline gsize
gst_row_json_scan_digits (GstRowJsonScanner *self, gsize at)
{
  gsize end = gst_row_json_find_mark (self->scan.non_digits, at);

  return G_LIKELY (end > at) ? end : gst_row_json_fail_expecting (self, at, "a digit");
}

static inline gsize
gst_row_json_scan_unsigned (GstRowJsonScanner *self, gsize at)
{
  const char *text = self->scan.text;
  gsize end = gst_row_json_scan_digits (self, at);

  if (G_UNLIKELY ((text[at] == '0') & (end > at + 1)))
    return gst_row_json_fail (self, at, GST_ROW_ERROR_FORMAT,
        "a number starts with a zero, which JSON does not allow.\n"
        "Put quotes around it to keep it as it is.");
  if (end != 0 && text[end] == '.')
    end = gst_row_json_scan_digits (self, end + 1);
  if (G_UNLIKELY ((text[end] | 0x20) == 'e') && end != 0)
    end = gst_row_json_scan_exponent (self, end);
  return end;
}

/* Any value that lies within @depth arrays and objects. The span of null is empty, and
 * starts where the word does. */
G_ALWAYS_INLINE static inline gsize
gst_row_json_scan_value (GstRowJsonScanner *self, gsize at, guint depth, GstRowCell *cell)
{
  const char *text = self->scan.text;
  gsize end;

  if (text[at] == '"') {
    GstRowSpelling spelling = GST_ROW_SPELLING_JSON_STRING;

    end = gst_row_json_find_mark (self->scan.string_stops, at + 1) + 1;
    if (G_UNLIKELY (text[end - 1] != '"')) {
      spelling = GST_ROW_SPELLING_JSON_ESCAPED;
      end = gst_row_json_scan_escapes (self, end - 1);
    }
    *cell = (GstRowCell){ text + at + 1, end - at - 2, spelling };
  } else if (text[at] >= '0' && text[at] <= '9') {
    end = gst_row_json_scan_unsigned (self, at);
    *cell = (GstRowCell){ text + at, end - at, GST_ROW_SPELLING_JSON };
  } else if (memcmp (text + at, "null", 4) == 0) {
    end = at + 4;
    *cell = (GstRowCell){ text + at, 0, GST_ROW_SPELLING_NULL };
  } else {
    end = gst_row_json_scan_other (self, at, depth);
    *cell = (GstRowCell){ text + at, end - at, GST_ROW_SPELLING_JSON };
  }
  return end;
}
