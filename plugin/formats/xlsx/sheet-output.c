/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An output that a flush restarts is freed and made anew. It then finishes last, and
 * packs again. */
#include "formats/xlsx/sheet-output.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "formats/xlsx/sheet-name.h"
#include "io/descriptor.h"

struct _GstRowSheetOutput {
  char *path, *sheet, *identity;
  gconstpointer job;
  guint rank;
  GstRowWarnings warnings;
  GPtrArray *tabs;     /* under the lock; NULL until it has finished */
  gboolean has_packed; /* under the lock */

  GPtrArray *packed_tabs; /* a reference to the tabs of each output */
  GstRowXlsxPackage *package;
  GstRowOutput *bytes;
  struct stat old; /* of the workbook, before it was read for packing */
  int folder_fd;   /* while the workbook is reserved, else -1 */
};

static GMutex lock;
static GList *outputs; /* of the process, by their ranks */

static gboolean
shares_file (const GstRowSheetOutput *self, const GstRowSheetOutput *other)
{
  return self == other ||
      (self->job == other->job && self->identity != NULL &&
          g_strcmp0 (self->identity, other->identity) == 0);
}

static gboolean
check_distinct (const char *path, const char *one, const char *other, GError **error)
{
  g_autofree char *name = NULL, *quoted = NULL;

  if (one != NULL && other != NULL && !gst_row_sheet_names_match (one, other))
    return TRUE;
  name = g_filename_display_name (path);
  if (one == NULL || other == NULL)
    return gst_row_fail (error, SETTINGS,
        "several outputs go to %s, and not all of them name a sheet.\n"
        "Name one for each after a #, as in report.xlsx#Matched.",
        name);
  quoted = gst_row_quote (one, -1);
  return gst_row_fail (error, SETTINGS,
      "two outputs go to the sheet %s of %s%s.\nGive each a name of its own.", quoted,
      name, g_str_equal (one, other) ? "" : ", since letter case does not count");
}

static int
compare_ranks (gconstpointer a, gconstpointer b)
{
  const GstRowSheetOutput *one = a, *other = b;

  return (one->rank > other->rank) - (one->rank < other->rank);
}

GstRowSheetOutput *
gst_row_sheet_output_new (const GstRowSheetOutputOptions *options, GError **error)
{
  GstRowSheetOutput *self = g_new (GstRowSheetOutput, 1);
  gboolean is_distinct = TRUE;

  *self = (GstRowSheetOutput){ g_strdup (options->path), g_strdup (options->sheet),
    g_strdup (options->identity), options->job, options->rank, options->warnings,
    .folder_fd = -1 };
  g_mutex_lock (&lock);
  for (GList *link = outputs; is_distinct && link != NULL; link = link->next)
    is_distinct = !shares_file (self, link->data) ||
        check_distinct (
            self->path, self->sheet, ((GstRowSheetOutput *) link->data)->sheet, error);
  if (is_distinct)
    outputs = g_list_insert_sorted (outputs, self, compare_ranks);
  g_mutex_unlock (&lock);
  if (!is_distinct)
    g_clear_pointer (&self, gst_row_sheet_output_free);
  return self;
}

void
gst_row_sheet_output_free (GstRowSheetOutput *self)
{
  g_mutex_lock (&lock);
  outputs = g_list_remove (outputs, self);
  g_mutex_unlock (&lock);
  gst_row_sheet_output_release (self);
  g_clear_pointer (&self->bytes, gst_row_output_free);
  g_clear_pointer (&self->package, gst_row_xlsx_package_free);
  g_clear_pointer (&self->packed_tabs, g_ptr_array_unref);
  g_clear_pointer (&self->tabs, g_ptr_array_unref);
  g_free (self->path);
  g_free (self->sheet);
  g_free (self->identity);
  g_free (self);
}

const char *
gst_row_sheet_output_get_sheet (const GstRowSheetOutput *self)
{
  return self->sheet;
}

/* All zeros unless there is a file whose other sheets are to be kept. */
static struct stat
find_old (const GstRowSheetOutput *self)
{
  struct stat status;

  return self->sheet != NULL && stat (self->path, &status) == 0 &&
          S_ISREG (status.st_mode)
      ? status
      : (struct stat){ 0 };
}

gboolean
gst_row_sheet_output_check (const GstRowSheetOutput *self, gboolean *replaces,
    GCancellable *cancellable, GError **error)
{
  g_autoptr (GstRowXlsxPackage) package = NULL;

  *replaces = FALSE;
  if (find_old (self).st_size == 0)
    return TRUE;
  package = gst_row_xlsx_package_new (self->path, cancellable, error);
  return package != NULL &&
      gst_row_xlsx_package_check (package, self->sheet, replaces, cancellable, error);
}

/* The tabs of each output of the file, or NULL if one has none yet. */
static GPtrArray *
collect (GstRowSheetOutput *self, GPtrArray *tabs)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  g_autoptr (GPtrArray) all =
      g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);

  self->tabs = g_ptr_array_ref (tabs);
  for (GList *link = outputs; link != NULL; link = link->next) {
    GstRowSheetOutput *other = link->data;

    if (!shares_file (self, other))
      continue;
    if (other->tabs == NULL)
      return NULL;
    g_ptr_array_add (all, g_ptr_array_ref (other->tabs));
  }
  for (GList *link = outputs; link != NULL; link = link->next)
    if (shares_file (self, link->data))
      ((GstRowSheetOutput *) link->data)->has_packed = link->data == self;
  return g_steal_pointer (&all);
}

GstRowOutput *
gst_row_sheet_output_finish (
    GstRowSheetOutput *self, GPtrArray *tabs, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) all = g_ptr_array_new ();

  if ((self->packed_tabs = collect (self, tabs)) == NULL)
    return NULL;
  for (guint i = 0; i < self->packed_tabs->len; i++)
    g_ptr_array_extend (all, self->packed_tabs->pdata[i], NULL, NULL);
  /* A summary's title is known only now. */
  for (guint i = 0; i < all->len; i++)
    for (guint j = 0; j < i; j++)
      if (!check_distinct (self->path, ((GstRowXlsxTab *) all->pdata[i])->title,
              ((GstRowXlsxTab *) all->pdata[j])->title, error))
        return NULL;
  self->old = find_old (self);
  self->package = gst_row_xlsx_package_new (
      self->old.st_size > 0 ? self->path : NULL, cancellable, error);
  if (self->package != NULL)
    self->bytes = gst_row_xlsx_package_pack (
        self->package, all, &self->warnings, cancellable, error);
  return self->bytes;
}

gboolean
gst_row_sheet_output_has_packed (const GstRowSheetOutput *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  return self->has_packed;
}

/* The workbook may not exist yet, so its name picks a byte of its folder to lock. A
 * folder takes only shared locks: each run sets one, and then looks for another's.
 * Returns FALSE if it finds one. */
static gboolean
lock_name (GstRowSheetOutput *self)
{
  g_autofree char *real = realpath (self->path, NULL);
  g_autofree char *folder = g_path_get_dirname (real != NULL ? real : self->path);
  g_autofree char *name = g_path_get_basename (real != NULL ? real : self->path);
  struct flock byte = { .l_type = F_RDLCK, .l_start = g_str_hash (name), .l_len = 1 };

  self->folder_fd = open (folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  fcntl (self->folder_fd, F_OFD_SETLK, &byte);
  byte.l_type = F_WRLCK;
  return fcntl (self->folder_fd, F_OFD_GETLK, &byte) != 0 || byte.l_type == F_UNLCK;
}

static gboolean
is_unchanged (const GstRowSheetOutput *self)
{
  const struct stat now = find_old (self), *old = &self->old;

  return now.st_ino == old->st_ino && now.st_size == old->st_size &&
      now.st_mtim.tv_sec == old->st_mtim.tv_sec &&
      now.st_mtim.tv_nsec == old->st_mtim.tv_nsec;
}

gboolean
gst_row_sheet_output_reserve (GstRowSheetOutput *self, GError **error)
{
  g_autofree char *name = g_filename_display_name (self->path);

  if (lock_name (self) && is_unchanged (self))
    return TRUE;
  gst_row_sheet_output_release (self);
  return gst_row_fail (error, IO,
      "%s was saved by another program meanwhile, whose changes would be lost.\n"
      "Run this again.",
      name);
}

void
gst_row_sheet_output_release (GstRowSheetOutput *self)
{
  gst_row_descriptor_close (&self->folder_fd);
}
