/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/csv/csv-splice.h"

#define MAX_UNROLLED_RUNS 3
#define PREFETCHED_ROWS 16

/* Copies in 64-byte moves. The last move of a long run ends exactly at the run's end,
 * since reading past it could cost a cache miss. */
G_ALWAYS_INLINE static inline void
copy_run (char *to, const char *from, gsize size)
{
  memcpy (to, from, GST_ROW_SIMD_CHUNK);
  if (size <= GST_ROW_SIMD_CHUNK)
    return;
  for (gsize at = GST_ROW_SIMD_CHUNK; at + GST_ROW_SIMD_CHUNK < size;
       at += GST_ROW_SIMD_CHUNK)
    memcpy (to + at, from + at, GST_ROW_SIMD_CHUNK);
  memcpy (to + size - GST_ROW_SIMD_CHUNK, from + size - GST_ROW_SIMD_CHUNK,
      GST_ROW_SIMD_CHUNK);
}

typedef char Vector __attribute__ ((vector_size (16)));

/* Copies a cell, and tells whether it can do without quotes. */
G_ALWAYS_INLINE static inline gboolean
copy_cell (char *to, GstRowCell cell, char delimiter)
{
  static const Vector places = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 };
  Vector found = { 0 }, bytes;
  guint64 halves[2];
  gsize at = 0;

  do {
    memcpy (&bytes, cell.bytes + at, sizeof bytes);
    memcpy (to + at, &bytes, sizeof bytes);
    found |= (Vector) (((bytes == delimiter) | (bytes == '"') | (bytes == '\n') |
                           (bytes == '\r')) &
        (places < (char) MIN (cell.size - at, sizeof bytes)));
  } while ((at += sizeof bytes) < cell.size);
  memcpy (halves, &found, sizeof halves);
  return (halves[0] | halves[1]) == 0;
}

/* For a run that lies in spans. Returns its end, or NULL if it does not fit, or a cell
 * has a spelling before @least, or needs escapes or quotes. */
G_ALWAYS_INLINE static inline char *
splice_cells (const GstRowRun *run, const GstRowRecord *record, GstRowSpelling least,
    char delimiter, char *out, const char *limit)
{
  const guint32 *span = record->bounds + 2 * (gsize) run->start.cell;
  const char *bytes = record->bytes;

  if (record->shape.form == GST_ROW_FORM_DELIMITED ||
      record->shape.n_cells < run->start.cell + run->n_columns)
    return NULL;
  for (const guint32 *end = span + 2 * (gsize) run->n_columns; span < end; span += 2) {
    const GstRowCell cell = gst_row_span_get (bytes, span);

    if (G_UNLIKELY (cell.spelling < least || gst_row_cell_is_escaped (cell) ||
            cell.size >= (gsize) (limit - out) || !copy_cell (out, cell, delimiter)))
      return NULL;
    out += cell.size;
    *out++ = delimiter;
  }
  return out;
}

/* Returns the end of the row, or NULL if the row cannot be copied or does not fit. */
G_ALWAYS_INLINE static inline char *
splice_row (const GstRowRun *runs, guint n_runs, const GstRowRecord *parts,
    GstRowSpelling least, char delimiter, char *out, const char *limit)
{
#pragma GCC unroll 4
  for (guint i = 0; i < n_runs; i++) {
    const GstRowRecord *line = &parts[runs[i].start.part];
    guint end = runs[i].start.cell + runs[i].n_columns;
    gsize from, size;

    if (G_LIKELY (gst_row_record_is_line (line, delimiter, end))) {
      from = line->bounds[runs[i].start.cell];
      size = line->bounds[end] - from;
      if (G_UNLIKELY (size > (gsize) (limit - out)))
        return NULL;
      copy_run (out, line->bytes + from, size);
      out += size;
    } else if ((out = splice_cells (&runs[i], line, least, delimiter, out, limit)) ==
        NULL) {
      return NULL;
    }
    out[-1] = i + 1 < n_runs ? delimiter : '\n';
  }
  return out;
}

G_ALWAYS_INLINE static inline guint
splice_rows (const GstRowView *view, guint n_runs, const GstRowRecord *parts,
    guint n_rows, GstRowSpelling least, char delimiter, GstRowBlock *block)
{
  /* Local copies: the compiler would reload the view's fields after every byte store. */
  const guint n_parts = view->n_parts, n_columns = view->schema->n_columns;
  GstRowRun few[MAX_UNROLLED_RUNS];
  const GstRowRun *runs = n_runs <= MAX_UNROLLED_RUNS
      ? memcpy (few, view->runs, n_runs * sizeof *few)
      : view->runs;
  char *out = block->data + block->size, *limit = block->data + block->capacity;
  guint row = 0;

  for (; row < n_rows; row++, parts += n_parts) {
    char *end;

    for (guint i = 0;
         i < MIN (n_runs, MAX_UNROLLED_RUNS) && row + PREFETCHED_ROWS < n_rows; i++)
      gst_row_record_prefetch (&parts[PREFETCHED_ROWS * n_parts + runs[i].start.part]);
    gst_row_prefetch_for_writing (out);
    gst_row_prefetch_for_writing (out + 64);
    end = splice_row (runs, n_runs, parts, least, delimiter, out, limit);
    if (G_UNLIKELY (end == NULL || end - out == n_columns))
      break;
    out = end;
  }
  block->size = out - block->data;
  return row;
}

G_ALWAYS_INLINE static inline guint
splice_view (const GstRowView *view, const GstRowRecord *parts, guint n_rows,
    GstRowSpelling least, char delimiter, GstRowBlock *out)
{
  switch (view->n_runs) {
    case 1:
      return splice_rows (view, 1, parts, n_rows, least, delimiter, out);
    case 2:
      return splice_rows (view, 2, parts, n_rows, least, delimiter, out);
    case 3:
      return splice_rows (view, 3, parts, n_rows, least, delimiter, out);
    default:
      return splice_rows (view, view->n_runs, parts, n_rows, least, delimiter, out);
  }
}

#ifdef __x86_64__
__attribute__ ((target ("avx512f"))) static guint
splice_view_avx512 (const GstRowView *view, const GstRowRecord *parts, guint n_rows,
    GstRowSpelling least, char delimiter, GstRowBlock *out)
{
  return splice_view (view, parts, n_rows, least, delimiter, out);
}
#endif

guint
gst_row_csv_splice (const GstRowSimd *simd, const GstRowView *view,
    const GstRowRecord *parts, guint n_rows, char delimiter, gboolean has_null_text,
    GstRowBlock *out)
{
  const GstRowSpelling least =
      has_null_text ? GST_ROW_SPELLING_JSON : GST_ROW_SPELLING_NULL;

#ifdef __x86_64__
  if (simd->has_avx512)
    return splice_view_avx512 (view, parts, n_rows, least, delimiter, out);
#endif
  return splice_view (view, parts, n_rows, least, delimiter, out);
}
