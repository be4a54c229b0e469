/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes JSON Lines. Each member gets a comma before it, and a row's first comma is then
 * overwritten with the opening brace. */
#include "formats/jsonl/jsonl.h"

#define EACH_BYTE G_GUINT64_CONSTANT (0x0101010101010101)

typedef struct {
  GstRowFormatter parent;
  GstRowView *view;
  GstRowBlock *labels; /* ,"name": for each column */
  gsize *label_starts; /* with one more for the end */
  GstRowBlock *scratch;
  GArray *fallbacks; /* the columns that have a second source, in order, then
                        GST_ROW_NO_COLUMN */
} Formatter;

/* Text */

/* The bytes before the first that needs an escape. @text lies in a block. */
static inline gsize
measure_clean (const char *text, gsize size)
{
  for (gsize at = 0; at < size; at += sizeof (guint64)) {
    guint64 word, found;

    memcpy (&word, text + at, sizeof word);
    word = GUINT64_FROM_LE (word);
    found = ((word - EACH_BYTE * ' ') | ((word ^ EACH_BYTE * '"') - EACH_BYTE) |
                ((word ^ EACH_BYTE * '\\') - EACH_BYTE)) &
        ~word & EACH_BYTE * 0x80;
    if (found != 0)
      return MIN (size, at + __builtin_ctzll (found) / 8);
  }
  return size;
}

static void
append_escape (guchar byte, GstRowBlock **out)
{
  static const char letters[] = { ['\b'] = 'b',
    ['\f'] = 'f',
    ['\n'] = 'n',
    ['\r'] = 'r',
    ['\t'] = 't',
    ['"'] = '"',
    ['\\'] = '\\' };
  static const char digits[] = "0123456789abcdef";

  if (letters[byte] != 0)
    gst_row_block_append (out, (char[]){ '\\', letters[byte] }, 2);
  else
    gst_row_block_append (
        out, (char[]){ '\\', 'u', '0', '0', digits[byte >> 4], digits[byte & 0xf] }, 6);
}

G_NO_INLINE void
gst_row_json_append_string (GstRowCell text, GstRowBlock **out)
{
  gst_row_block_append_byte (out, '"');
  for (gsize at = 0; at < text.size; at++) {
    gsize n_clean = measure_clean (text.bytes + at, text.size - at);

    gst_row_block_append (out, text.bytes + at, n_clean);
    at += n_clean;
    if (at < text.size)
      append_escape (text.bytes[at], out);
  }
  gst_row_block_append_byte (out, '"');
}

/* Raw JSON */

static inline gboolean
has_line_break (GstRowCell json)
{
  /* What starts and ends with a digit is a number. */
  if (json.size == 0 ||
      (g_ascii_isdigit (json.bytes[0]) && g_ascii_isdigit (json.bytes[json.size - 1])))
    return FALSE;
  return memchr (json.bytes, '\n', json.size) || memchr (json.bytes, '\r', json.size);
}

static G_NO_INLINE void
append_without_space (GstRowCell json, GstRowBlock **out)
{
  char *at = gst_row_block_reserve (out, json.size);
  gboolean is_in_string = FALSE, is_escaped = FALSE;

  for (guint32 i = 0; i < json.size; i++) {
    char byte = json.bytes[i];

    if (is_in_string || !g_ascii_isspace (byte))
      *at++ = byte;
    is_in_string ^= byte == '"' && !is_escaped;
    is_escaped = byte == '\\' && !is_escaped;
  }
  (*out)->size = at - (*out)->data;
}

/* Rows */

/* Writes the column's label, and returns where @room more bytes can go. */
static inline char *
write_label (const Formatter *self, guint column, gsize room, GstRowBlock **out)
{
  gsize start = self->label_starts[column], size = self->label_starts[column + 1] - start;

  return gst_row_copy_padded (
      gst_row_block_reserve (out, size + room), self->labels->data + start, size);
}

/* Whether the cell's bytes can be copied into the output unchanged. */
static inline gboolean
is_ready (GstRowCell cell)
{
  switch (cell.spelling) {
    case GST_ROW_SPELLING_JSON:
      return !has_line_break (cell);
    case GST_ROW_SPELLING_TEXT:
      return measure_clean (cell.bytes, cell.size) == cell.size;
    default:
      return cell.spelling != GST_ROW_SPELLING_CSV_ESCAPED;
  }
}

static inline gboolean
has_quotes (GstRowCell cell)
{
  return cell.spelling > GST_ROW_SPELLING_JSON;
}

static inline void
write_member (Formatter *self, guint column, GstRowCell cell, GstRowBlock **out)
{
  char *at = write_label (self, column, cell.size + strlen ("null"), out);

  if (cell.spelling == GST_ROW_SPELLING_NULL) {
    at = mempcpy (at, "null", 4);
  } else if (G_LIKELY (is_ready (cell))) {
    *at = '"';
    at = gst_row_copy_padded (at + has_quotes (cell), cell.bytes, cell.size);
    *at = '"';
    at += has_quotes (cell);
  } else {
    (*out)->size = at - (*out)->data;
    if (has_quotes (cell))
      gst_row_json_append_string (gst_row_cell_plain (cell, &self->scratch), out);
    else
      append_without_space (cell, out);
    return;
  }
  (*out)->size = at - (*out)->data;
}

static G_NO_INLINE void
write_run_by_cells (
    Formatter *self, const GstRowRun *run, const GstRowRecord *parts, GstRowBlock **out)
{
  for (guint i = run->column; i < run->column + run->n_columns; i++) {
    GstRowCell cell = gst_row_view_cell (self->view, parts, i);

    if (cell.spelling != GST_ROW_SPELLING_ABSENT)
      write_member (self, i, cell, out);
  }
}

/* Visits only the columns that can have a value: the cells that the record has, and those
 * with a second source. */
static G_NO_INLINE void
write_sparse_run (
    Formatter *self, const GstRowRun *run, const GstRowRecord *parts, GstRowBlock **out)
{
  const GstRowRecord *object = &parts[run->start.part];
  const GstRowSparseCell *cell = (const GstRowSparseCell *) object->bounds;
  const GstRowSparseCell *last = cell + gst_row_shape_count_sparse_cells (object->shape);
  const guint *fallback = (const guint *) self->fallbacks->data;

  for (guint column = run->column;; column++) {
    while (cell < last && cell->column + run->column < column + run->start.cell)
      cell++;
    while (*fallback < column)
      fallback++;
    column = MIN (*fallback,
        cell < last ? cell->column + run->column - run->start.cell : GST_ROW_NO_COLUMN);
    if (column >= run->column + run->n_columns)
      return;
    write_run_by_cells (
        self, &(GstRowRun){ .column = column, .n_columns = 1 }, parts, out);
  }
}

/* Copies a run from its input object: from the first value to the end of the last, with
 * the names between them. */
static inline void
copy_run (const Formatter *self, const GstRowRun *run, const GstRowRecord *object,
    GstRowBlock **out)
{
  GstRowCell first = gst_row_record_cell (object, run->start.cell);
  GstRowCell last = gst_row_record_cell (object, run->start.cell + run->n_columns - 1);
  const char *start = first.bytes - has_quotes (first);
  const char *end = last.bytes + last.size + has_quotes (last) +
      (last.spelling == GST_ROW_SPELLING_NULL ? strlen ("null") : 0);
  char *at = write_label (self, run->column, end - start, out);

  at = gst_row_copy_padded (at, start, end - start);
  (*out)->size = at - (*out)->data;
}

static inline gboolean
can_copy_run (const GstRowRun *run, const GstRowRecord *parts)
{
  return run->start.part != GST_ROW_NO_PART &&
      parts[run->start.part].shape.form == GST_ROW_FORM_MEMBERS &&
      parts[run->start.part].shape.n_cells >= run->start.cell + run->n_columns;
}

static guint
write_rows (GstRowFormatter *formatter, const GstRowRecord *parts, guint n_rows,
    GstRowBlock **out)
{
  Formatter *self = (Formatter *) formatter;
  const GstRowView view = *self->view;
  guint row = 0;

  for (; row < n_rows && (row == 0 || (*out)->size < GST_ROW_OUTPUT_SIZE); row++) {
    gsize start = (*out)->size;

    for (guint i = 0; i < view.n_runs; i++) {
      const GstRowRun *run = &view.runs[i];

      if (can_copy_run (run, parts))
        copy_run (self, run, &parts[run->start.part], out);
      else if (run->start.part != GST_ROW_NO_PART &&
          parts[run->start.part].shape.form == GST_ROW_FORM_SPARSE)
        write_sparse_run (self, run, parts, out);
      else
        write_run_by_cells (self, run, parts, out);
    }
    if (G_UNLIKELY ((*out)->size == start))
      gst_row_block_append_byte (out, ',');
    (*out)->data[start] = '{';
    gst_row_block_append (out, "}\n", 2);
    parts += view.n_parts;
  }
  return row;
}

static gboolean
set_view (GstRowFormatter *formatter, GstRowView *view, GstRowBlock **out, GError **error)
{
  Formatter *self = (Formatter *) formatter;
  const GstRowSchema *schema = view->schema;

  gst_row_view_replace (&self->view, view);
  self->label_starts = g_renew (gsize, self->label_starts, schema->n_columns + 1);
  self->label_starts[0] = self->labels->size = 0;
  g_array_set_size (self->fallbacks, 0);

  for (guint i = 0; i < schema->n_columns; i++) {
    gsize size = strlen (schema->columns[i].name);
    const char *name = memcpy (
        gst_row_block_reserve (&self->scratch, size), schema->columns[i].name, size);

    gst_row_block_append_byte (&self->labels, ',');
    gst_row_json_append_string (
        (GstRowCell){ name, size, GST_ROW_SPELLING_TEXT }, &self->labels);
    gst_row_block_append_byte (&self->labels, ':');
    self->label_starts[i + 1] = self->labels->size;
    if (view->picks[i].fallback.part != GST_ROW_NO_PART)
      g_array_append_val (self->fallbacks, i);
  }
  g_array_append_vals (self->fallbacks, &(guint){ GST_ROW_NO_COLUMN }, 1);
  return TRUE;
}

static void
formatter_free (GstRowFormatter *formatter)
{
  Formatter *self = (Formatter *) formatter;

  g_clear_pointer (&self->view, gst_row_view_unref);
  gst_row_owner_unref (self->labels);
  gst_row_owner_unref (self->scratch);
  g_array_unref (self->fallbacks);
  g_free (self->label_starts);
  g_free (self);
}

static GstRowFormatter *
formatter_copy (const GstRowFormatter *formatter)
{
  GstRowFormatter *copy = gst_row_jsonl_formatter_new ();

  set_view (copy, ((const Formatter *) formatter)->view, NULL, NULL);
  return copy;
}

GstRowFormatter *
gst_row_jsonl_formatter_new (void)
{
  Formatter *self = g_new0 (Formatter, 1);

  self->parent =
      (GstRowFormatter){ set_view, write_rows, formatter_free, formatter_copy };
  self->fallbacks = g_array_new (FALSE, FALSE, sizeof (guint));
  self->labels = gst_row_block_new (0);
  self->scratch = gst_row_block_new (0);
  return &self->parent;
}
