/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/guess.h"

#include "formats/csv/csv-sample.h"
#include "formats/format.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MAX_NAME_SIZE 100

/* Whether there are two lines or more, each of them an object. */
static gboolean
is_json_lines (const GstRowText *text)
{
  const char *line = text->bytes, *end;
  guint n_objects = 0;

  for (; (end = memchr (line, '\n', text->bytes + text->size - line)); line = end + 1) {
    gsize size = end - line - (end > line && end[-1] == '\r');

    if (size == 0)
      continue;
    if (*line != '{' || line[1 + (line[1] == ' ')] != '"' || line[size - 1] != '}')
      return FALSE;
    n_objects++;
  }
  return n_objects > 1;
}

/* Markup, comments, addresses and sentences are no names, and nor are times alone. */
static gboolean
is_header (const GstRowCsvSampleRow *row)
{
  guint n_names = 0;

  for (guint i = 0; i < row->n_filled; i++) {
    GstRowCell cell = gst_row_csv_sample_cell (row, i);
    gboolean has_letter = FALSE;

    if (cell.size == 0)
      continue;
    if (cell.size > MAX_NAME_SIZE || *cell.bytes == ' ' ||
        (i == 0 && strchr ("<#[{", *cell.bytes) != NULL) ||
        memmem (cell.bytes, cell.size, "://", 3) != NULL)
      return FALSE;
    for (guint32 at = 0; at < cell.size; at++)
      has_letter |= g_ascii_isalpha (cell.bytes[at]) || (guchar) cell.bytes[at] >= 0x80;
    n_names += has_letter;
  }
  return n_names > 1;
}

static gboolean
is_table (const GstRowText *text, char delimiter)
{
  GstRowCsvSample sample = { { delimiter, .quoting = GST_ROW_QUOTING_DOUBLED } };
  gboolean agrees;

  gst_row_csv_sample_read (&sample, text);
  agrees = sample.n_rows > 1 && sample.lines.scan.bad_quote < 0 &&
      is_header (sample.rows) &&
      gst_row_csv_sample_count_agreeing (&sample, 0) == sample.n_rows - 1;
  gst_row_csv_lines_clear (&sample.lines);
  return agrees;
}

int
gst_row_guess_text_format (const char *bytes, gsize size, gboolean is_whole)
{
  const gsize start = size >= 3 && memcmp (bytes, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
  g_autoptr (GstRowBlock) block = NULL;
  GstRowText text = { .is_full = TRUE, .line = 1, .name = "", .line_end = '\n' };

  while (!is_whole && size > 0 && bytes[size - 1] != '\n')
    size--;
  if (size <= start || !g_utf8_validate_len (bytes, size, NULL) ||
      (text.simd = gst_row_simd_choose (NULL)) == NULL)
    return GST_ROW_FORMAT_AUTO;

  block = gst_row_block_new (size + GST_ROW_TEXT_SPARE_BYTES);
  gst_row_block_append (&block, bytes + start, size - start);
  if (bytes[size - 1] != '\n')
    gst_row_block_append_byte (&block, '\n');
  memset (block->data + block->size, 0, GST_ROW_PADDING);
  text.block = block;
  text.bytes = block->data;
  text.size = block->size;

  if (is_json_lines (&text))
    return GST_ROW_FORMAT_JSONL;
  for (const char *delimiter = GST_ROW_CSV_DELIMITERS; *delimiter != '\0'; delimiter++)
    if (is_table (&text, *delimiter))
      return *delimiter == '\t' ? GST_ROW_FORMAT_TSV : GST_ROW_FORMAT_CSV;
  return GST_ROW_FORMAT_AUTO;
}
