/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* While the CSV parser has the text, the line breaks within cells are hidden as bytes
 * that UTF-8 never has. In the rows that it is done with they are put back, and such a
 * byte ends each row instead, and is counted as the line end. */
#include "formats/xlsx/sheet-parser.h"

#define HIDDEN_LF "\xff"
#define HIDDEN_CR "\xfe"

typedef struct {
  GstRowParser parent;
  GstRowParser *csv;
  gsize n_hidden; /* bytes at the text's start that hide_breaks() has seen */
  gboolean is_quoted;
  GstRowSchema *schema;
} Parser;

static void
hide_breaks (Parser *self, GstRowText *text)
{
  char *bytes = (char *) text->bytes;
  gboolean is_quoted = self->is_quoted;

  for (gsize i = self->n_hidden; i < text->size; i++) {
    is_quoted ^= bytes[i] == '"';
    if (is_quoted && (bytes[i] == '\n' || bytes[i] == '\r'))
      bytes[i] = *(bytes[i] == '\n' ? HIDDEN_LF : HIDDEN_CR);
  }
  self->is_quoted = is_quoted;
  self->n_hidden = text->size;
  text->line_end = '\n';
}

static void
restore_breaks (GstRowText *text, GstRowBatch *batch)
{
  char *bytes = (char *) text->bytes;

  if (memchr (bytes, *HIDDEN_LF, text->used) == NULL &&
      memchr (bytes, *HIDDEN_CR, text->used) == NULL)
    return;
  for (gsize i = 0; i < text->used; i++) {
    if (bytes[i] == '\n')
      bytes[i] = *HIDDEN_LF;
    else if (bytes[i] == *HIDDEN_LF)
      bytes[i] = '\n';
    else if (bytes[i] == *HIDDEN_CR)
      bytes[i] = '\r';
  }
  batch->origin.line_end = text->line_end = *HIDDEN_LF;
}

static GstRowSchema *
restore_names (const GstRowSchema *hidden, GError **error)
{
  g_autoptr (GstRowSchema) schema = gst_row_schema_new (FALSE);

  schema->may_be_title = hidden->may_be_title;
  for (guint i = 0; i < hidden->n_columns; i++) {
    g_autofree char *name = g_strdup (hidden->columns[i].name);

    g_strdelimit (g_strdelimit (name, HIDDEN_LF, '\n'), HIDDEN_CR, '\r');
    if (!gst_row_schema_add (
            schema, (GstRowColumn){ name, .traits = hidden->columns[i].traits }, error))
      return NULL;
  }
  return g_steal_pointer (&schema);
}

static GstRowBatch *
parse (GstRowParser *parser, GstRowText *text, GError **error)
{
  Parser *self = (Parser *) parser;
  g_autoptr (GstRowBatch) batch = NULL;

  hide_breaks (self, text);
  batch = self->csv->parse (self->csv, text, error);
  self->n_hidden -= text->used;
  /* Below the header, all that can be wrong is a cell too many. */
  if (*error != NULL && self->schema != NULL)
    gst_row_error_advise (error,
        "A cell stands to the right of the header. Give its column a name, in the sheet "
        "or in {columns}. If rows stand above the header, set {skip-lines}.");
  if (batch == NULL)
    return NULL;

  if (self->schema == NULL &&
      (self->schema = restore_names (batch->schema, error)) == NULL)
    return NULL;
  gst_row_schema_replace (&batch->schema, self->schema);
  restore_breaks (text, batch);
  return g_steal_pointer (&batch);
}

static void
parser_free (GstRowParser *parser)
{
  Parser *self = (Parser *) parser;

  self->csv->free (self->csv);
  g_clear_pointer (&self->schema, gst_row_schema_unref);
  g_free (self);
}

GstRowParser *
gst_row_sheet_parser_new (const GstRowReadOptions *options, GError **error)
{
  GstRowCsvOptions commas = options->csv;
  GstRowParser *csv;
  Parser *self;

  /* These may be set for a text file that is read beside the workbook. */
  commas.delimiter = ",";
  commas.is_sheet = TRUE;
  commas.dialect = GST_ROW_DIALECT_CSV;
  commas.quote = GST_ROW_QUOTE_DOUBLE;
  commas.escape = GST_ROW_ESCAPE_DOUBLE;
  if ((csv = gst_row_csv_parser_new (&commas, options->warnings, error)) == NULL)
    return NULL;

  self = g_new0 (Parser, 1);
  self->parent = (GstRowParser){ parse, parser_free, "Look for a very long cell.", TRUE };
  self->csv = csv;
  return &self->parent;
}
