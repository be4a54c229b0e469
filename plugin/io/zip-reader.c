/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io/zip-reader.h"

#include <locale.h>

#include "base/error.h"
#include "io/archive-library.h"

/* The end record, whose last two bytes are the size of the comment that follows it. */
#define END_MAGIC "PK\5\6"
#define END_SIZE 22

typedef struct {
  GstRowReader parent;
  GstRowReader *file;
  const GstRowArchiveLibrary *library;
  struct archive *archive;
  struct archive_entry *entry; /* that it is at */
  guint n_entries;             /* so far */
  gint64 offset;               /* its own, so that several members can be open */
  gint64 size;                 /* of the archive without its comment */
  char buffer[64 << 10];
} Member;

/* Where the archive's comment starts. libarchive looks for the end record only in the
 * last 16 KiB, and takes a comment's bytes for one, so it is shown the file up to here.
 */
static gint64
find_comment (GstRowReader *file)
{
  gint64 size = (gint64) MIN (file->file_size, END_SIZE + G_MAXUINT16);
  gint64 start = (gint64) file->file_size - size;
  g_autofree guint8 *tail = g_malloc (size);

  if (file->read_at (file, start, (char *) tail, size, NULL, NULL))
    for (gint64 end = size; end >= END_SIZE; end--)
      if ((tail[end - 2] | tail[end - 1] << 8) == size - end &&
          memcmp (tail + end - END_SIZE, END_MAGIC, strlen (END_MAGIC)) == 0)
        return start + end;
  return (gint64) file->file_size;
}

static la_ssize_t
read_file (struct archive *archive, void *data, const void **buffer)
{
  Member *self = data;
  gint64 rest = MAX (self->size - self->offset, 0);
  gssize count = MIN ((gint64) sizeof self->buffer, rest);

  if (!self->file->read_at (self->file, self->offset, self->buffer, count, NULL, NULL))
    count = -1;
  self->offset += MAX (count, 0);
  *buffer = self->buffer;
  return count;
}

static la_int64_t
seek_file (struct archive *archive, void *data, la_int64_t offset, int whence)
{
  Member *self = data;

  if (whence != SEEK_SET)
    offset += whence == SEEK_CUR ? self->offset : self->size;
  return offset < 0 ? ARCHIVE_FATAL : (self->offset = offset);
}

static gboolean
fail (const Member *self, GError **error)
{
  const char *given = self->library->error_string (self->archive);
  g_autofree char *cause =
      g_utf8_make_valid (given != NULL ? given : "it cannot be unpacked", -1);

  return gst_row_fail (error, FORMAT,
      "{input:%s} is damaged or cut off, or packed in a rare way: %s.\n"
      "Copy or export it again, or unpack it first.",
      self->parent.name != NULL ? self->parent.name : self->file->name,
      g_strchomp (cause));
}

static gssize
member_read (GstRowReader *reader, char *buffer, gsize size, GCancellable *cancellable,
    GError **error)
{
  Member *self = (Member *) reader;
  gssize count = self->library->read_data (self->archive, buffer, size);

  if (count < 0)
    fail (self, error);
  return MAX (count, -1);
}

static void
member_free (GstRowReader *reader)
{
  Member *self = (Member *) reader;

  self->library->read_free (self->archive);
  g_free ((char *) reader->name);
  g_free (self);
}

/* Stands before the first member. */
static GstRowReader *
open_archive (GstRowReader *file, GError **error)
{
  const GstRowArchiveLibrary *library = gst_row_archive_library_get (error);
  Member *self;

  if (library == NULL)
    return NULL;
  self = g_new0 (Member, 1);
  self->parent =
      (GstRowReader){ member_read, NULL, member_free, NULL, TRUE, file->file_size };
  self->file = file;
  self->size = find_comment (file);
  self->library = library;
  self->archive = library->read_new ();
  library->read_support_format_zip_seekable (self->archive);
  library->read_set_seek_callback (self->archive, seek_file);
  if (library->read_open (self->archive, self, NULL, read_file, NULL) == ARCHIVE_OK)
    return &self->parent;
  gst_row_set_error (error, FORMAT,
      "{input:%s} is damaged or cut off: it does not end as a ZIP archive does.\n"
      "Copy or export it again.",
      file->name);
  member_free (&self->parent);
  return NULL;
}

/* libarchive converts a name to the thread's locale, and drops one that does not fit. */
static int
read_header (Member *self, const char **name)
{
  locale_t utf8 = newlocale (LC_CTYPE_MASK, "C.UTF-8", (locale_t) 0);
  locale_t before = uselocale (utf8);
  int status = self->library->read_next_header (self->archive, &self->entry);

  if (status == ARCHIVE_OK || status == ARCHIVE_WARN)
    *name = self->library->entry_pathname (self->entry);
  uselocale (before);
  if (utf8 != (locale_t) 0)
    freelocale (utf8);
  return status;
}

/* A name that is not marked as UTF-8 is CP437 by the format, but UTF-8 from most Unix
 * programs. A member whose name is unreadable is called after its place. */
static char *
decode_name (const char *name, guint number)
{
  char *decoded = NULL;

  if (name != NULL && *name != '\0')
    decoded = g_utf8_validate (name, -1, NULL)
        ? g_utf8_normalize (name, -1, G_NORMALIZE_NFC)
        : g_convert (name, -1, "UTF-8", "CP437", NULL, NULL, NULL);
  return decoded != NULL ? decoded : g_strdup_printf ("member_%u", number);
}

/* Moves to the next file, and gives its name. NULL at the end and on an error. */
static char *
next_member (Member *self, GError **error)
{
  const char *name = NULL;
  int status;

  while ((status = read_header (self, &name)) == ARCHIVE_OK || status == ARCHIVE_WARN) {
    mode_t type = self->library->entry_filetype (self->entry);

    self->n_entries++;
    if (type != AE_IFDIR && type != AE_IFLNK)
      return decode_name (name, self->n_entries);
  }
  if (status != ARCHIVE_EOF)
    fail (self, error);
  return NULL;
}

static void
free_entry (gpointer entry)
{
  g_free (((GstRowZipEntry *) entry)->name);
  g_free (entry);
}

GPtrArray *
gst_row_zip_list_entries (GstRowReader *archive, GError **error)
{
  g_autoptr (GPtrArray) entries = g_ptr_array_new_with_free_func (free_entry);
  /* libarchive does not know an archive that has only its end record. */
  g_autoptr (GstRowReader) reader =
      find_comment (archive) != END_SIZE ? open_archive (archive, error) : NULL;
  Member *self = (Member *) reader;
  char *name;

  while (self != NULL && (name = next_member (self, error)) != NULL) {
    GstRowZipEntry entry = { name,
      self->library->entry_size_is_set (self->entry) &&
          self->library->entry_size (self->entry) == 0 };

    g_ptr_array_add (entries, g_memdup2 (&entry, sizeof entry));
  }
  return *error == NULL ? g_steal_pointer (&entries) : NULL;
}

GStrv
gst_row_zip_list (GstRowReader *archive, GError **error)
{
  g_autoptr (GPtrArray) entries = gst_row_zip_list_entries (archive, error);
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  if (entries == NULL)
    return NULL;
  for (guint i = 0; i < entries->len; i++)
    g_strv_builder_add (names, ((GstRowZipEntry *) entries->pdata[i])->name);
  return g_strv_builder_end (names);
}

static gboolean
move_to (Member *self, const char *name, GError **error)
{
  for (;;) {
    g_autofree char *found = next_member (self, error);

    if (found == NULL)
      return *error == NULL &&
          gst_row_fail (
              error, FORMAT, "{input:%s} has no member %s.", self->file->name, name);
    if (g_str_equal (found, name))
      return TRUE;
  }
}

GstRowReader *
gst_row_zip_open (GstRowReader *archive, const char *name, GError **error)
{
  g_autoptr (GstRowReader) reader = open_archive (archive, error);
  Member *self = (Member *) reader;

  if (self == NULL || !move_to (self, name, error))
    return NULL;
  reader->name = g_strconcat (archive->name, "#", name, NULL);
  if (!self->library->entry_is_encrypted (self->entry))
    return g_steal_pointer (&reader);
  gst_row_set_error (error, FORMAT,
      "{input:%s} is encrypted.\nUnpack it with its password first, as with unzip.",
      reader->name);
  return NULL;
}
