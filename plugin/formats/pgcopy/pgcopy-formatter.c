/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/format.h"
#include "formats/output-header.h"
#include "formats/pgcopy/pgcopy-cell.h"
#include "formats/pgcopy/pgcopy.h"

typedef struct {
  GstRowFormatter parent;
  GstRowOutputHeader header;
  gboolean needs_header;
  char delimiter;
  char *null_text;
  gsize null_size;
  char escapes[256]; /* what follows the backslash, or 0 for a byte that needs none */
  GstRowBlock *scratch;
  gboolean has_begun;
} Formatter;

#define MAX_CODE_SIZE sizeof "\\xf0\\x90\\x80\\x80"

/* Whether @cell would be read as null, or at the start as a byte order mark or another
 * format. A null text such as \N is safe, since the backslash is escaped anyway. */
static inline gboolean
could_mislead (const Formatter *self, GstRowCell cell)
{
  return (cell.size == self->null_size && cell.size > 0 && *self->null_text != '\\' &&
             memcmp (cell.bytes, self->null_text, cell.size) == 0) ||
      (G_UNLIKELY (!self->has_begun) &&
          gst_row_format_is_misleading_start (cell.bytes, cell.size));
}

/* Writes the cell and a delimiter. */
static inline void
write_cell (Formatter *self, GstRowCell cell, GstRowBlock **out)
{
  const char *from, *end;
  char *to;

  if (gst_row_cell_is_null (cell)) {
    gst_row_block_append (out, self->null_text, self->null_size);
    gst_row_block_append_byte (out, self->delimiter);
    self->has_begun = TRUE;
    return;
  }

  cell = gst_row_cell_plain (cell, &self->scratch);
  from = cell.bytes;
  end = from + cell.size;
  to = gst_row_block_reserve (out, 2 * (gsize) cell.size + MAX_CODE_SIZE);

  /* The first character becomes its code: all its bytes, so that the text stays UTF-8,
   * and in hexadecimal, since ClickHouse reads no octal. */
  if (could_mislead (self, cell))
    for (const char *next = MIN (g_utf8_next_char (from), end); from < next; from++)
      to += g_snprintf (to, sizeof "\\x00", "\\x%02x", (guchar) *from);
  self->has_begun = TRUE;

  while (from < end) {
    guint plain = gst_row_pgcopy_find_special (from, self->delimiter);

    plain = MIN (plain, end - from);
    memcpy (to, from, 8);
    to += plain;
    from += plain;
    if (plain < 8 && from < end) {
      char byte = *from++, escape = self->escapes[(guchar) byte];

      if (escape != 0)
        *to++ = '\\';
      *to++ = escape != 0 ? escape : byte;
    }
  }
  *to++ = self->delimiter;
  (*out)->size = to - (*out)->data;
}

static void
write_names (Formatter *self, const GstRowSchema *schema, GstRowBlock **out)
{
  for (guint i = 0; i < schema->n_columns; i++) {
    gsize size = strlen (schema->columns[i].name);
    /* write_cell() reads into a block's padding, so copy the name to one. */
    char *name = gst_row_block_reserve (&self->scratch, size);

    memcpy (name, schema->columns[i].name, size);
    write_cell (self, (GstRowCell){ name, size, GST_ROW_SPELLING_TEXT }, out);
  }
  (*out)->data[(*out)->size - 1] = '\n';
}

static gboolean
set_view (GstRowFormatter *formatter, GstRowView *view, GstRowBlock **out, GError **error)
{
  Formatter *self = (Formatter *) formatter;

  if (view->schema->n_columns == 0 && self->header.view == NULL)
    return TRUE;
  if (!gst_row_output_header_set_view (&self->header, view, error))
    return FALSE;
  if (self->needs_header)
    write_names (self, self->header.view->schema, out);
  self->needs_header = FALSE;
  return TRUE;
}

static guint
write_rows (GstRowFormatter *formatter, const GstRowRecord *parts, guint n_rows,
    GstRowBlock **out)
{
  Formatter *self = (Formatter *) formatter;
  const GstRowView *view = self->header.view;
  guint row = 0;

  if (view == NULL)
    return gst_row_output_header_pass_rows (&self->header, n_rows);
  for (; row < n_rows && (row == 0 || (*out)->size < GST_ROW_OUTPUT_SIZE); row++) {
    for (guint i = 0; i < view->schema->n_columns; i++)
      write_cell (self, gst_row_view_cell (view, parts, i), out);
    (*out)->data[(*out)->size - 1] = '\n';
    parts += view->n_parts;
  }
  return row;
}

static void
formatter_free (GstRowFormatter *formatter)
{
  Formatter *self = (Formatter *) formatter;

  gst_row_owner_unref (self->scratch);
  gst_row_output_header_clear (&self->header);
  g_free (self->null_text);
  g_free (self);
}

gboolean
gst_row_pgcopy_parse_delimiter (
    const GstRowCsvOptions *options, char *delimiter, GError **error)
{
  *delimiter = '\t';
  if (!gst_row_csv_parse_delimiter (options->delimiter, delimiter, error))
    return FALSE;
  return (*delimiter != '\\' && *delimiter != '.') ||
      gst_row_fail (error, SETTINGS,
          "{delimiter} cannot be a backslash or a dot with {dialect=postgresql}.");
}

GstRowFormatter *
gst_row_pgcopy_formatter_new (const GstRowCsvOptions *options, GError **error)
{
  char delimiter;
  GstRowOutputHeader header;
  Formatter *self;

  if (options->line_end != GST_ROW_LINE_END_LF) {
    gst_row_set_error (
        error, SETTINGS, "{dialect=postgresql} is written only with {line-end=lf}.");
    return NULL;
  }
  if (options->escape_formulas) {
    gst_row_set_error (error, SETTINGS,
        "{escape-formulas=true} is for spreadsheets, which do not read {dialect=postgresql}.");
    return NULL;
  }
  if (!gst_row_pgcopy_parse_delimiter (options, &delimiter, error) ||
      !gst_row_csv_check_null_text (options->null_text, delimiter, error) ||
      !gst_row_output_header_init (&header, options->columns, error))
    return NULL;

  self = g_new (Formatter, 1);
  *self = (Formatter){ { set_view, write_rows, formatter_free }, header, options->header,
    delimiter,
    g_strdup (options->null_text ? options->null_text : GST_ROW_PGCOPY_NULL_TEXT),
    .scratch = gst_row_block_new (0) };
  self->null_size = strlen (self->null_text);
  self->escapes[(guchar) delimiter] = delimiter;
  self->escapes['\\'] = '\\';
  self->escapes['\t'] = 't';
  self->escapes['\n'] = 'n';
  self->escapes['\r'] = 'r';
  return &self->parent;
}
