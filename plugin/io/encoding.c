/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io/encoding.h"

#include "base/error.h"
#include "io/converter-stream.h"

typedef struct {
  GstRowMagic magic;
  const char *encoding;
} Mark;

/* Byte order marks. UTF-32LE comes before UTF-16LE, whose mark is a prefix of it. */
static const Mark marks[] = {
  { GST_ROW_MAGIC ("\xef\xbb\xbf"), "UTF-8" },
  { GST_ROW_MAGIC ("\xff\xfe\0\0"), "UTF-32LE" },
  { GST_ROW_MAGIC ("\0\0\xfe\xff"), "UTF-32BE" },
  { GST_ROW_MAGIC ("\xff\xfe"), "UTF-16LE" },
  { GST_ROW_MAGIC ("\xfe\xff"), "UTF-16BE" },
};

#define UTF8_WITH_MARK "utf-8-sig"

/* Names that Python and pandas use, and iconv's for the same encoding. */
static const struct {
  const char *pattern;
  const char *replacement;
} aliases[] = {
  { "^utf[-_]?8$", "UTF-8" },
  { "^utf[-_]?8[-_]sig$", UTF8_WITH_MARK },
  { "^utf[-_]?(16|32)[-_]?([bl]e|)$", "utf-\\1\\2" },
  { "^latin[-_]?9$", "iso-8859-15" },
  { "^latin[-_](\\d+)$", "latin\\1" },
  { "^iso[-_]?8859_(\\d+)$", "iso-8859-\\1" },
  { "^mac[-_]?roman$", "macintosh" },
  { "^(euc|koi8)_(\\w+)$", "\\1-\\2" },
};

/* The result is never freed. */
static const char *
resolve_alias (const char *encoding)
{
  if (encoding == NULL)
    return "UTF-8";
  for (guint i = 0; i < G_N_ELEMENTS (aliases); i++) {
    g_autoptr (GRegex) regex =
        g_regex_new (aliases[i].pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autofree char *name = NULL;

    if (!g_regex_match (regex, encoding, 0, NULL))
      continue;
    name = g_regex_replace (regex, encoding, -1, 0, aliases[i].replacement, 0, NULL);
    return g_intern_string (name);
  }
  return g_intern_string (encoding);
}

/* @encoding is resolved. */
static gboolean
is_utf8 (const char *encoding)
{
  return g_str_equal (encoding, "UTF-8") || g_str_equal (encoding, UTF8_WITH_MARK);
}

/* A GCharsetConverter that fails to open still closes its iconv, which crashes GNU
 * libiconv. So names are tried without one. */
static gboolean
is_known (const char *encoding)
{
  GIConv converter;

  /* To iconv, "" is the locale's encoding, and //IGNORE drops characters. */
  if (*encoding == '\0' || strchr (encoding, '/') != NULL)
    return FALSE;
  converter = g_iconv_open ("UTF-8", encoding);
  if (GPOINTER_TO_SIZE (converter) == (gsize) -1)
    return FALSE;
  g_iconv_close (converter);
  return TRUE;
}

gboolean
gst_row_encoding_check (const char *encoding, GError **error)
{
  g_autofree char *quoted = NULL;

  encoding = resolve_alias (encoding);
  if (is_utf8 (encoding) || is_known (encoding))
    return TRUE;
  quoted = gst_row_quote (encoding, -1);
  return gst_row_fail (error, SETTINGS,
      "{encoding=%s} is not known.\n"
      "Use a name that iconv -l lists, as in {encoding=windows-1252}.",
      quoted);
}

gboolean
gst_row_encoding_starts_with_mark (const char *text, gsize size)
{
  for (const Mark *mark = marks; mark < marks + G_N_ELEMENTS (marks); mark++)
    if (gst_row_magic_matches (mark->magic, text, size))
      return TRUE;
  return FALSE;
}

/* Reading */

typedef struct {
  GstRowReader parent;
  GstRowPeeker *source;
  const char *encoding;
  GstRowTextCheck check;
  GstRowFindings findings;
  GstRowReader *text; /* the source or its conversion, once the encoding is settled */
} Reader;

/* The decoder adds the place. */
static void
explain_reading (const GstRowConversionFault *fault, GError **error)
{
  if (fault->cause->code == G_IO_ERROR_PARTIAL_INPUT)
    gst_row_set_error (error, ENCODING,
        "the input ends within a character of %s.\n"
        "It may have been cut off; otherwise check {encoding}.",
        fault->subject);
  else
    gst_row_set_error (error, ENCODING,
        "the bytes from 0x%02x on are not valid %s.\nCheck {encoding}.",
        (guchar) *fault->bytes, fault->subject);
}

static gboolean
settle_encoding (Reader *self, GCancellable *cancellable, GError **error)
{
  const char *encoding = self->encoding;
  GCharsetConverter *converter;

  if (!self->check (self->source, cancellable, error))
    return FALSE;
  for (const Mark *mark = marks; mark < marks + G_N_ELEMENTS (marks); mark++) {
    if (gst_row_peeker_starts_with (self->source, mark->magic, cancellable, error)) {
      gst_row_peeker_skip (self->source, mark->magic);
      gst_row_note_text (&self->findings, "bom", "true");
      encoding = mark->encoding;
      break;
    }
  }
  if (*error != NULL)
    return FALSE;

  gst_row_note_text (
      &self->findings, "encoding", is_utf8 (encoding) ? "UTF-8" : encoding);
  self->text = &self->source->parent;
  if (is_utf8 (encoding))
    return TRUE;
  converter = g_charset_converter_new ("UTF-8", encoding, error);
  if (converter != NULL)
    self->text = gst_row_converting_reader_new (self->text,
        (GstRowConversion){ G_CONVERTER (converter), encoding, explain_reading });
  return converter != NULL;
}

static gssize
reader_read (GstRowReader *reader, char *buffer, gsize size, GCancellable *cancellable,
    GError **error)
{
  Reader *self = (Reader *) reader;

  if (self->text == NULL && !settle_encoding (self, cancellable, error))
    return -1;
  return self->text->read (self->text, buffer, size, cancellable, error);
}

static void
reader_close (GstRowReader *reader)
{
  gst_row_reader_close (&((Reader *) reader)->source->parent);
}

static void
reader_free (GstRowReader *reader)
{
  Reader *self = (Reader *) reader;

  gst_row_reader_free (self->text != NULL ? self->text : &self->source->parent);
  g_free (self);
}

static int
reader_get_direct_fd (GstRowReader *reader)
{
  GstRowReader *text = ((Reader *) reader)->text;

  return text != NULL ? gst_row_reader_get_direct_fd (text) : -1;
}

GstRowReader *
gst_row_encoding_reader_new (GstRowReader *input, const char *encoding,
    GstRowTextCheck check, GstRowFindings findings)
{
  Reader *self = g_new0 (Reader, 1);

  self->parent = (GstRowReader){ reader_read, reader_close, reader_free, input->name,
    input->never_waits, input->file_size, .get_direct_fd = reader_get_direct_fd };
  self->source = gst_row_peeker_new (input);
  self->encoding = resolve_alias (encoding);
  self->check = check;
  self->findings = findings;
  return &self->parent;
}

/* Writing */

static void
explain_writing (const GstRowConversionFault *fault, GError **error)
{
  const char *end = fault->bytes + fault->size;
  const char *line_end = memchr (fault->bytes, '\n', fault->size);
  g_autofree char *character = gst_row_quote (
      fault->bytes, MIN (g_utf8_next_char (fault->bytes), end) - fault->bytes);
  g_autofree char *context =
      gst_row_quote (fault->bytes, (line_end != NULL ? line_end : end) - fault->bytes);

  gst_row_set_error (error, ENCODING,
      "{encoding=%s} has no character %s, as needed for %s.\nWrite with {encoding=utf-8}.",
      fault->subject, character, context);
}

/* UTF-8 that starts with a byte order mark. */
typedef struct {
  GstRowOutput parent;
  GstRowOutput *input;
  gboolean has_started;
} MarkedOutput;

static GstRowBlock *
marked_next (GstRowOutput *output, GCancellable *cancellable, GError **error)
{
  MarkedOutput *self = (MarkedOutput *) output;
  g_autoptr (GstRowBlock) block = self->input->next (self->input, cancellable, error);
  GstRowBlock *marked;

  output->never_waits = self->input->never_waits;
  if (block == NULL || self->has_started)
    return g_steal_pointer (&block);
  self->has_started = TRUE;
  marked = gst_row_block_new (marks->magic.size + block->size);
  gst_row_block_append (&marked, marks->magic.bytes, marks->magic.size);
  gst_row_block_append (&marked, block->data, block->size);
  return marked;
}

static void
marked_close (GstRowOutput *output)
{
  GstRowOutput *input = ((MarkedOutput *) output)->input;

  input->close (input);
}

static void
marked_free (GstRowOutput *output)
{
  gst_row_output_free (((MarkedOutput *) output)->input);
  g_free (output);
}

/* Whether the mark has to be added to the text. @encoding is resolved. */
static gboolean
needs_mark (const char *encoding, gboolean bom)
{
  for (const Mark *mark = marks; bom && mark < marks + G_N_ELEMENTS (marks); mark++)
    if (g_ascii_strcasecmp (encoding, mark->encoding) == 0)
      return TRUE;
  return g_str_equal (encoding, UTF8_WITH_MARK);
}

/* iconv starts these with a mark by itself. */
static gboolean
brings_mark (const char *encoding)
{
  return g_str_equal (encoding, "utf-16") || g_str_equal (encoding, "utf-32");
}

gboolean
gst_row_encoding_writes_mark (const char *encoding, gboolean bom)
{
  encoding = resolve_alias (encoding);
  return needs_mark (encoding, bom) || brings_mark (encoding);
}

GstRowOutput *
gst_row_encoding_output_new (
    GstRowOutput *input, const char *encoding, gboolean bom, GError **error)
{
  GCharsetConverter *converter;

  encoding = resolve_alias (encoding);
  if (needs_mark (encoding, bom))
    input =
        g_memdup2 (&(MarkedOutput){ { marked_next, marked_close, marked_free }, input },
            sizeof (MarkedOutput));
  if (is_utf8 (encoding))
    return input;
  if (bom && !needs_mark (encoding, bom) && !brings_mark (encoding))
    gst_row_set_error (error, SETTINGS,
        "{encoding=%s} has no byte order mark.\nLeave out {bom=true} or {encoding}.",
        encoding);
  else if (gst_row_encoding_check (encoding, error) &&
      (converter = g_charset_converter_new (encoding, "UTF-8", error)) != NULL)
    return gst_row_converting_output_new (
        input, (GstRowConversion){ G_CONVERTER (converter), encoding, explain_writing });

  gst_row_output_free (input);
  return NULL;
}
