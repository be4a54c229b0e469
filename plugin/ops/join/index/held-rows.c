/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/index/held-rows.h"

#include "row/narrow.h"

#define FIRST_BLOCK_SIZE ((gsize) 1 << 10)

/* Small batches are joined into segments of up to this many rows. */
#define MAX_JOINED_ROWS 2048

static void
clear_segment (gpointer segment)
{
  g_clear_pointer (&((GstRowSegment *) segment)->block, gst_row_owner_unref);
}

static void
free_rows (GstRowOwner *owner)
{
  g_array_unref (((GstRowHeldRows *) owner)->segments);
  g_free (owner);
}

GstRowHeldRows *
gst_row_held_rows_new (void)
{
  GstRowHeldRows *self = g_new0 (GstRowHeldRows, 1);

  gst_row_owner_init (&self->owner, 0, free_rows);
  self->segments = g_array_new (FALSE, FALSE, sizeof (GstRowSegment));
  g_array_set_clear_func (self->segments, clear_segment);
  return self;
}

static GstRowSegment *
get_segment (const GstRowHeldRows *self, guint index)
{
  return &g_array_index (self->segments, GstRowSegment, index);
}

static GstRowSegment *
add_segment (GstRowHeldRows *self, GstRowSegment segment)
{
  gst_row_owner_ref (segment.block);
  g_array_append_val (self->segments, segment);
  return get_segment (self, self->segments->len - 1);
}

void
gst_row_held_rows_append (GstRowHeldRows *self, GstRowHeldRows *more)
{
  for (guint i = 0; i < more->segments->len; i++) {
    const GstRowSegment *next = get_segment (more, i);
    GstRowSegment *last =
        self->segments->len > 0 ? get_segment (self, self->segments->len - 1) : NULL;

    if (last != NULL && last->end == next->start &&
        last->n_rows + next->n_rows <= MAX_JOINED_ROWS) {
      last->end = next->end;
      last->n_rows += next->n_rows;
    } else {
      add_segment (self, *next);
    }
  }
  g_array_set_size (more->segments, 0);
  self->size += more->size;
  for (guint i = 0; i < G_N_ELEMENTS (self->n_blank_rows); i++)
    self->n_blank_rows[i] += more->n_blank_rows[i];
}

GstRowIndexEntry *
gst_row_held_rows_next (const GstRowHeldRows *self, GstRowHeldCursor *cursor)
{
  const GstRowSegment *segment;
  GstRowIndexEntry *entry;

  if (cursor->segment == self->segments->len)
    return NULL;
  segment = get_segment (self, cursor->segment);
  entry = cursor->entry != NULL ? cursor->entry : (GstRowIndexEntry *) segment->start;
  cursor->entry = gst_row_index_entry_step (entry);
  if ((char *) cursor->entry == segment->end)
    *cursor = (GstRowHeldCursor){ cursor->segment + 1 };
  return entry;
}

/* Packing */

typedef struct {
  GstRowStage parent;
  gsize max_block_size;
  GArray *columns; /* the only ones that are needed, or NULL */
  GMutex lock;
  GQueue open_blocks; /* lock; a thread takes one out while it fills it */
} Packer;

static GstRowBlock *
take_open_block (Packer *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->open_blocks.length > 0 ? g_queue_pop_head (&self->open_blocks)
                                      : gst_row_block_new (FIRST_BLOCK_SIZE);
}

/* Starts a segment that has room for an entry of @size. A large one gets a block to
 * itself, so that little is left unused at the end of the others. */
static GstRowSegment *
start_segment (const Packer *self, GstRowHeldRows *rows, GstRowBlock **open, gsize size)
{
  g_autoptr (GstRowBlock) own = NULL;
  GstRowBlock *block = *open;

  if (size > self->max_block_size / 8) {
    block = own = gst_row_block_new (size);
    rows->size += own->capacity - size;
  } else if (block->capacity - block->size < size) {
    *open = gst_row_block_new (CLAMP (4 * block->capacity, size, self->max_block_size));
    gst_row_owner_unref (block);
    block = *open;
  }
  return add_segment (rows,
      (GstRowSegment){ block, block->data + block->size, block->data + block->size });
}

static gpointer
pack (const GstRowStage *stage, const GstRowBatch *batch, gconstpointer input)
{
  const GstRowRecord *records = batch->records;
  const GstRowKey *keys = ((const GstRowKeys *) input)->keys;
  const guint n_rows = ((const GstRowKeys *) input)->n_rows;
  Packer *self = (Packer *) stage;
  GstRowHeldRows *rows = gst_row_held_rows_new ();
  GstRowBlock *open = take_open_block (self);
  g_autoptr (GstRowBlock) scratch = gst_row_block_new (0);
  GstRowSegment *segment = NULL;

  for (guint row = 0; row < n_rows; row++) {
    GstRowRecord record = self->columns != NULL
        ? gst_row_record_narrow (&records[row], self->columns, &scratch)
        : records[row];
    GstRowPacked plan = gst_row_packed_plan (&record, &keys[row]);
    gsize size = gst_row_index_entry_measure (&plan);
    GstRowIndexEntry *entry;

    if (G_UNLIKELY (segment == NULL || segment->block != open ||
            size > MIN (open->capacity - open->size, self->max_block_size / 8)))
      segment = start_segment (self, rows, &open, size);
    entry = (GstRowIndexEntry *) segment->end;
    segment->end += size;
    segment->n_rows++;
    segment->block->size += size;
    rows->size += size;

    entry->next = keys[row].is_skipped ? NULL : entry;
    if (keys[row].size <= 0)
      rows->n_blank_rows[keys[row].size < 0]++;
    gst_row_packed_write (&entry->row, plan, &record, &keys[row]);
  }

  g_mutex_lock (&self->lock);
  g_queue_push_head (&self->open_blocks, open);
  g_mutex_unlock (&self->lock);
  return rows;
}

static void
free_packer (GstRowOwner *owner)
{
  Packer *self = (Packer *) owner;

  g_queue_clear_full (&self->open_blocks, gst_row_owner_unref);
  g_clear_pointer (&self->columns, g_array_unref);
  g_mutex_clear (&self->lock);
  g_free (self);
}

GstRowStage *
gst_row_packer_new (guint64 limit, GArray *columns)
{
  Packer *self = g_new0 (Packer, 1);

  gst_row_owner_init (&self->parent.owner, 0, free_packer);
  self->parent.run = pack;
  self->columns = columns;
  self->max_block_size =
      CLAMP (limit / 32, FIRST_BLOCK_SIZE, GST_ROW_HUGE_PAGE - GST_ROW_PADDING);
  g_mutex_init (&self->lock);
  return &self->parent;
}

/* Dissolving */

typedef struct {
  GstRowStream parent;
  GstRowHeldRows *rows;
  GstRowHeldCursor cursor;
  GstRowBatch *head;
  GstRowStream *rest;
} Dissolution;

static GstRowBatch *
dissolution_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Dissolution *self = (Dissolution *) stream;
  GstRowSegment *segment;
  GstRowBatch *batch;

  if (self->cursor.segment == self->rows->segments->len)
    return gst_row_stream_next (self->rest, max_rows, cancellable, error);

  segment = get_segment (self->rows, self->cursor.segment);
  batch = gst_row_batch_new (self->head->schema, NULL, segment->n_rows);
  gst_row_batch_pin (batch, segment->block);
  gst_row_batch_set_origin (batch, &self->head->origin);
  while (batch->n_rows < segment->n_rows)
    batch->records[batch->n_rows++] =
        gst_row_packed_record (&gst_row_held_rows_next (self->rows, &self->cursor)->row);
  clear_segment (segment);
  return batch;
}

static void
dissolution_close (GstRowStream *stream)
{
  gst_row_stream_close (((Dissolution *) stream)->rest);
}

static void
dissolution_clear (GstRowStream *stream)
{
  Dissolution *self = (Dissolution *) stream;

  gst_row_owner_unref (self->rows);
  gst_row_batch_unref (self->head);
  gst_row_stream_free (self->rest);
}

GstRowStream *
gst_row_held_rows_dissolve (GstRowHeldRows *self, GstRowBatch *head, GstRowStream *rest)
{
  static const GstRowStreamClass klass = { dissolution_next, dissolution_close,
    dissolution_clear };
  Dissolution *stream = gst_row_stream_new (&klass, sizeof *stream);

  stream->rows = gst_row_owner_ref (self);
  stream->head = gst_row_batch_ref (head);
  stream->rest = rest;
  return &stream->parent;
}
