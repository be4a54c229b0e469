/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Text that is to be parsed, and the interface of a text format's parser. */
#pragma once

#include "base/error.h"
#include "base/findings.h"
#include "row/batch.h"
#include "simd/simd.h"

/* For a last LF, and for looking past a line's end. */
#define GST_ROW_TEXT_SPARE_BYTES 4

/* Input that has not been parsed yet. It is valid UTF-8 and starts a row. */
typedef struct {
  GstRowBlock *block; /* holds the bytes, and the spare ones */
  const char *bytes;
  gsize size;
  gboolean is_last;        /* the input ends here, in an LF that was added if need be */
  gboolean lacks_line_end; /* with is_last: the input itself had none there */
  gboolean is_full;        /* no more will be added before some is used */
  gboolean is_preview;     /* the start of the first block, whose rest is at hand */
  gboolean never_waits;    /* reading more waits for nothing but a disk */
  guint64 line;            /* the line that the bytes start on */
  char *name;              /* the input's, a GRefString */
  const GstRowSimd *simd;
  GstRowFindings findings;

  char line_end; /* what is counted as a line's end: LF, unless the parser changes it */
  gsize used;    /* set by the parser: the bytes that it is done with */

  /*< private >*/
  gsize window; /* after a bad row, how much the parser is shown at first; or 0 */
} GstRowText;

#define GST_ROW_ONE_LINE (-1)

/* The first member of a format's parser. */
typedef struct _GstRowParser GstRowParser;
struct _GstRowParser {
  /* Makes a flat batch of some or all of the whole rows that @text starts with. If it
   * uses no bytes and returns NULL, it is called again with more text, or, with is_last,
   * the stream ends. A bad row is an error only when it is the first of @text, so that
   * the good rows before it go out. */
  GstRowBatch *(*parse) (GstRowParser *self, GstRowText *text, GError **error);
  void (*free) (GstRowParser *self);
  const char *long_row_hint; /* a sentence on what else may make a row too long */
  gboolean reads_no_file;    /* a server's data: look for no byte order mark or magic */
  /* It takes a header from a preview only if the whole block would give the same. */
  gboolean takes_preview;

  /* Optional, for parsing pieces of the input side by side. A parser for rows further on
   * that knows what this one knows now, and fails on any row that would teach it more.
   * NULL if there can be none. Any thread may copy a copy. */
  GstRowParser *(*copy) (const GstRowParser *self);
  /* With copy(): whether a row seems to end with this line, which lacks its LF. A wrong
   * guess only costs time. */
  gboolean (*ends_row) (const GstRowParser *self, const char *line, gsize size);

  /* Optional, for skipping bad rows: whether the parser is where it could go on after
   * one. */
  gboolean (*can_skip) (const GstRowParser *self);
  /* With can_skip(): the size of the bad row that @text starts with, 0 if that takes more
   * text, or GST_ROW_ONE_LINE. Here the text need not be UTF-8. */
  gssize (*measure_bad_row) (const GstRowParser *self, const GstRowText *text);
};

/* Calls the parser's parse(). A parser scans all that it is shown, so while bad rows come
 * often it is shown little. Unless @words_error, an error is only good for counting. */
GstRowBatch *gst_row_text_parse (
    GstRowText *text, GstRowParser *parser, gboolean words_error, GError **error);

/* Likewise for measure_bad_row(). */
gssize gst_row_text_measure_bad_row (const GstRowText *text, const GstRowParser *parser);

/* Moves the start past a bad row, or a part of one. */
void gst_row_text_drop_bad (GstRowText *text, gsize size);

/* A batch for records that point into @text, which also gives their line numbers. */
GstRowBatch *gst_row_text_new_batch (
    const GstRowText *text, GstRowSchema *schema, guint capacity);

/* Counts the empty row at @offset, which follows the rows that @batch has so far.
 * @is_wanted says that the user has asked to skip it. */
void gst_row_text_skip_row (
    const GstRowText *text, gsize offset, gboolean is_wanted, GstRowBatch *batch);

/* Moves the start past the bytes that are used. */
void gst_row_text_drop_used (GstRowText *text);

/* The line of the byte at @offset. */
guint64 gst_row_text_line_at (const GstRowText *text, gsize offset);

GstRowPlace gst_row_text_place_at (const GstRowText *text, gsize offset);

/* Puts the place of the byte at @offset before an error. Returns FALSE. */
gboolean gst_row_text_locate (const GstRowText *text, gsize offset, GError **error);

/* Sets an error that starts with the place of the byte at @offset. Returns FALSE. */
G_GNUC_PRINTF (5, 6)
gboolean gst_row_text_fail (const GstRowText *text, gsize offset, GError **error,
    GstRowError code, const char *format, ...);
