/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Committing the targets of a job together. */
#include "pads/job-private.h"

void
gst_row_job_set_precommit_hook (
    GstRowJob *self, gboolean (*precommit_hook) (GError **error))
{
  g_mutex_lock (&self->commit_lock);
  self->precommit_hook = precommit_hook;
  g_mutex_unlock (&self->commit_lock);
}

void
gst_row_job_add_target (GstRowJob *self, GstRowTarget *target)
{
  g_mutex_lock (&self->commit_lock);
  g_ptr_array_add (self->targets, target);
  if (self->n_replaced > 0)
    self->n_replaced--;
  else
    self->n_unwritten++;
  g_mutex_unlock (&self->commit_lock);
}

void
gst_row_job_remove_target (GstRowJob *self, GstRowTarget *target, gboolean is_replaced)
{
  g_mutex_lock (&self->commit_lock);
  self->was_halted |= g_ptr_array_remove (self->targets, target) && !is_replaced;
  self->n_replaced += is_replaced;
  g_mutex_unlock (&self->commit_lock);
}

static gboolean
prepare_all_locked (GstRowJob *self, GError **error)
{
  for (guint i = 0; i < self->targets->len; i++) {
    GstRowTarget *target = self->targets->pdata[i];

    if (!gst_row_job_check_replacing (self, target, error) ||
        (target->prepare != NULL && !target->prepare (target, error)))
      return FALSE;
  }
  return self->precommit_hook == NULL || self->precommit_hook (error);
}

/* Even a table that is prepared has yet to reach the disk. */
static int
rate_risk (const GstRowTarget *target)
{
  return target->prepare == NULL ? 2 : target->table != NULL;
}

static int
compare_risks (gconstpointer a, gconstpointer b)
{
  return rate_risk (*(GstRowTarget *const *) b) - rate_risk (*(GstRowTarget *const *) a);
}

gboolean
gst_row_job_commit (GstRowJob *self, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->commit_lock);
  GError *failure = gst_row_job_dup_error (self);

  if (failure != NULL) {
    g_propagate_error (error, failure);
    return FALSE;
  }
  if (--self->n_unwritten > 0)
    return TRUE;
  if (self->was_halted)
    return gst_row_fail (
        error, INCOMPLETE, "another output was stopped, so none is kept.");

  if (!prepare_all_locked (self, error))
    return FALSE;

  g_ptr_array_sort (self->targets, compare_risks);
  while (self->targets->len > 0) {
    GstRowTarget *target = g_ptr_array_steal_index (self->targets, 0);

    if (!target->commit (target, error))
      return FALSE;
  }
  return TRUE;
}
