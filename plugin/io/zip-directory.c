/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The layouts are those of PKWARE's APPNOTE.TXT, section 4.3. */
#include "io/zip-directory.h"

#include <isa-l/crc.h>
#include <sys/stat.h>

#include "base/error.h"

#define MAGIC_SIZE 4
#define RECORD_MAGIC "PK\1\2"
#define END_MAGIC "PK\5\6"
#define END64_MAGIC "PK\6\6"
#define LOCATOR_MAGIC "PK\6\7"
#define MAX_DIRECTORY_MIB 256

/* Where the fields that are used lie in a member's record, and in those at the end. */
enum {
  RECORD_SYSTEM = 5,
  RECORD_FLAGS = 8,
  RECORD_PACKED_SIZE = 20,
  RECORD_UNPACKED_SIZE = 24,
  RECORD_NAME_SIZE = 28,
  RECORD_EXTRAS_SIZE = 30,
  RECORD_COMMENT_SIZE = 32,
  RECORD_ATTRIBUTES = 38,
  RECORD_OFFSET = 42,
  RECORD_SIZE = 46,

  END_DIRECTORY_SIZE = 12,
  END_DIRECTORY_OFFSET = 16,
  END_COMMENT_SIZE = 20,
  END_SIZE = 22,

  END64_REST_SIZE = 4,
  END64_N_ON_DISK = 24,
  END64_N_RECORDS = 32,
  END64_DIRECTORY_SIZE = 40,
  END64_DIRECTORY_OFFSET = 48,
  END64_SIZE = 56,

  LOCATOR_OFFSET = 8,
  LOCATOR_N_DISKS = 16,
  LOCATOR_SIZE = 20,
};

#define MAX_TAIL_SIZE (END64_SIZE + LOCATOR_SIZE + END_SIZE + G_MAXUINT16)

#define EXTRA_ZIP64 0x0001
#define EXTRA_UNICODE_NAME 0x7075
#define FLAG_ENCRYPTED 1
#define SYSTEM_DOS 0
#define SYSTEM_UNIX 3
#define DOS_FOLDER 0x10

typedef struct {
  const char *bytes;
  gsize size;
} Span;

static guint64
load (const char *bytes, gsize size)
{
  guint64 number = 0;

  memcpy (&number, bytes, size);
  return GUINT64_FROM_LE (number);
}

static void
store (char *bytes, gsize size, guint64 number)
{
  number = GUINT64_TO_LE (number);
  memcpy (bytes, &number, size);
}

static void
store_magic (char *bytes, const char *magic)
{
  store (bytes, MAGIC_SIZE, load (magic, MAGIC_SIZE));
}

static gboolean
has_magic (const char *bytes, const char *magic)
{
  return memcmp (bytes, magic, MAGIC_SIZE) == 0;
}

static gboolean
fail_as_damaged (const GstRowReader *file, GError **error)
{
  return gst_row_fail (error, FORMAT,
      "{input:%s} is damaged or cut off: it does not end as a ZIP archive does.\n"
      "Copy or export it again.",
      file->name);
}

/* The end */

/* A comment may hold the magic bytes, so the record whose comment ends the file comes
 * first. Some programs pad a file after it. */
static const char *
find_end (const char *tail, gsize size)
{
  const char *last = NULL;

  for (gsize end = size; end >= END_SIZE; end--) {
    const char *record = tail + end - END_SIZE;

    if (!has_magic (record, END_MAGIC))
      continue;
    if (load (record + END_COMMENT_SIZE, 2) == size - end)
      return record;
    if (last == NULL)
      last = record;
  }
  return last;
}

typedef struct {
  guint64 offset, stated_offset, size;
} Place;

/* The directory lies right before the records that end the archive. */
static gboolean
find_directory (
    GstRowReader *file, Place *place, GCancellable *cancellable, GError **error)
{
  const gsize size = MIN (file->file_size, MAX_TAIL_SIZE);
  const guint64 start = file->file_size - size;
  g_autofree char *tail = g_malloc (size + 1);
  const char *end;

  if (!file->read_at (file, start, tail, size, cancellable, error))
    return FALSE;
  if ((end = find_end (tail, size)) == NULL)
    return fail_as_damaged (file, error);
  place->size = load (end + END_DIRECTORY_SIZE, 4);
  place->stated_offset = load (end + END_DIRECTORY_OFFSET, 4);
  if (end - tail >= END64_SIZE + LOCATOR_SIZE &&
      has_magic (end - LOCATOR_SIZE, LOCATOR_MAGIC) &&
      has_magic (end - LOCATOR_SIZE - END64_SIZE, END64_MAGIC)) {
    end -= LOCATOR_SIZE + END64_SIZE;
    place->size = load (end + END64_DIRECTORY_SIZE, 8);
    place->stated_offset = load (end + END64_DIRECTORY_OFFSET, 8);
  }
  place->offset = start + (end - tail) - place->size;
  if (place->size > start + (end - tail) || place->stated_offset > place->offset)
    return fail_as_damaged (file, error);
  return place->size <= (guint64) MAX_DIRECTORY_MIB << 20 ||
      gst_row_fail (error, LIMIT,
          "{input:%s} has a list of members of more than %d MiB, which is the limit.\n"
          "Unpack it first.",
          file->name, MAX_DIRECTORY_MIB);
}

/* A member's record */

/* Empty if there is none. */
static Span
find_extra (const char *record, guint id)
{
  const char *at = record + RECORD_SIZE + load (record + RECORD_NAME_SIZE, 2);
  const char *end = at + load (record + RECORD_EXTRAS_SIZE, 2);

  for (; end - at >= 4 && load (at + 2, 2) <= (gsize) (end - at - 4);
       at += 4 + load (at + 2, 2))
    if (load (at, 2) == id)
      return (Span){ at + 4, load (at + 2, 2) };
  return (Span){ end, 0 };
}

/* A field that is all ones has its value next in @wide. */
static guint64
load_wide (const char *field, Span *wide)
{
  if (load (field, 4) != G_MAXUINT32 || wide->size < 8)
    return load (field, 4);
  *wide = (Span){ wide->bytes + 8, wide->size - 8 };
  return load (wide->bytes - 8, 8);
}

/* Info-ZIP's extra field has a version, the checksum of the name that it stands for, and
 * that name in UTF-8. */
static char *
copy_name (const char *record)
{
  Span name = { record + RECORD_SIZE, load (record + RECORD_NAME_SIZE, 2) };
  const Span extra = find_extra (record, EXTRA_UNICODE_NAME);

  if (extra.size > 5 &&
      load (extra.bytes + 1, 4) ==
          crc32_gzip_refl (0, (const guint8 *) name.bytes, name.size))
    name = (Span){ extra.bytes + 5, extra.size - 5 };
  return g_strndup (name.bytes, name.size);
}

/* A name that is not marked as UTF-8 is CP437 by the format, but UTF-8 from most Unix
 * programs. A member whose name is unreadable is called after its place. */
static char *
decode_name (const char *record, guint number)
{
  g_autofree char *name = copy_name (record);
  const gboolean is_utf8 = g_utf8_validate (name, -1, NULL);
  char *decoded = NULL;

  /* In Shift JIS, the byte of a backslash may be half of a character. */
  if (is_utf8 && strchr (name, '/') == NULL)
    g_strdelimit (name, "\\", '/');
  if (*name != '\0')
    decoded = is_utf8 ? g_utf8_normalize (name, -1, G_NORMALIZE_NFC)
                      : g_convert (name, -1, "UTF-8", "CP437", NULL, NULL, NULL);
  return decoded != NULL ? decoded : g_strdup_printf ("member_%u", number);
}

static gboolean
is_file (const GstRowZipEntry *entry)
{
  const guint64 attributes = load (entry->record + RECORD_ATTRIBUTES, 4);
  const char system = entry->record[RECORD_SYSTEM];

  return !g_str_has_suffix (entry->name, "/") &&
      !(system == SYSTEM_DOS && (attributes & DOS_FOLDER) != 0) &&
      !(system == SYSTEM_UNIX &&
          (S_ISDIR (attributes >> 16) || S_ISLNK (attributes >> 16)));
}

/* NULL if the record at @done is damaged. */
static GstRowZipEntry *
read_entry (const GstRowZipDirectory *self, const Place *place, gsize done)
{
  const char *record = self->records + done;
  GstRowZipEntry entry = { .record = record };
  Span wide;

  if (place->size - done < RECORD_SIZE || !has_magic (record, RECORD_MAGIC))
    return NULL;
  entry.record_size = RECORD_SIZE + load (record + RECORD_NAME_SIZE, 2) +
      load (record + RECORD_EXTRAS_SIZE, 2) + load (record + RECORD_COMMENT_SIZE, 2);
  if (entry.record_size > place->size - done)
    return NULL;
  wide = find_extra (record, EXTRA_ZIP64);
  entry.size = load_wide (record + RECORD_UNPACKED_SIZE, &wide);
  load_wide (record + RECORD_PACKED_SIZE, &wide);
  entry.stated_offset = load_wide (record + RECORD_OFFSET, &wide);
  if (entry.stated_offset >= place->stated_offset)
    return NULL;
  entry.offset = entry.stated_offset + (place->offset - place->stated_offset);
  entry.is_encrypted = (record[RECORD_FLAGS] & FLAG_ENCRYPTED) != 0;
  entry.name = decode_name (record, self->entries->len + 1);
  return g_memdup2 (&entry, sizeof entry);
}

/* The directory */

static int
compare_offsets (gconstpointer a, gconstpointer b)
{
  const GstRowZipEntry *first = *(GstRowZipEntry *const *) a;
  const GstRowZipEntry *second = *(GstRowZipEntry *const *) b;

  return (first->offset > second->offset) - (first->offset < second->offset);
}

static void
free_entry (gpointer entry)
{
  g_free (((GstRowZipEntry *) entry)->name);
  g_free (entry);
}

/* A member ends where the next one starts. */
static void
keep_files (GstRowZipDirectory *self, guint64 end)
{
  GPtrArray *all = self->entries;

  g_ptr_array_sort (all, compare_offsets);
  g_ptr_array_set_free_func (all, NULL);
  self->entries = g_ptr_array_new_with_free_func (free_entry);
  for (guint i = 0; i < all->len; i++) {
    GstRowZipEntry *entry = all->pdata[i];

    entry->end = i + 1 < all->len ? ((GstRowZipEntry *) all->pdata[i + 1])->offset : end;
    if (is_file (entry))
      g_ptr_array_add (self->entries, entry);
    else
      free_entry (entry);
  }
  g_ptr_array_unref (all);
}

GstRowZipDirectory *
gst_row_zip_directory_read (GstRowReader *file, GCancellable *cancellable, GError **error)
{
  g_autoptr (GstRowZipDirectory) self = g_new0 (GstRowZipDirectory, 1);
  Place place = { 0 };

  self->file = file;
  self->entries = g_ptr_array_new_with_free_func (free_entry);
  if (!find_directory (file, &place, cancellable, error))
    return NULL;
  self->records = g_malloc (place.size + 1);
  if (!file->read_at (file, place.offset, self->records, place.size, cancellable, error))
    return NULL;
  for (gsize done = 0; done < place.size;) {
    GstRowZipEntry *entry = read_entry (self, &place, done);

    if (entry == NULL) {
      fail_as_damaged (file, error);
      return NULL;
    }
    g_ptr_array_add (self->entries, entry);
    done += entry->record_size;
  }
  keep_files (self, place.offset);
  return g_steal_pointer (&self);
}

void
gst_row_zip_directory_free (GstRowZipDirectory *self)
{
  g_ptr_array_unref (self->entries);
  g_free (self->records);
  g_free (self);
}

GStrv
gst_row_zip_directory_list_names (const GstRowZipDirectory *self)
{
  GStrv names = g_new0 (char *, self->entries->len + 1);

  for (guint i = 0; i < self->entries->len; i++)
    names[i] = g_strdup (((GstRowZipEntry *) self->entries->pdata[i])->name);
  return names;
}

GBytes *
gst_row_zip_directory_write (const GstRowZipEntry *entry, guint64 offset)
{
  const gsize size = entry->record_size + END64_SIZE + LOCATOR_SIZE + END_SIZE;
  char *bytes = g_malloc0 (size), *end64 = bytes + entry->record_size;
  char *locator = end64 + END64_SIZE, *end = locator + LOCATOR_SIZE;

  memcpy (bytes, entry->record, entry->record_size);
  store_magic (end64, END64_MAGIC);
  store (end64 + END64_REST_SIZE, 8, END64_SIZE - END64_REST_SIZE - 8);
  store (end64 + END64_N_ON_DISK, 8, 1);
  store (end64 + END64_N_RECORDS, 8, 1);
  store (end64 + END64_DIRECTORY_SIZE, 8, entry->record_size);
  store (end64 + END64_DIRECTORY_OFFSET, 8, offset);
  store_magic (locator, LOCATOR_MAGIC);
  store (locator + LOCATOR_OFFSET, 8, offset + entry->record_size);
  store (locator + LOCATOR_N_DISKS, 4, 1);
  store_magic (end, END_MAGIC);
  store (end + END_DIRECTORY_SIZE, 8, G_MAXUINT64);
  return g_bytes_new_take (bytes, size);
}
