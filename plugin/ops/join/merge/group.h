/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A group: a run of rows with one key. */
#pragma once

#include "spill/spool.h"

typedef struct {
  GstRowKey key;
  guint64 n_rows;

  /* The group's first rows, in memory. Usually there are no others. */
  const GstRowRecord *records;
  guint n_records;
  GstRowBatch *batch;

  GstRowSpool *spool; /* holds the other rows, or NULL if there are none */
  GstRowSpoolCursor rest;
} GstRowGroup;

/* Goes through a group's rows, a piece at a time. */
typedef struct {
  const GstRowRecord *next, *end; /* what is left of the piece */
  GstRowBatch *batch;             /* keeps the piece alive */
  guint64 position;               /* of next, in the group */

  /*< private >*/
  const GstRowGroup *group;
  GstRowSpoolCursor rest;
  GstRowBatch *later_piece;
} GstRowGroupCursor;

static inline void
gst_row_group_cursor_start (GstRowGroupCursor *self, const GstRowGroup *group)
{
  self->next = group->records;
  self->end = group->records + group->n_records;
  self->batch = group->batch;
  self->position = 0;
  self->group = group;
  self->rest = group->rest;
}

static inline gboolean
gst_row_group_cursor_is_done (const GstRowGroupCursor *self)
{
  return self->position == self->group->n_rows;
}

static inline void
gst_row_group_cursor_skip (GstRowGroupCursor *self, guint n_rows)
{
  self->next += n_rows;
  self->position += n_rows;
}

static inline void
gst_row_group_cursor_clear (GstRowGroupCursor *self)
{
  g_clear_pointer (&self->later_piece, gst_row_batch_unref);
}

static inline void
gst_row_group_cursor_copy (GstRowGroupCursor *self, const GstRowGroupCursor *other)
{
  gst_row_group_cursor_clear (self);
  *self = *other;
  if (self->later_piece != NULL)
    gst_row_batch_ref (self->later_piece);
}

/* Reads the next piece from the spool if this one is used up. The cursor must not be
 * done. */
static inline gboolean
gst_row_group_cursor_fill (GstRowGroupCursor *self, GError **error)
{
  if (G_LIKELY (self->next < self->end))
    return TRUE;

  gst_row_group_cursor_clear (self);
  self->batch = self->later_piece = gst_row_spool_read (
      self->group->spool, &self->rest, self->group->batch->schema, error);
  if (self->batch == NULL)
    return FALSE;
  self->next = self->batch->records;
  self->end = self->next + self->batch->n_rows;
  return TRUE;
}
