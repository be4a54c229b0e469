/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/index/held-rows.h"

#include "row/narrow.h"

#define FIRST_BLOCK_SIZE ((gsize) 1 << 10)

/* Small batches are joined into segments of up to this many rows. */
#define MAX_JOINED_ROWS 2048

#define TESTED_AT_ONCE 256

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
  self->n_rows += more->n_rows;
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

GstRowIndexEntry *
gst_row_held_rows_seek (
    const GstRowHeldRows *self, GstRowHeldCursor *cursor, guint32 number)
{
  GstRowIndexEntry *entry;

  while (cursor->segment + 1 < self->segments->len &&
      ((GstRowIndexEntry *) get_segment (self, cursor->segment + 1)->start)->number <=
          number)
    *cursor = (GstRowHeldCursor){ cursor->segment + 1 };
  do {
    entry = gst_row_held_rows_next (self, cursor);
    gst_row_index_entry_prefetch_ahead (entry);
  } while (entry->number < number);
  return entry;
}

GstRowBatch *
gst_row_held_rows_take (
    GstRowHeldRows *self, GstRowHeldCursor *cursor, GstRowSchema *schema)
{
  GstRowSegment *segment;
  GstRowBatch *batch;

  if (cursor->segment == self->segments->len)
    return NULL;
  segment = get_segment (self, cursor->segment);
  batch = gst_row_batch_new (schema, NULL, segment->n_rows);
  gst_row_batch_pin (batch, segment->block);
  while (batch->n_rows < segment->n_rows)
    batch->records[batch->n_rows++] =
        gst_row_packed_record (&gst_row_held_rows_next (self, cursor)->row);
  clear_segment (segment);
  return batch;
}

void
gst_row_held_rows_exclude (GstRowHeldRows *self, GstRowCondition *test)
{
  GstRowHeldCursor cursor = { 0 };

  for (guint done = 0, count; done < self->n_rows; done += count) {
    GstRowIndexEntry *entries[TESTED_AT_ONCE];
    GstRowRecord records[TESTED_AT_ONCE];
    guint8 passes[TESTED_AT_ONCE];

    count = MIN (self->n_rows - done, TESTED_AT_ONCE);
    for (guint i = 0; i < count; i++) {
      entries[i] = gst_row_held_rows_next (self, &cursor);
      records[i] = gst_row_packed_record (&entries[i]->row);
    }
    for (guint i = 0; i < count; i++) {
      g_autoptr (GError) error = NULL;

      i += gst_row_condition_test_rows (
          test, records + i, 1, count - i, passes + i, &error);
      if (i < count)
        passes[i] = TRUE;
    }
    for (guint i = 0; i < count; i++)
      if (!passes[i])
        entries[i]->next = NULL;
  }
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

  rows->n_rows = n_rows;
  g_mutex_lock (&self->lock);
  g_queue_push_head (&self->open_blocks, open);
  g_mutex_unlock (&self->lock);
  return rows;
}

static void
clear_packer (gpointer stage)
{
  Packer *self = stage;

  g_queue_clear_full (&self->open_blocks, gst_row_owner_unref);
  g_clear_pointer (&self->columns, g_array_unref);
  g_mutex_clear (&self->lock);
}

GstRowStage *
gst_row_packer_new (guint64 limit, GArray *columns)
{
  Packer *self =
      gst_row_stage_new ((GstRowStage){ .run = pack }, sizeof *self, clear_packer);

  self->columns = columns != NULL ? g_array_ref (columns) : NULL;
  self->max_block_size =
      CLAMP (limit / 32, FIRST_BLOCK_SIZE, GST_ROW_HUGE_PAGE - GST_ROW_PADDING);
  g_mutex_init (&self->lock);
  return &self->parent;
}
