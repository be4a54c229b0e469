/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io/encoding.h"

#include "base/error.h"
#include "io/converter-stream.h"

/* Bytes at the start of a file that say what it is. */
typedef struct {
  const char *bytes;
  gsize size;
  const char *encoding;
  const char *refusal; /* if it is no text */
} Mark;

#define BYTES(text) text, sizeof text - 1
#define MAX_MARK_SIZE 10
#define UNPACK "Unpack it first, or through a pipe."
#define EXPORT "Save the table as CSV."

/* A mark stands before any that it starts with. */
static const Mark marks[] = {
  { BYTES ("\xef\xbb\xbf"), "UTF-8" },
  { BYTES ("\xff\xfe\0\0"), "UTF-32LE" },
  { BYTES ("\0\0\xfe\xff"), "UTF-32BE" },
  { BYTES ("\xff\xfe"), "UTF-16LE" },
  { BYTES ("\xfe\xff"), "UTF-16BE" },
  { BYTES ("\x1f\x8b"), NULL,
      "compressed with gzip.\nRead it with rowfilesrc and compression=gzip." },
  { BYTES ("\x28\xb5\x2f\xfd"), NULL,
      "compressed with zstd.\nRead it with rowfilesrc and compression=zstd." },
  { BYTES ("BZh91AY&SY"), NULL, "compressed with bzip2.\n" UNPACK },
  { BYTES ("\3757zXZ\0"), NULL, "compressed with xz.\n" UNPACK },
  { BYTES ("PK\3\4"), NULL, "a workbook or a ZIP archive.\n" EXPORT },
  { BYTES ("\xd0\xcf\x11\xe0"), NULL, "an Excel workbook.\n" EXPORT },
  { BYTES ("PAR1\x15"), NULL, "a Parquet file.\n" EXPORT },
};

static gboolean
is_utf8 (const char *encoding)
{
  return encoding == NULL || g_ascii_strcasecmp (encoding, "UTF-8") == 0 ||
      g_ascii_strcasecmp (encoding, "UTF8") == 0;
}

gboolean
gst_row_encoding_check (const char *encoding, GError **error)
{
  g_autoptr (GCharsetConverter) converter = NULL;
  g_autofree char *quoted = NULL;

  if (is_utf8 (encoding))
    return TRUE;
  /* To iconv, "" is the locale's encoding, and //IGNORE drops characters. */
  if (*encoding != '\0' && strchr (encoding, '/') == NULL)
    converter = g_charset_converter_new ("UTF-8", encoding, NULL);
  quoted = gst_row_quote (encoding, -1);
  return converter != NULL ||
      gst_row_fail (error, SETTINGS,
          "encoding=%s is not known.\n"
          "Use a name that iconv -l lists, as in encoding=windows-1252.",
          quoted);
}

gboolean
gst_row_encoding_starts_with_mark (const char *text)
{
  gsize size = strlen (text);

  for (const Mark *mark = marks; mark < marks + G_N_ELEMENTS (marks); mark++)
    if (size >= mark->size && memcmp (text, mark->bytes, mark->size) == 0)
      return TRUE;
  return FALSE;
}

/* Reading */

/* The input, with the bytes put back that were read in looking for a mark. */
typedef struct {
  GstRowReader parent;
  GstRowReader *input;
  const char *encoding;
  char head[MAX_MARK_SIZE];
  gsize head_size;
  gboolean has_ended;
} Source;

typedef struct {
  GstRowReader parent;
  Source source;
  GstRowReader *text; /* the source or a filter on it, once the mark is settled */
} Reader;

static gssize
source_read (GstRowReader *reader, char *buffer, gsize size, GCancellable *cancellable,
    GError **error)
{
  Source *self = (Source *) reader;

  if (self->head_size > 0 || self->has_ended)
    return gst_row_take_bytes (buffer, size, self->head, &self->head_size);
  return self->input->read (self->input, buffer, size, cancellable, error);
}

static void
source_clear (GstRowReader *reader)
{
  gst_row_reader_free (((Source *) reader)->input);
}

/* Reads on only while the bytes so far could be the start of a mark. */
static const Mark *
find_mark (Source *self, GCancellable *cancellable, GError **error)
{
  for (const Mark *mark = marks; mark < marks + G_N_ELEMENTS (marks); mark++) {
    while (memcmp (self->head, mark->bytes, MIN (self->head_size, mark->size)) == 0) {
      gssize count;

      if (self->head_size >= mark->size)
        return mark;
      if (self->has_ended)
        break;
      count = self->input->read (self->input, self->head + self->head_size,
          MAX_MARK_SIZE - self->head_size, cancellable, error);
      if (count < 0)
        return NULL;
      self->head_size += count;
      self->has_ended = count == 0;
    }
  }
  return NULL;
}

/* The decoder adds the place. */
static void
explain_reading (const GstRowConversionFault *fault, GError **error)
{
  if (fault->cause->code == G_IO_ERROR_PARTIAL_INPUT)
    g_set_error (error, GST_ROW_ERROR, GST_ROW_ERROR_ENCODING,
        "the input ends within a character of %s.\n"
        "It may have been cut off; otherwise check encoding=...",
        fault->subject);
  else
    g_set_error (error, GST_ROW_ERROR, GST_ROW_ERROR_ENCODING,
        "the bytes from 0x%02x on are not valid %s.\nCheck encoding=...",
        (guchar) *fault->bytes, fault->subject);
}

static gboolean
settle_encoding (Reader *self, GCancellable *cancellable, GError **error)
{
  Source *source = &self->source;
  const Mark *mark = find_mark (source, cancellable, error);
  const char *encoding = mark != NULL ? mark->encoding : source->encoding;
  GCharsetConverter *converter;
  char dropped[MAX_MARK_SIZE];

  if (*error != NULL)
    return FALSE;
  if (mark != NULL && mark->refusal != NULL)
    return gst_row_fail (
        error, FORMAT, "%s is not text: it is %s", self->parent.name, mark->refusal);
  if (mark != NULL)
    gst_row_take_bytes (dropped, mark->size, source->head, &source->head_size);

  self->text = &source->parent;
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
  gst_row_reader_close (((Reader *) reader)->source.input);
}

static void
reader_free (GstRowReader *reader)
{
  Reader *self = (Reader *) reader;

  gst_row_reader_free (self->text != NULL ? self->text : &self->source.parent);
  g_free (self);
}

GstRowReader *
gst_row_encoding_reader_new (GstRowReader *input, const char *encoding)
{
  Reader *self = g_new0 (Reader, 1);

  self->parent = (GstRowReader){ reader_read, reader_close, reader_free, input->name };
  self->source = (Source){ { source_read, NULL, source_clear, input->name }, input,
    g_intern_string (encoding) };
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

  g_set_error (error, GST_ROW_ERROR, GST_ROW_ERROR_ENCODING,
      "encoding=%s has no character %s, as needed for %s.\nWrite with encoding=utf-8.",
      fault->subject, character, context);
}

GstRowOutput *
gst_row_encoding_output_new (GstRowOutput *input, const char *encoding, GError **error)
{
  GCharsetConverter *converter;

  if (is_utf8 (encoding))
    return input;
  if (gst_row_encoding_check (encoding, error) &&
      (converter = g_charset_converter_new (encoding, "UTF-8", error)) != NULL)
    return gst_row_converting_output_new (
        input, (GstRowConversion){ G_CONVERTER (converter), encoding, explain_writing });

  gst_row_output_free (input);
  return NULL;
}
