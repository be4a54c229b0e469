/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/error.h"
#include "io/remote/download.h"
#include "io/remote/remote-errors.h"
#include "io/remote/remote.h"

/* Of a file that will be read by ranges, only enough to find its format is asked for. Any
 * other takes one request, since a server may make it anew for each. Athena and Hive
 * write Parquet to S3 without a suffix. */
#define NAMES_READ_BY_RANGES "\\.(parquet|zip|xls[xm])$|^s3:.*/[^./]+$"
#define HEAD_SIZE 256

/* So much of a response is soon in the sockets' buffers, and ranges would save nothing.
 */
#define MAX_SIZE_TAKEN_WHOLE ((guint64) 4 << 20)

typedef struct {
  GstRowReader parent;
  GstRowRemoteFile file;
  GstRowDownload download;
  gboolean has_started;
  gint is_read_by_ranges; /* atomic */
  gboolean has_text;      /* other than white space */
  gboolean expects_lines;
  gboolean is_inside_line;
  char **version; /* or NULL */
  guint64 *size;  /* with version */
} Reader;

static gboolean
reader_read_at (GstRowReader *reader, guint64 offset, char *buffer, gsize size,
    GCancellable *cancellable, GError **error)
{
  Reader *self = (Reader *) reader;
  g_auto (GstRowDownload) download = { &self->file, offset, offset + size };

  /* The first request may be for the whole file. */
  if (g_atomic_int_compare_and_exchange (&self->is_read_by_ranges, FALSE, TRUE))
    gst_row_download_clear (&self->download);
  while (download.offset < download.end) {
    const gssize count =
        gst_row_download_read (&download, buffer + (download.offset - offset),
            download.end - download.offset, cancellable, error);

    if (count <= 0)
      return count == 0 && gst_row_fail_on_change (self->file.address, error);
  }
  return TRUE;
}

static gboolean
take_first_response (Reader *self, GError **error)
{
  const GstRowRemoteFile *file = &self->file;

  self->has_started = TRUE;
  self->parent.file_size = file->size != GST_ROW_NO_END ? file->size : 0;
  if (file->has_ranges &&
      (self->download.first_end != 0 || file->size > MAX_SIZE_TAKEN_WHOLE))
    self->parent.read_at = reader_read_at;
  if (self->version == NULL)
    return TRUE;
  if (*self->size == 0)
    *self->size = self->parent.file_size;
  if (*self->version == NULL)
    *self->version = g_strdup (file->version);
  return g_strcmp0 (*self->version, file->version) == 0 ||
      gst_row_fail_on_change (file->address, error);
}

/* The label alone proves nothing: it is what scripts send by default. */
static gboolean
refuse_web_page (Reader *self, const char *bytes, gsize size, GError **error)
{
  for (gsize i = 0; i < size && !self->has_text; i++) {
    if (bytes[i] == '<')
      return gst_row_fail (error, FORMAT,
          "{input:%s} is a web page, not a data file.\n"
          "Give the link that downloads the file itself. If that needs a login in a "
          "browser, download it there.",
          self->parent.name);
    self->has_text = bytes[i] == '\0' || strchr ("\xef\xbb\xbf \t\r\n", bytes[i]) == NULL;
  }
  return TRUE;
}

static gboolean
check_end (const Reader *self, GError **error)
{
  return self->file.size != GST_ROW_NO_END || self->file.is_chunked ||
      !self->expects_lines || !self->is_inside_line ||
      gst_row_fail (error, INCOMPLETE,
          "{input:%s} may be cut off: it stops inside a line, and the server does not "
          "tell its length.\nIf it is whole, download it first, or pipe it from curl.",
          self->parent.name);
}

static gssize
reader_read (GstRowReader *reader, char *buffer, gsize size, GCancellable *cancellable,
    GError **error)
{
  Reader *self = (Reader *) reader;
  const gssize count =
      gst_row_download_read (&self->download, buffer, size, cancellable, error);

  if (count < 0 || (!self->has_started && !take_first_response (self, error)) ||
      (self->file.is_labelled_html && !refuse_web_page (self, buffer, count, error)))
    return -1;
  /* In UTF-16, zeros may follow a line's end. */
  if (count > 0)
    self->is_inside_line = strchr ("\r\n", buffer[count - 1]) == NULL;
  return count > 0 || size == 0 || check_end (self, error) ? count : -1;
}

static void
reader_close (GstRowReader *reader)
{
  gst_row_download_clear (&((Reader *) reader)->download);
}

static void
reader_free (GstRowReader *reader)
{
  reader_close (reader);
  gst_row_remote_file_clear (&((Reader *) reader)->file);
  g_free (reader);
}

GstRowReader *
gst_row_remote_reader_new (const char *url, GError **error)
{
  GstRowAddress *address = gst_row_address_new (url, error);
  Reader *self;

  if (address == NULL)
    return NULL;
  self = g_new0 (Reader, 1);
  self->parent = (GstRowReader){ reader_read, reader_close, reader_free, address->name };
  self->file.address = address;
  self->download = (GstRowDownload){ &self->file, .end = GST_ROW_NO_END };
  if (g_regex_match_simple (NAMES_READ_BY_RANGES, address->name, G_REGEX_CASELESS, 0))
    self->download.first_end = HEAD_SIZE;
  return &self->parent;
}

void
gst_row_remote_reader_tie (GstRowReader *reader, char **version, guint64 *size)
{
  if (reader->read != reader_read)
    return;
  ((Reader *) reader)->version = version;
  ((Reader *) reader)->size = size;
}

void
gst_row_remote_reader_expect_lines (GstRowReader *reader)
{
  if (reader->read == reader_read)
    ((Reader *) reader)->expects_lines = TRUE;
}
