/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* libarchive unpacks and checks the member. So that it reads nothing else, it is shown an
 * archive with only this member: zeros, the member, zeros, and a directory. */
#include "io/zip-reader.h"

#include "base/error.h"
#include "io/archive-library.h"
#include "io/prefetcher.h"

/* More than the stretch at an archive's end that libarchive searches. */
#define PADDING_SIZE ((guint64) 128 << 10)
#define ZEROS_SIZE ((guint64) 16 << 10)

typedef struct {
  GstRowReader parent;
  GstRowPrefetcher *bytes; /* NULL once it is closed */
  GstRowByteRange range;   /* in the file; it starts after what has been released */
  guint64 shift;           /* an offset in the file, less the one that is shown */
  const GstRowArchiveLibrary *library;
  struct archive *archive; /* NULL before the first read */
  GCancellable *cancellable;
  GError *error;  /* of the file */
  guint32 n_left; /* unpacked bytes, modulo 2^32, as some programs state them */

  /* Of the archive that is shown. */
  guint64 offset, member_start, member_end, directory_start;
  GBytes *directory;
  char buffer[64 << 10];
} Member;

static la_ssize_t
read_member (Member *self)
{
  const guint64 offset = self->offset + self->shift;
  const gsize count = MIN (sizeof self->buffer, self->member_end - self->offset);

  gst_row_prefetcher_release (self->bytes, self->range.offset, offset);
  self->range.offset = MAX (self->range.offset, offset);
  return self->error == NULL &&
          gst_row_prefetcher_read (
              self->bytes, offset, self->buffer, count, self->cancellable, &self->error)
      ? (la_ssize_t) count
      : -1;
}

static la_ssize_t
read_archive (struct archive *archive, void *data, const void **buffer)
{
  Member *self = data;
  la_ssize_t count;

  *buffer = self->buffer;
  if (self->offset >= self->directory_start) {
    gsize size;
    const char *bytes = g_bytes_get_data (self->directory, &size);
    const gsize done = MIN (self->offset - self->directory_start, size);

    *buffer = bytes + done;
    count = (la_ssize_t) (size - done);
  } else if (self->offset >= self->member_start && self->offset < self->member_end) {
    count = read_member (self);
  } else {
    const guint64 end =
        self->offset < self->member_start ? self->member_start : self->directory_start;

    count = (la_ssize_t) MIN (ZEROS_SIZE, end - self->offset);
    memset (self->buffer, 0, count);
  }
  self->offset += MAX (count, 0);
  return count;
}

static la_int64_t
seek_archive (struct archive *archive, void *data, la_int64_t offset, int whence)
{
  Member *self = data;

  if (whence == SEEK_CUR)
    offset += (la_int64_t) self->offset;
  else if (whence == SEEK_END)
    offset += (la_int64_t) (self->directory_start + g_bytes_get_size (self->directory));
  if (offset < 0)
    return ARCHIVE_FATAL;
  self->offset = offset;
  return offset;
}

/* Without it, libarchive reads what it skips. */
static la_int64_t
skip_archive (struct archive *archive, void *data, la_int64_t size)
{
  ((Member *) data)->offset += size;
  return size;
}

static gboolean
start (Member *self)
{
  const GstRowArchiveLibrary *library = self->library;
  struct archive_entry *entry;
  int status;

  self->archive = library->read_new ();
  library->read_support_format_zip_seekable (self->archive);
  library->read_set_seek_callback (self->archive, seek_archive);
  library->read_set_skip_callback (self->archive, skip_archive);
  if (library->read_open (self->archive, self, NULL, read_archive, NULL) != ARCHIVE_OK)
    return FALSE;
  /* It warns of a name that the locale cannot hold. */
  status = library->read_next_header (self->archive, &entry);
  return status == ARCHIVE_OK || status == ARCHIVE_WARN;
}

static void
fail (Member *self, GError **error)
{
  const char *given = self->library->error_string (self->archive);
  g_autofree char *cause =
      g_utf8_make_valid (given != NULL ? given : "it cannot be unpacked", -1);

  if (self->error != NULL)
    g_propagate_error (error, g_error_copy (self->error));
  else
    gst_row_set_error (error, FORMAT,
        "{input:%s} is damaged or cut off, or packed in a rare way: %s.\n"
        "Copy or export it again, or unpack it first.",
        self->parent.name, g_strchomp (cause));
}

static gssize
member_read (GstRowReader *reader, char *buffer, gsize size, GCancellable *cancellable,
    GError **error)
{
  Member *self = (Member *) reader;
  gssize count = -1;

  self->cancellable = cancellable;
  if (self->archive != NULL || start (self))
    count = self->library->read_data (self->archive, buffer, size);
  self->n_left -= (guint32) MAX (count, 0);
  /* libarchive gives no bytes if a damaged header makes the member look like a folder. */
  if (self->error == NULL &&
      (count > 0 || (count == 0 && (size == 0 || self->n_left == 0))))
    return count;
  fail (self, error);
  return -1;
}

static void
member_close (GstRowReader *reader)
{
  g_clear_pointer (&((Member *) reader)->bytes, gst_row_prefetcher_free);
}

static void
member_free (GstRowReader *reader)
{
  Member *self = (Member *) reader;

  if (self->archive != NULL)
    self->library->read_free (self->archive);
  member_close (reader);
  g_bytes_unref (self->directory);
  g_clear_error (&self->error);
  g_free ((char *) reader->name);
  g_free (self);
}

static GstRowReader *
member_new (GstRowReader *file, const GstRowZipEntry *entry, GError **error)
{
  const GstRowArchiveLibrary *library = gst_row_archive_library_get (error);
  Member *self;

  if (library == NULL)
    return NULL;
  self = g_new0 (Member, 1);
  self->parent = (GstRowReader){ member_read, member_close, member_free,
    g_strconcat (file->name, "#", entry->name, NULL), file->never_waits,
    file->file_size };
  self->range = (GstRowByteRange){ entry->offset, entry->end };
  self->bytes = gst_row_prefetcher_new (file, &self->range, 1, 1);
  self->shift = entry->offset - entry->stated_offset;
  self->library = library;
  self->n_left = (guint32) entry->size;
  self->member_start = entry->stated_offset;
  self->member_end = entry->end - self->shift;
  self->directory_start = self->member_end + PADDING_SIZE;
  self->directory = gst_row_zip_directory_write (entry, self->directory_start);
  return &self->parent;
}

GstRowReader *
gst_row_zip_open (const GstRowZipDirectory *archive, const char *name, GError **error)
{
  for (guint i = 0; i < archive->entries->len; i++) {
    const GstRowZipEntry *entry = archive->entries->pdata[i];
    g_autoptr (GstRowReader) member = NULL;

    if (!g_str_equal (entry->name, name))
      continue;
    member = member_new (archive->file, entry, error);
    if (member == NULL || !entry->is_encrypted)
      return g_steal_pointer (&member);
    gst_row_set_error (error, FORMAT,
        "{input:%s} is encrypted.\nUnpack it with its password first, as with unzip.",
        member->name);
    return NULL;
  }
  gst_row_set_error (
      error, FORMAT, "{input:%s} has no member %s.", archive->file->name, name);
  return NULL;
}
