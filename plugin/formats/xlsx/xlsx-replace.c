/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A workbook's other sheets cannot be carried over: their formulas, charts and pivot
 * tables would refer to cells that are gone. So a workbook that would lose one is not
 * replaced. */
#include "formats/xlsx/xlsx-replace.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "formats/format.h"
#include "formats/xlsx/workbook.h"
#include "io/descriptor.h"
#include "io/zip-reader.h"

#define WAY_OUT "Write to another file, or delete this one first."

typedef struct {
  GstRowReader parent;
  int fd;
} File;

typedef struct {
  GstRowParts parent;
  GstRowZipDirectory *directory;
  guint n_sheet_parts; /* going by their paths */
} Archive;

static gboolean
file_read_at (GstRowReader *reader, guint64 offset, char *buffer, gsize size,
    GCancellable *cancellable, GError **error)
{
  return gst_row_descriptor_read_at (
      ((File *) reader)->fd, reader->name, offset, buffer, size, error);
}

/* Without the shared strings, which can be large and name no sheet. */
static GStrv
list_parts (GstRowParts *parts, GCancellable *cancellable, GError **error)
{
  Archive *self = (Archive *) parts;
  g_auto (GStrv) paths = gst_row_zip_directory_list_names (self->directory);
  g_autoptr (GStrvBuilder) kept = g_strv_builder_new ();

  for (GStrv path = paths; *path != NULL; path++) {
    self->n_sheet_parts += g_regex_match_simple ("sheets/[^/]+$", *path, 0, 0);
    if (!g_str_has_suffix (*path, "/sharedStrings.xml"))
      g_strv_builder_add (kept, *path);
  }
  return g_strv_builder_end (kept);
}

static GstRowReader *
open_part (GstRowParts *parts, const char *path, GError **error)
{
  return gst_row_zip_open (((Archive *) parts)->directory, path, error);
}

/* Empty if the file is no workbook. NULL if it may have several, which cannot be
 * listed. */
static GStrv
list_sheets (int fd, const char *name, GCancellable *cancellable)
{
  File file = { { .name = name, .never_waits = TRUE, .read_at = file_read_at }, fd };
  Archive archive = { { .list = list_parts, .open = open_part, .name = name } };
  g_autoptr (GstRowZipDirectory) directory = NULL;
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  g_autoptr (GstRowWorkbook) book = NULL;
  g_autoptr (GError) failure = NULL;
  struct stat status;
  char start[4];

  if (fstat (fd, &status) != 0 || pread (fd, start, sizeof start, 0) != sizeof start)
    return g_strv_builder_end (names);
  /* An old workbook, or one with a password. */
  if (gst_row_magic_matches ((GstRowMagic) GST_ROW_OLE_MAGIC, start, sizeof start))
    return NULL;
  if (memcmp (start, "PK", strlen ("PK")) == 0) {
    file.parent.file_size = status.st_size;
    directory = gst_row_zip_directory_read (&file.parent, cancellable, &failure);
  }
  if ((archive.directory = directory) != NULL)
    book = gst_row_workbook_read (&archive.parent, cancellable, &failure);
  if (book == NULL && archive.n_sheet_parts > 1)
    return NULL;
  for (guint i = 0; book != NULL && i < book->sheets->len; i++)
    g_strv_builder_add (names, g_array_index (book->sheets, GstRowSheet, i).name);
  return g_strv_builder_end (names);
}

/* Those of @old that are not among @kept, for a message. */
static char *
describe_lost (GStrv old, GStrv kept)
{
  GString *list = g_string_new (NULL);

  for (; *old != NULL; old++) {
    g_autofree char *quoted = gst_row_quote (*old, -1);

    if (kept == NULL || !g_strv_contains ((const char *const *) kept, *old))
      g_string_append_printf (list, "%s%s", list->len > 0 ? ", " : "", quoted);
  }
  return g_string_free (list, FALSE);
}

gboolean
gst_row_xlsx_check_replacement (const char *path, const char *name, int new_fd,
    GCancellable *cancellable, GError **error)
{
  int old_fd = open (path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  g_auto (GStrv) old = NULL, kept = NULL;
  g_autofree char *lost = NULL;

  if (old_fd < 0)
    return TRUE;
  old = list_sheets (old_fd, name, cancellable);
  close (old_fd);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;
  if (old == NULL)
    return gst_row_fail (error, IO,
        "%s is a workbook that may have several sheets, which replacing it would drop.\n" WAY_OUT,
        name);
  if (g_strv_length (old) < 2)
    return TRUE;
  kept = list_sheets (new_fd, name, NULL);
  lost = describe_lost (old, kept);
  return *lost == '\0' ||
      gst_row_fail (error, IO,
          "%s is a workbook of several sheets, and replacing it would drop %s.\n" WAY_OUT,
          name, lost);
}
