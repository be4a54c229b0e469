/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An input is a byte for the size of a read and the options, and then a workbook's XML
 * parts with a ~ between them, in the order of the table. */
#include "formats/xlsx/sheet-stream.h"
#include "fuzz/fuzz.h"

/* A row's number can ask for a million empty rows before it. */
#define MAX_BATCHES 4

/* The parts that an input leaves out, or leaves empty, have these texts. */
static const struct {
  const char *path;
  const char *text;
} usual[] = {
  { "xl/1.xml", "<w><sheetData/></w>" },
  { "xl/strings.xml", "<sst><si><t>a</t></si><si><t>b,\n</t></si></sst>" },
  { "xl/styles.xml",
      "<s><cellXfs><xf/><xf numFmtId='14'/><xf numFmtId='46'/></cellXfs></s>" },
  { "xl/book.xml", "<workbook><sheets><sheet name='a' id='1'/></sheets></workbook>" },
  { "xl/_rels/book.xml.rels",
      "<R><R Id='1' Type='worksheet' Target='1.xml'/>"
      "<R Id='2' Type='sharedStrings' Target='strings.xml'/>"
      "<R Id='3' Type='styles' Target='styles.xml'/></R>" },
  { "_rels/.rels", "<R><R Id='1' Type='officeDocument' Target='xl/book.xml'/></R>" },
};

typedef struct {
  GstRowParts parent;
  GStrv texts;
  gsize piece;
} Parts;

static GStrv
list_parts (GstRowParts *parts, GCancellable *cancellable, GError **error)
{
  GStrv paths = g_new0 (char *, G_N_ELEMENTS (usual) + 1);

  for (guint i = 0; i < G_N_ELEMENTS (usual); i++)
    paths[i] = g_strdup (usual[i].path);
  return paths;
}

static GstRowReader *
open_part (GstRowParts *parts, const char *path, GError **error)
{
  Parts *self = (Parts *) parts;
  guint i = 0;

  while (!g_str_equal (path, usual[i].path))
    i++;
  return test_reader_new (i < g_strv_length (self->texts) && *self->texts[i] != '\0'
          ? self->texts[i]
          : usual[i].text,
      -1, self->piece);
}

static void
keep_parts (GstRowParts *parts)
{
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  Parts parts = { { list_parts, open_part, keep_parts, keep_parts, "test.xlsx" } };
  GstRowReadOptions options = { .csv.skip_lines = GST_ROW_SKIP_LINES_AUTO };
  g_autofree char *text = NULL;
  g_autoptr (GError) error = NULL;
  GstRowStream *rows;
  GstRowBatch *batch;

  if (size < 1)
    return 0;
  text = g_strndup ((const char *) data + 1, size - 1);
  parts.texts = g_strsplit (text, "~", G_N_ELEMENTS (usual));
  parts.piece = 16 * (data[0] & 0x0f) + 7;
  options.member = data[0] & 0x10 ? "A" : NULL;
  options.csv.header = (data[0] & 0x20) != 0;
  options.sheet.merged_cells =
      data[0] & 0x40 ? GST_ROW_MERGED_CELLS_FILL : GST_ROW_MERGED_CELLS_FIRST;
  options.csv.empty_rows =
      data[0] & 0x80 ? GST_ROW_EMPTY_ROWS_KEEP : GST_ROW_EMPTY_ROWS_SKIP;

  rows = gst_row_sheet_stream_new (&parts.parent, &options, &error);
  g_assert_no_error (error);
  for (guint i = 0;
       i < MAX_BATCHES && (batch = gst_row_stream_next (rows, 8, NULL, &error)); i++) {
    fuzz_check_texts (batch);
    gst_row_batch_unref (batch);
  }
  if (error != NULL)
    fuzz_check_error (error);
  gst_row_stream_free (rows);
  g_strfreev (parts.texts);
  return 0;
}
