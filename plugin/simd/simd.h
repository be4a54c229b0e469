/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Scanning bytes 64 at a time. Each variant runs the same algorithms, those of
 * simd/kernels.h, and gives the same results. All may read into a block's padding. */
#pragma once

#include <glib.h>

#define GST_ROW_SIMD_CHUNK 64

typedef enum {
  GST_ROW_QUOTING_DOUBLED,   /* within quotes, "" is a quote */
  GST_ROW_QUOTING_BACKSLASH, /* so is \", and \\ is a backslash */
  GST_ROW_QUOTING_NONE,      /* quotes are text */
} GstRowQuoting;

typedef struct {
  const char *text; /* starts a row; two more bytes than the padding may be read */
  gsize size;
  char delimiter;
  gboolean cr_ends_line; /* otherwise a CR belongs to the LF after it, or is text */
  gsize max_bounds;      /* the scan stops once it has found so many */

  /* Each has room for max_bounds + GST_ROW_SIMD_CHUNK + 1 entries. CRLF makes two lines,
   * the second of them empty. */
  guint32 *bounds;    /* 0, then the offset after each delimiter and line end */
  guint32 *line_ends; /* for each line, its last entry in bounds */

  GstRowQuoting quoting;

  gsize n_bounds;
  gsize n_lines;
  gssize bad_quote;     /* the offset of text right after a closing quote, or -1 */
  gboolean has_bare_cr; /* an unquoted cell contains a CR */
  gboolean has_quoted_line_end; /* may also be set by text past the last line */
} GstRowCsvScan;

#define GST_ROW_JSON_MARKS_SIZE(text_size) (((text_size) / GST_ROW_SIMD_CHUNK + 3) * 8)

typedef struct {
  const char *text;
  gsize size;

  /* Each has GST_ROW_JSON_MARKS_SIZE bytes, with a bit for each byte of the text, lowest
   * first. The bits past the text are set, so that a search ends there. */
  guint8 *string_stops; /* quotes, backslashes and control characters */
  guint8 *non_digits;
} GstRowJsonScan;

typedef struct {
  const char *name;
  gboolean has_avx512; /* so that other code may use its 64-byte moves */
  void (*scan_csv) (GstRowCsvScan *scan);
  void (*scan_json) (const GstRowJsonScan *scan);
  gboolean (*is_utf8) (const char *text, gsize size); /* NUL bytes are valid */
  gsize (*count_byte) (const char *text, gsize size, char byte);
} GstRowSimd;

/* The variants that this CPU runs, the best first, and then NULL. */
const GstRowSimd *const *gst_row_simd_list (void);

/* The best variant, or the one that GST_ROW_SIMD names. Fails if the CPU lacks that. */
const GstRowSimd *gst_row_simd_choose (GError **error);
