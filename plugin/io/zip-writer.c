/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io/zip-writer.h"

#include "base/error.h"
#include "io/archive-library.h"

typedef struct {
  GstRowOutput parent;
  const GstRowArchiveLibrary *library;
  struct archive *archive;
  GPtrArray *members;
  guint n_started;
  GstRowReader *member; /* that is being packed, or NULL */
  gboolean has_ended;
  GstRowBlock *packed; /* and not handed out yet */
  char buffer[64 << 10];
} Zip;

static la_ssize_t
collect (struct archive *archive, void *data, const void *bytes, size_t size)
{
  gst_row_block_append (&((Zip *) data)->packed, bytes, size);
  return (la_ssize_t) size;
}

static gboolean
fail (const Zip *self, GError **error)
{
  const char *cause = self->library->error_string (self->archive);

  return gst_row_fail (error, IO, "cannot make a ZIP archive: %s.",
      cause != NULL ? cause : "libarchive gives no reason");
}

/* A member without a time is dated 1980-01-01, in any time zone. */
static gboolean
start_member (Zip *self, GError **error)
{
  struct archive_entry *entry = self->library->entry_new ();
  int status;

  self->member = self->members->pdata[self->n_started++];
  self->library->entry_set_pathname (entry, self->member->name);
  self->library->entry_set_mode (entry, AE_IFREG | 0644);
  self->library->entry_set_size (entry, (la_int64_t) self->member->file_size);
  status = self->library->write_header (self->archive, entry);
  self->library->entry_free (entry);
  return status == ARCHIVE_OK || fail (self, error);
}

static gboolean
continue_member (Zip *self, GCancellable *cancellable, GError **error)
{
  gssize count = self->member->read (
      self->member, self->buffer, sizeof self->buffer, cancellable, error);

  if (count <= 0) {
    self->member = NULL;
    return count == 0;
  }
  return self->library->write_data (self->archive, self->buffer, count) == count ||
      fail (self, error);
}

static gboolean
advance (Zip *self, GCancellable *cancellable, GError **error)
{
  if (self->member != NULL)
    return continue_member (self, cancellable, error);
  if (self->n_started < self->members->len)
    return start_member (self, error);
  self->has_ended = TRUE;
  return self->library->write_close (self->archive) == ARCHIVE_OK || fail (self, error);
}

static GstRowBlock *
zip_next (GstRowOutput *output, GCancellable *cancellable, GError **error)
{
  Zip *self = (Zip *) output;
  GstRowBlock *block;

  while (!self->has_ended && self->packed->size < sizeof self->buffer)
    if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
        !advance (self, cancellable, error))
      return NULL;
  if (self->packed->size == 0)
    return NULL;
  block = self->packed;
  self->packed = gst_row_block_new (0);
  return block;
}

static void
zip_close (GstRowOutput *output)
{
  const GPtrArray *members = ((Zip *) output)->members;

  for (guint i = 0; i < members->len; i++)
    gst_row_reader_close (members->pdata[i]);
}

static void
zip_free (GstRowOutput *output)
{
  Zip *self = (Zip *) output;

  /* This comes first, since it may still call collect(). */
  self->library->write_free (self->archive);
  g_ptr_array_unref (self->members);
  gst_row_owner_unref (self->packed);
  g_free (self);
}

GstRowOutput *
gst_row_zip_output_new (GPtrArray *members, GError **error)
{
  const GstRowArchiveLibrary *library = gst_row_archive_library_get (error);
  Zip *self;

  if (library == NULL)
    return NULL;
  self = g_new0 (Zip, 1);
  self->parent = (GstRowOutput){ zip_next, zip_close, zip_free, TRUE };
  self->library = library;
  self->members = g_ptr_array_ref (members);
  self->packed = gst_row_block_new (0);
  self->archive = library->write_new ();
  library->write_set_format_zip (self->archive);
  library->write_set_options (self->archive, "zip:compression-level=3");
  /* Otherwise the archive is padded with zeros, as for a tape. */
  library->write_set_bytes_per_block (self->archive, 0);
  if (library->write_open (self->archive, self, NULL, collect, NULL) == ARCHIVE_OK)
    return &self->parent;
  fail (self, error);
  zip_free (&self->parent);
  return NULL;
}
