/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which files a job reads and writes, so that it destroys none of its inputs. */
#include <sys/stat.h>

#include "formats/xlsx/sheet-name.h"
#include "pads/job-private.h"

/* An input and an output clash if their claims are of one kind. */
typedef enum {
  CLAIM_DESCRIPTOR,
  CLAIM_WHOLE,
  CLAIM_SHEET, /* only of an output, which keeps the rest of its workbook */
} ClaimKind;

typedef struct {
  gpointer user;
  dev_t device;
  ino_t inode;
  ClaimKind kind;
  char *input; /* NULL for an output */
  char *set;   /* of an output: a folder or glob that it is left out of, or NULL */
} Claim;

static void
clear_claim (gpointer claim)
{
  g_free (((Claim *) claim)->input);
  g_free (((Claim *) claim)->set);
}

GArray *
gst_row_job_claims_new (void)
{
  GArray *claims = g_array_new (FALSE, FALSE, sizeof (Claim));

  g_array_set_clear_func (claims, clear_claim);
  return claims;
}

static gboolean
fail_on_claim (ClaimKind kind, const char *input, GError **error)
{
  if (kind == CLAIM_WHOLE)
    return gst_row_fail (error, SETTINGS,
        "the output would replace all of {input:%s}, not only the sheet, member or list that is read.\n"
        "Write to another file, or to a sheet of a workbook, as in book.xlsx#Result.",
        input);
  return gst_row_fail (error, SETTINGS,
      "{input:%s} is both an input and where the output is redirected.\n"
      "Name it as the output instead, which replaces it once all is read.",
      input);
}

static gboolean
add_claim (GstRowJob *self, gpointer user, const struct stat *status, ClaimKind kind,
    const char *input, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gst_row_jobs_lock);

  if (!S_ISREG (status->st_mode))
    return TRUE;
  for (guint i = 0; i < self->claims->len; i++) {
    const Claim *other = &g_array_index (self->claims, Claim, i);

    if (other->device == status->st_dev && other->inode == status->st_ino &&
        other->kind == kind && (other->input == NULL) != (input == NULL))
      return fail_on_claim (kind, input != NULL ? input : other->input, error);
  }
  g_array_append_vals (self->claims,
      &(Claim){ user, status->st_dev, status->st_ino, kind, g_strdup (input) }, 1);
  return TRUE;
}

gboolean
gst_row_job_claim_file (
    GstRowJob *self, gpointer user, int fd, const char *input, GError **error)
{
  struct stat status;

  return fstat (fd, &status) != 0 ||
      add_claim (self, user, &status, CLAIM_DESCRIPTOR, input, error);
}

gboolean
gst_row_job_claim_whole (
    GstRowJob *self, gpointer user, const char *path, const char *input, GError **error)
{
  const char *sheet = NULL;
  g_autofree char *file =
      input != NULL ? g_strdup (path) : gst_row_sheet_split_output (path, &sheet);
  struct stat status;

  return stat (file, &status) != 0 ||
      add_claim (
          self, user, &status, sheet != NULL ? CLAIM_SHEET : CLAIM_WHOLE, input, error);
}

static Claim *
find_output_locked (GstRowJob *self, guint64 device, guint64 inode)
{
  for (guint i = 0; i < self->claims->len; i++) {
    Claim *claim = &g_array_index (self->claims, Claim, i);

    if (claim->input == NULL && claim->device == device && claim->inode == inode)
      return claim;
  }
  return NULL;
}

gboolean
gst_row_job_leave_out_output (
    GstRowJob *self, guint64 device, guint64 inode, const char *set)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gst_row_jobs_lock);
  Claim *claim = find_output_locked (self, device, inode);

  if (claim != NULL && claim->set == NULL)
    claim->set = g_strdup (set);
  return claim != NULL;
}

char *
gst_row_job_dup_set_of_output (GstRowJob *self, const char *path)
{
  struct stat status;
  const gboolean exists = stat (path, &status) == 0;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gst_row_jobs_lock);
  const Claim *claim =
      exists ? find_output_locked (self, status.st_dev, status.st_ino) : NULL;

  return claim != NULL ? g_strdup (claim->set) : NULL;
}

void
gst_row_job_release_files (GstRowJob *self, gpointer user)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gst_row_jobs_lock);

  for (guint i = self->claims->len; i > 0; i--)
    if (g_array_index (self->claims, Claim, i - 1).user == user)
      g_array_remove_index_fast (self->claims, i - 1);
}
