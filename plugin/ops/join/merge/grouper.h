/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The grouper cuts a sorted input into groups. A group is complete once a row with
 * another key (the lookahead) or the end has been seen, and no more input is requested
 * until the next group is asked for.
 *
 * A group within one batch is not copied. One that spans batches is gathered in a spool,
 * and so goes to disk if it outgrows the budget.
 *
 * An eager grouper does not wait for the lookahead of a live input. It gives each row as
 * a group of its own, so that nothing depends on how the rows arrive. */
#pragma once

#include "ops/join/merge/group.h"
#include "row/key-order.h"

typedef enum {
  GST_ROW_GROUPER_GROUP,
  GST_ROW_GROUPER_SKIPPED, /* rows whose keys match nothing; the group around them goes on
                            */
  GST_ROW_GROUPER_NEEDS_INPUT, /* call gst_row_grouper_feed(), and ask again */
  GST_ROW_GROUPER_END,
  GST_ROW_GROUPER_ERROR,
} GstRowGrouperAnswer;

typedef struct {
  GstRowGroup group; /* the latest answer's rows */
  guint64 n_before;  /* the rows of its key that earlier answers had */
  gboolean is_eager; /* may be set before the first batch; a file's clears it */

  /*< private >*/
  const GstRowKeyer *keyer;
  GstRowKeyOrder *order;
  GstRowBudget budget;
  gboolean checks_order;

  /* The batch, cut into stretches of equal or of skipped keys. */
  GstRowBatch *batch;
  GstRowBlock *starts; /* a guint for each stretch, and one for their end */
  guint n_stretches;
  guint stretch;           /* the next */
  guint n_whole_stretches; /* this many at the start are whole groups */
  guint n_taken;           /* of the next stretch, by an eager grouper */
  gboolean is_at_end;
  guint64 n_earlier_rows;

  /* The group that is being gathered, or that was the latest answer. */
  gboolean is_gathering;
  GstRowSpool *spool;
  guint64 n_gathered;
  GstRowBlock *first_gathered; /* a GstRowPacked */
  GstRowBatch *first_piece;
  GstRowBatch *sources[2]; /* where its first two rows came from, for messages */
  guint source_rows[2];
} GstRowGrouper;

void gst_row_grouper_init (GstRowGrouper *self, const GstRowKeyer *keyer,
    GstRowKeyOrder *order, GstRowBudget budget, gboolean checks_order);
void gst_row_grouper_clear (GstRowGrouper *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstRowGrouper, gst_row_grouper_clear)

/* Takes the batch that the keyer has just read, or NULL at the end. */
void gst_row_grouper_feed (GstRowGrouper *self, GstRowBatch *batch);

/* Takes @input, which it was fed from, and gives it back with the latest group and all
 * rows after that before it. The grouper then starts anew. */
GstRowStream *gst_row_grouper_put_back (GstRowGrouper *self, GstRowStream *input);

/* The batch that was fed last, or NULL after the end. */
static inline const GstRowBatch *
gst_row_grouper_get_batch (const GstRowGrouper *self)
{
  return self->is_at_end ? NULL : self->batch;
}

/* The rows that have been used: those of all answers, and the lookahead. */
guint64 gst_row_grouper_count_used (const GstRowGrouper *self);

/* Where the latest group's first (@row 0) or second row came from. */
GstRowPlace gst_row_grouper_locate_group (const GstRowGrouper *self, guint row);

GstRowGrouperAnswer gst_row_grouper_next_slowly (GstRowGrouper *self, GError **error);

static inline void
gst_row_grouper_take_stretch (GstRowGrouper *self)
{
  const guint *start = (const guint *) self->starts->data + self->stretch++;

  self->group.key = self->keyer->keys[start[0]];
  self->group.n_rows = self->group.n_records = start[1] - start[0];
  self->group.records = self->batch->records + start[0];
  self->group.batch = self->batch;
  self->group.spool = NULL;
}

/* How many of the next groups, up to @most, are whole and have one row each. They start
 * at *@row of the batch. */
static inline guint
gst_row_grouper_count_singles (const GstRowGrouper *self, guint most, guint *row)
{
  const guint *starts = (const guint *) self->starts->data + self->stretch;
  guint count = 0;

  if (self->is_gathering || self->stretch >= self->n_whole_stretches)
    return 0;
  most = MIN (most, self->n_whole_stretches - self->stretch);
  *row = starts[0];
  while (count < most && starts[count + 1] == *row + count + 1)
    count++;
  return count;
}

static inline void
gst_row_grouper_skip_singles (GstRowGrouper *self, guint count)
{
  if (count == 0)
    return;
  self->stretch += count - 1;
  gst_row_grouper_take_stretch (self);
}

static inline GstRowGrouperAnswer
gst_row_grouper_next (GstRowGrouper *self, GError **error)
{
  if (G_UNLIKELY (self->stretch >= self->n_whole_stretches || self->is_gathering))
    return gst_row_grouper_next_slowly (self, error);
  gst_row_grouper_take_stretch (self);
  return GST_ROW_GROUPER_GROUP;
}
