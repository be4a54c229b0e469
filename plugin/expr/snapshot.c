/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "expr/snapshot.h"

static void
free_snapshot (GstRowOwner *owner)
{
  GstRowSnapshot *self = (GstRowSnapshot *) owner;

  for (guint i = 0; i < self->n_items; i++) {
    gst_row_owner_unref (self->items[i].program);
    g_free (self->items[i].conventions);
  }
  g_free (self);
}

static gboolean
is_current (const GstRowSnapshot *self, const GstRowEvaluable *items)
{
  for (guint i = 0; i < self->n_items; i++) {
    if (self->items[i].program != items[i].program)
      return FALSE;
    for (guint j = 0; j < items[i].program->n_conventions; j++)
      if (!gst_row_conventions_agree (
              &self->items[i].conventions[j], &items[i].conventions[j]))
        return FALSE;
  }
  return TRUE;
}

void
gst_row_snapshot_update (
    GstRowSnapshot **held, const GstRowEvaluable *items, guint n_items)
{
  const gsize size = sizeof (GstRowSnapshot) + n_items * sizeof *items;
  GstRowSnapshot *self;

  if (*held != NULL && (*held)->n_items == n_items && is_current (*held, items))
    return;
  self = g_malloc (size);
  gst_row_owner_init (&self->owner, size, free_snapshot);
  self->n_items = n_items;
  for (guint i = 0; i < n_items; i++)
    self->items[i] = (GstRowEvaluable){ gst_row_owner_ref (items[i].program),
      g_memdup2 (items[i].conventions,
          items[i].program->n_conventions * sizeof (GstRowConvention)) };
  g_clear_pointer (held, gst_row_owner_unref);
  *held = self;
}
