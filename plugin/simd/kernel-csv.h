/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the delimiters and line ends outside quotes. Part of simd/kernels.h. */
#pragma once

/* The state that carries over from one chunk to the next. */
typedef struct {
  guint64 inside;        /* all ones within quotes */
  guint64 may_open;      /* 1 if a quote in the first byte would open a quoted span */
  guint64 after_closing; /* 1 if the last byte closed one */
} QuoteState;

/* Returns the bytes within quotes, and those that wrongly follow a closing one. A doubled
 * quote closes a span and opens the next. A quote that would open one in the middle of a
 * cell (5" disk) is plain text: it is struck out, and the rest is worked out again. */
static inline guint64
find_quoted (QuoteState *state, guint64 quotes, guint64 separators, guint64 *bad)
{
  guint64 inside, closing, precedes_opening, stray = 0;

  do {
    quotes ^= stray & -stray;
    inside = prefix_xor (quotes) ^ state->inside;
    closing = quotes & ~inside;
    precedes_opening = (separators & ~inside) | closing;
    stray = quotes & inside & ~(precedes_opening << 1 | state->may_open);
  } while (G_UNLIKELY (stray != 0));

  *bad = (closing << 1 | state->after_closing) & ~(separators | quotes);
  *state = (QuoteState){ -(inside >> 63), precedes_opening >> 63, closing >> 63 };
  return inside;
}

/* Those of the @quotes in the chunk at @at that are not plain text or escaped. */
static inline guint64
find_active_quotes (const GstRowCsvScan *scan, gsize at, guint64 quotes)
{
  if (scan->quoting == GST_ROW_QUOTING_NONE)
    return 0;
  for (guint64 rest = quotes; rest != 0; rest &= rest - 1)
    for (gsize i = at + __builtin_ctzll (rest); i > 0 && scan->text[i - 1] == '\\'; i--)
      quotes ^= rest & -rest;
  return quotes;
}

/* CRLF, and the CR CR LF that converting line ends twice leaves. */
static inline guint64
find_crs_before_lf (const char *bytes, guint64 crs)
{
  Chunk next = load (bytes + 1);

  return crs &
      (equal_to (next, '\n') |
          (equal_to (next, '\r') & equal_to (load (bytes + 2), '\n')));
}

/* Writes two entries at a time even if fewer are left, since a loop over single entries
 * is often mispredicted. */
static inline void
write_line_ends (guint32 *out, guint32 first_bound, guint64 separators, guint64 ends)
{
  do {
    for (guint i = 0; i < 2; i++) {
      *out++ = first_bound + __builtin_popcountll (separators & (ends - 1) & ~ends);
      ends &= ends - 1;
    }
  } while (ends != 0);
}

typedef struct {
  gsize at, n_bounds, n_lines;
} ScanPosition;

static inline void
write_separators (
    const GstRowCsvScan *scan, ScanPosition *position, guint64 separators, guint64 ends)
{
  write_positions (scan->bounds + position->n_bounds, position->at + 1, separators);
  write_line_ends (
      scan->line_ends + position->n_lines, position->n_bounds, separators, ends);
  position->n_bounds += __builtin_popcountll (separators);
  position->n_lines += __builtin_popcountll (ends);
  position->at += GST_ROW_SIMD_CHUNK;
}

/* Many files have neither quotes nor CRs, and need half the work. Stops before a chunk
 * with either, and returns whether a cell starts there. */
static inline gboolean
scan_plain_start (const GstRowCsvScan *scan, ScanPosition *position)
{
  guint64 separators = G_MAXUINT64;

  while (position->at + GST_ROW_SIMD_CHUNK <= scan->size &&
      position->n_bounds < scan->max_bounds) {
    Chunk chunk = load (scan->text + position->at);
    guint64 ends = equal_to (chunk, '\n');

    if ((equal_to (chunk, '"') | equal_to (chunk, '\r')) != 0)
      break;
    separators = equal_to (chunk, scan->delimiter) | ends;
    write_separators (scan, position, separators, ends);
  }
  return separators >> 63;
}

static void
scan_csv (GstRowCsvScan *scan)
{
  const GstRowCsvScan in = *scan;
  ScanPosition position = { .n_bounds = 1 };
  QuoteState state = { .may_open = scan_plain_start (&in, &position) };
  guint64 bad = 0, bare_crs = 0, quoted_ends = 0;

  scan->bad_quote = -1;
  in.bounds[0] = 0;

  while (position.at < in.size && position.n_bounds < in.max_bounds && bad == 0) {
    Chunk chunk = load (in.text + position.at);
    guint64 ends = equal_to (chunk, '\n'), crs = equal_to (chunk, '\r');
    guint64 quotes = equal_to (chunk, '"');
    guint64 live = live_bits (in.size - position.at), separators, inside;

    if (crs != 0)
      ends |= in.cr_ends_line ? crs : find_crs_before_lf (in.text + position.at, crs);
    separators = equal_to (chunk, in.delimiter) | ends;
    if (G_UNLIKELY (in.quoting != GST_ROW_QUOTING_DOUBLED))
      quotes = find_active_quotes (&in, position.at, quotes & live);
    inside = find_quoted (&state, quotes, separators, &bad);

    bad &= live;
    if (G_UNLIKELY (bad != 0)) {
      scan->bad_quote = position.at + __builtin_ctzll (bad);
      live = live_bits (__builtin_ctzll (bad));
    }
    quoted_ends |= ends & inside;
    live &= ~inside;
    bare_crs |= crs & ~ends & live;
    write_separators (&in, &position, separators & live, ends & live);
  }

  scan->n_bounds = position.n_bounds;
  scan->n_lines = position.n_lines;
  scan->has_bare_cr = bare_crs != 0;
  scan->has_quoted_line_end = quoted_ends != 0;
}
