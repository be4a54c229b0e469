/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/open.h"

#include "base/error.h"
#include "base/url.h"
#include "formats/csv/csv-sniff.h"
#include "formats/database-file.h"
#include "formats/whole-file.h"
#include "formats/workbook-kind.h"
#include "formats/zip-member.h"
#include "io/file-set.h"
#include "io/file.h"
#include "io/location.h"
#include "io/remote/remote.h"
#include "io/zip-reader.h"

#define MAX_LAYERS 8

/* Enough for the start of a file, since only the window that is filled counts. */
#define PROBE_WINDOW_SIZE ((guint64) 128 << 20)

typedef struct {
  GstRowStream parent;
  GstRowOpenOptions options; /* follow the layers: path and member are the innermost's */
  GStringChunk *strings;     /* those of the options */
  GstRowReader *bytes;       /* of the innermost layer so far, until rows takes them */
  GstRowReader *plain_file;  /* the outermost layer, unless it is packed */
  GSList *archives;          /* that the bytes come out of, innermost first */
  int format;                /* AUTO until the content shows it */
  int named_format;          /* by the innermost name that gives one */
  GstRowStream *rows;
} Opener;

static char *
keep (Opener *self, const char *text)
{
  return text != NULL ? g_string_chunk_insert (self->strings, text) : NULL;
}

static GstRowPeeker *
peek (Opener *self)
{
  GstRowPeeker *peeker = gst_row_peeker_new (self->bytes);

  self->bytes = &peeker->parent;
  return peeker;
}

/* Settles the format if the archive is a workbook, and else goes on to its member. */
static gboolean
enter_zip (
    Opener *self, gboolean may_be_workbook, GCancellable *cancellable, GError **error)
{
  GstRowReadOptions *reading = &self->options.reading;
  g_autoptr (GstRowZipDirectory) archive = NULL;
  g_autofree char *name = NULL;
  int format;

  self->bytes =
      gst_row_whole_file_new (self->bytes, reading->temp_dir, cancellable, error);
  if (self->bytes == NULL ||
      (archive = gst_row_zip_directory_read (self->bytes, cancellable, error)) == NULL)
    return FALSE;
  if (may_be_workbook && gst_row_workbook_is_xlsx (archive, error)) {
    self->format = GST_ROW_FORMAT_XLSX;
    return TRUE;
  }
  if (*error != NULL ||
      (name = gst_row_zip_choose_member (
           archive, &reading->member, &reading->decoder.findings, error)) == NULL)
    return FALSE;

  gst_row_note_text (&reading->decoder.findings, "member", name);
  self->options.path = keep (self, name);
  if ((format = gst_row_file_kind_from_name (name, NULL).format) != GST_ROW_FORMAT_AUTO)
    self->named_format = format;
  self->archives = g_slist_prepend (self->archives, self->bytes);
  self->bytes = gst_row_zip_open (archive, name, error);
  return self->bytes != NULL;
}

/* The compression of the present layer. A file named .gz or .zst that is neither goes to
 * that decompressor, whose error says so. */
static GstRowCompression
find_compression (Opener *self, guint layer, GCancellable *cancellable, GError **error)
{
  GstRowCompression given = self->options.given.compression;
  GstRowCompression found, named;

  if (given != GST_ROW_COMPRESSION_AUTO && layer == 0)
    return given;
  found = gst_row_compression_find (peek (self), cancellable, error);
  named = gst_row_file_kind_from_name (self->options.path, NULL).compression;
  return found == GST_ROW_COMPRESSION_NONE && layer == 0 &&
          !gst_row_compressions[named].is_read_only
      ? named
      : found;
}

/* Takes off compressions and archives, until the bytes are those of a format. */
static gboolean
unpack (Opener *self, GCancellable *cancellable, GError **error)
{
  for (guint layer = 0; layer <= MAX_LAYERS; layer++) {
    GstRowCompression compression = find_compression (self, layer, cancellable, error);
    gboolean is_told = layer == 0 && compression == self->options.given.compression;

    if (*error != NULL || compression == GST_ROW_COMPRESSION_NONE)
      return *error == NULL;
    self->plain_file = NULL;
    if (compression != GST_ROW_COMPRESSION_ZIP) {
      gst_row_note_text (&self->options.reading.decoder.findings, "compression",
          gst_row_compressions[compression].nick);
      self->bytes =
          gst_row_decompress (self->bytes, compression, self->options.max_window_size);
    } else if (!enter_zip (self, !is_told, cancellable, error) ||
        self->format != GST_ROW_FORMAT_AUTO) {
      return *error == NULL;
    }
  }
  return gst_row_fail (error, LIMIT,
      "{input:%s} is packed more than %d times over.\nUnpack it first.",
      self->bytes->name, MAX_LAYERS);
}

/* It starts with a bracket, white space or a byte order mark. */
static gboolean
may_be_json (GstRowPeeker *peeker, GCancellable *cancellable, GError **error)
{
  const GstRowMagic head = gst_row_peeker_get_head (peeker, cancellable, error);

  return head.size == 0 || strchr ("{[ \t\r\n\xef\xfe\xff", *head.bytes) != NULL;
}

/* Whether reading it as CSV would be refused as JSON. A pipe is awaited only so far. */
static gboolean
starts_as_json (GstRowPeeker *head, GCancellable *cancellable, GError **error)
{
  const GstRowMagic mark = GST_ROW_MAGIC ("\xef\xbb\xbf");
  gsize at = gst_row_peeker_starts_with (head, mark, cancellable, error) ? mark.size : 0;
  char first[2] = "";
  GstRowText text = { .bytes = first };
  GstRowJsonStart start;
  gsize unused;
  int byte;

  while ((start = gst_row_csv_sniff_json (&text, &unused)) == GST_ROW_JSON_START_UNSURE &&
      (byte = gst_row_peeker_get_byte (head, at++, cancellable, error)) >= 0)
    if (!g_ascii_isspace (byte))
      first[text.size++] = (char) byte;
  return start == GST_ROW_JSON_START_YES;
}

/* Programs give text a workbook's name so that Excel opens it. */
static int
find_format (Opener *self, GCancellable *cancellable, GError **error)
{
  GstRowPeeker *head = peek (self);

  for (int i = 0; gst_row_formats[i].nick != NULL; i++)
    if (gst_row_peeker_starts_with (head, gst_row_formats[i].magic, cancellable, error))
      return i;
  if (self->named_format == GST_ROW_FORMAT_XLSX &&
      gst_row_compression_find (head, cancellable, error) != GST_ROW_COMPRESSION_ZIP &&
      gst_row_peeker_get_head (head, cancellable, error).size > 0)
    return GST_ROW_FORMAT_CSV;
  if (self->named_format != GST_ROW_FORMAT_AUTO)
    return self->named_format;
  if (self->options.reading.csv.skip_lines == GST_ROW_SKIP_LINES_AUTO &&
      starts_as_json (head, cancellable, error))
    return GST_ROW_FORMAT_JSON;
  return self->options.reading.member != NULL && may_be_json (head, cancellable, error)
      ? GST_ROW_FORMAT_JSON
      : GST_ROW_FORMAT_CSV;
}

static gboolean
settle_format (Opener *self, GCancellable *cancellable, GError **error)
{
  int given = self->options.given.format;

  if (!unpack (self, cancellable, error) ||
      !gst_row_database_file_refuse_input (
          peek (self), self->options.path, cancellable, error))
    return FALSE;
  if ((given == GST_ROW_FORMAT_AUTO || given == GST_ROW_FORMAT_XLSX) &&
      !gst_row_workbook_refuse_others (
          peek (self), self->options.path, cancellable, error))
    return FALSE;
  if (given != GST_ROW_FORMAT_AUTO)
    self->format = given;
  else if (self->format == GST_ROW_FORMAT_AUTO)
    self->format = find_format (self, cancellable, error);
  return *error == NULL;
}

/* Zero bytes are no Parquet file, but Spark and Hive leave such parts. */
static gboolean
settle_empty_file (Opener *self, GCancellable *cancellable, GError **error)
{
  const GstRowReadOptions *reading = &self->options.reading;

  if (self->format != GST_ROW_FORMAT_PARQUET || reading->member != NULL ||
      gst_row_peeker_get_head (peek (self), cancellable, error).size > 0 ||
      *error != NULL)
    return *error == NULL;
  self->format = GST_ROW_FORMAT_CSV;
  return reading->csv.empty_watch.notice == NULL ||
      gst_row_fail (error, INCOMPLETE,
          "{input:%s} is empty, as after a failed export.\n"
          "If it may be, read it with {allow-empty=true}.",
          self->bytes->name);
}

static gboolean
start (Opener *self, GCancellable *cancellable, GError **error)
{
  GstRowReadOptions *reading = &self->options.reading;
  int format;

  if (!settle_format (self, cancellable, error))
    return FALSE;
  format = gst_row_format_for_reading (self->format);
  gst_row_note_text (&reading->decoder.findings, "format", gst_row_formats[format].nick);
  if (reading->member != NULL && format != GST_ROW_FORMAT_XLSX &&
      format != GST_ROW_FORMAT_JSONL) {
    g_autofree char *quoted = gst_row_quote (reading->member, -1);

    return gst_row_fail (error, SETTINGS,
        "{input:%s} has no member %s: it is not a ZIP archive, a workbook or JSON.\n"
        "Name the file alone, without # or {member}.",
        self->bytes->name, quoted);
  }
  if (!settle_empty_file (self, cancellable, error))
    return FALSE;
  /* Zero bytes are a whole file only in a format that is known, and has no header. */
  if ((!reading->is_guessed || self->named_format != GST_ROW_FORMAT_AUTO) &&
      reading->member == NULL && (!reading->csv.header || format == GST_ROW_FORMAT_JSONL))
    reading->csv.empty_watch.notice = NULL;
  /* The other formats, and all compressions, show a cut by themselves. */
  if (self->plain_file != NULL &&
      (format == GST_ROW_FORMAT_CSV || format == GST_ROW_FORMAT_TSV))
    gst_row_remote_reader_expect_lines (self->plain_file);
  self->rows = gst_row_formats[self->format].open_reading (
      g_steal_pointer (&self->bytes), reading, error);
  return self->rows != NULL;
}

static GstRowBatch *
opener_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Opener *self = (Opener *) stream;

  if (self->rows == NULL && !start (self, cancellable, error))
    return NULL;
  return gst_row_stream_next (self->rows, max_rows, cancellable, error);
}

static void
opener_close (GstRowStream *stream)
{
  Opener *self = (Opener *) stream;

  if (self->rows != NULL)
    gst_row_stream_close (self->rows);
  if (self->bytes != NULL)
    gst_row_reader_close (self->bytes);
  for (GSList *link = self->archives; link != NULL; link = link->next)
    gst_row_reader_close (link->data);
}

static void
opener_clear (GstRowStream *stream)
{
  Opener *self = (Opener *) stream;

  g_clear_pointer (&self->rows, gst_row_stream_free);
  g_clear_pointer (&self->bytes, gst_row_reader_free);
  g_slist_free_full (self->archives, (GDestroyNotify) gst_row_reader_free);
  g_string_chunk_free (self->strings);
}

static Opener *
opener_new (GstRowReader *file, const GstRowOpenOptions *options)
{
  static const GstRowStreamClass klass = { opener_next, opener_close, opener_clear };
  Opener *self = gst_row_stream_new (&klass, sizeof *self);
  GstRowReadOptions *reading = &self->options.reading;
  g_autofree char *path = gst_row_url_redact (options->path);

  self->options = *options;
  self->strings = g_string_chunk_new (256);
  self->bytes = self->plain_file = file;
  self->named_format = gst_row_file_kind_from_name (options->path, NULL).format;
  self->options.path = keep (self, path);
  reading->csv.delimiter = keep (self, reading->csv.delimiter);
  reading->csv.columns = keep (self, reading->csv.columns);
  reading->csv.null_text = keep (self, reading->csv.null_text);
  reading->decoder.encoding = keep (self, reading->decoder.encoding);
  reading->decoder.max_row_size = keep (self, reading->decoder.max_row_size);
  reading->member = keep (self, reading->member);
  reading->temp_dir = keep (self, reading->temp_dir);
  return self;
}

static void
free_nothing (GstRowReader *reader)
{
}

/* A wrong setting must not wait for a pipe, so the likely format is opened on nothing. */
static gboolean
check_settings (const GstRowOpenOptions *options, const char *name, GError **error)
{
  const GstRowFormat *format =
      &gst_row_formats[gst_row_file_kind_settle (options->given, options->path).format];
  GstRowReader nothing = { .free = free_nothing, .name = name };
  GstRowStream *rows;

  if (format->is_binary)
    return TRUE;
  if ((rows = format->open_reading (&nothing, &options->reading, error)) == NULL)
    return FALSE;
  gst_row_stream_free (rows);
  return TRUE;
}

GstRowStream *
gst_row_open_rows (GstRowReader *file, const GstRowOpenOptions *options, GError **error)
{
  if (check_settings (options, file->name, error))
    return &opener_new (file, options)->parent;
  gst_row_reader_free (file);
  return NULL;
}

int
gst_row_find_format (const char *given)
{
  g_autofree char *location = gst_row_file_set_find_sample (given);
  GstRowOpenOptions options = { .max_window_size = PROBE_WINDOW_SIZE,
    .reading.csv.skip_lines = GST_ROW_SKIP_LINES_AUTO };
  g_autofree char *path = gst_row_location_split (location, &options.reading.member);
  int format = gst_row_format_for_reading (
      gst_row_file_kind_settle (options.given, location).format);
  g_autoptr (GError) error = NULL;
  GstRowReader *file;
  Opener *self;

  if (!gst_row_path_is_regular_file (path) ||
      (file = gst_row_file_reader_new (path, (GstRowWarnings){ 0 }, &error)) == NULL)
    return format;
  options.path = path;
  self = opener_new (file, &options);
  if (settle_format (self, NULL, &error))
    format = gst_row_format_for_reading (self->format);
  gst_row_stream_free (&self->parent);
  return format;
}
