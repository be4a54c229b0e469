/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "elements/in-place.h"

typedef struct {
  GstRowElement *sink;
  GstRowInput *input;
  GStringChunk *strings;
} Layout;

static char *
get_found (const Layout *self, const char *fact)
{
  g_autofree char *text = gst_row_input_dup (self->input, fact);

  return text != NULL ? g_string_chunk_insert (self->strings, text) : NULL;
}

static gboolean
has_found (const Layout *self, const char *fact, const char *text)
{
  return g_strcmp0 (get_found (self, fact), text) == 0;
}

static gboolean
is_unset (const Layout *self, const char *property)
{
  return !gst_row_element_was_set (self->sink, property);
}

/* A mark that is asked for and was not there means UTF-8. */
static void
keep_encoding (const Layout *self, GstRowWriteOptions *options)
{
  gboolean has_mark = has_found (self, "bom", "true");

  if (options->encoder.encoding != NULL || (options->encoder.bom && !has_mark))
    return;
  options->encoder.encoding = get_found (self, "encoding");
  if (!has_mark || !is_unset (self, "bom"))
    return;
  options->encoder.bom = TRUE;
  /* Only another input can bring a formula that the file did not have. */
  options->csv.is_escape_formulas_set |=
      gst_row_job_count_inputs (gst_row_element_get_job (self->sink)) == 1;
}

static void
keep_dialect (const Layout *self, int format, GstRowCsvOptions *csv)
{
  GstRowDialect dialect = has_found (self, "dialect", "postgresql")
      ? GST_ROW_DIALECT_POSTGRESQL
      : GST_ROW_DIALECT_CSV;

  if (is_unset (self, "header"))
    csv->header = !has_found (self, "header", "false");
  if (!is_unset (self, "dialect") && csv->dialect != dialect)
    return;
  csv->dialect = dialect;
  if (csv->null_text == NULL)
    csv->null_text = get_found (self, "null-text");
  /* A format that is set says whether there are tabs. */
  if (csv->delimiter == NULL &&
      (is_unset (self, "format") ||
          (format == GST_ROW_FORMAT_TSV) == has_found (self, "delimiter", "\t")))
    csv->delimiter = get_found (self, "delimiter");
  if (is_unset (self, "line-end") && has_found (self, "line-end", "crlf"))
    csv->line_end = GST_ROW_LINE_END_CRLF;
  if (is_unset (self, "line-end") && has_found (self, "line-end", "cr"))
    csv->line_end = GST_ROW_LINE_END_CR;
}

void
gst_row_keep_layout (GstRowElement *sink, GstRowInput *input, int *format,
    GstRowWriteOptions *options, GStringChunk *strings)
{
  const Layout self = { sink, input, strings };

  if (*format == GST_ROW_FORMAT_JSON && is_unset (&self, "format") &&
      has_found (&self, "json", "lines"))
    *format = GST_ROW_FORMAT_JSONL;
  if ((*format != GST_ROW_FORMAT_CSV && *format != GST_ROW_FORMAT_TSV) ||
      get_found (&self, "json") != NULL)
    return;
  keep_encoding (&self, options);
  keep_dialect (&self, *format, &options->csv);
}
