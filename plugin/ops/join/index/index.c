/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/index/index.h"

static const GstRowIndexKind *const kinds[] = {
  &gst_row_similar_index,
  &gst_row_closest_index,
  &gst_row_asof_index,
  &gst_row_range_index,
  &gst_row_equal_index,
};

void
gst_row_search_choose_kind (GstRowSearch *self, const GstRowIndexRequest *request)
{
  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++) {
    self->kind = kinds[i];
    if (self->kind->fits == NULL || self->kind->fits (self, request))
      return;
  }
}

static void
free_index (GstRowOwner *owner)
{
  GstRowIndex *self = (GstRowIndex *) owner;

  g_clear_pointer (&self->keyer, gst_row_keyer_free);
  g_clear_pointer (&self->head, gst_row_batch_unref);
  gst_row_owner_unref (self->rows);
  self->kind->free_table (self->table);
  g_free (self);
}

GstRowIndex *
gst_row_index_start (const GstRowSearch *search)
{
  GstRowIndex *self = g_new0 (GstRowIndex, 1);

  gst_row_owner_init (&self->owner, 0, free_index);
  self->kind = search->kind;
  self->rows = gst_row_held_rows_new ();
  self->table = self->kind->new_table (search);
  return self;
}

gboolean
gst_row_index_check_count (guint32 n_rows, guint n_more, GError **error)
{
  return n_more < GST_ROW_NO_KEY - n_rows ||
      gst_row_fail (error, LIMIT,
          "a hash join holds at most %u rows of one input.\n"
          "Sort both inputs, and join them as sorted ones.",
          GST_ROW_NO_KEY - 1);
}

gboolean
gst_row_index_add (
    GstRowIndex *self, GstRowHeldRows *rows, const GstRowKeys *keys, GError **error)
{
  if (!gst_row_index_check_count (self->rows->n_rows, rows->n_rows, error))
    return FALSE;
  if (self->kind->add != NULL)
    self->kind->add (self->table, rows, keys, self->rows->n_rows);
  gst_row_held_rows_append (self->rows, rows);
  return TRUE;
}

guint64
gst_row_index_measure (const GstRowIndex *self)
{
  return self->rows->size + self->rows->n_rows +
      (self->kind->measure != NULL ? self->kind->measure (self->table)
                                   : self->kind->row_size * self->rows->n_rows);
}
