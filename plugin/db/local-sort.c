/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The order-by of a database that cannot sort as a merge needs it. */
#include "db/backend.h"
#include "ops/sort/sort.h"

/* It stands in for a server, whose memory no memory-limit covers either. */
#define SORT_MEMORY "16M"

typedef struct {
  GstRowStream parent;
  GstRowStream *sorted;
  guint64 n_left;
} Head;

static GstRowBatch *
head_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Head *self = (Head *) stream;
  GstRowBatch *batch = self->n_left > 0
      ? gst_row_stream_next (
            self->sorted, MIN (max_rows, self->n_left), cancellable, error)
      : NULL;

  if (batch != NULL)
    self->n_left -= batch->n_rows;
  return batch;
}

static void
head_close (GstRowStream *stream)
{
  gst_row_stream_close (((Head *) stream)->sorted);
}

static void
head_clear (GstRowStream *stream)
{
  gst_row_stream_free (((Head *) stream)->sorted);
}

GstRowStream *
gst_row_db_sort_locally (GstRowStream *rows, const char *const *names,
    const GstRowKeyOptions *options, guint64 limit, GError **error)
{
  static const GstRowStreamClass klass = { head_next, head_close, head_clear };
  GstRowBudget budget;
  GstRowKeyer *keyer;
  Head *self;

  if (!gst_row_budget_parse (&budget, &(GstRowMemoryOptions){ SORT_MEMORY }, error) ||
      (keyer = gst_row_keyer_new (names, options, error)) == NULL) {
    gst_row_stream_free (rows);
    return NULL;
  }
  self = gst_row_stream_new (&klass, sizeof *self);
  self->sorted = gst_row_sort_new (rows, keyer, budget);
  self->n_left = limit;
  return &self->parent;
}
