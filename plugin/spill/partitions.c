/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A row has its record, its key and its measures. Of a measure only the head is kept. */
#include "spill/partitions.h"

#include "row/narrow.h"
#include "spill/packed-row.h"

/* The low bits of a key's first number. The others are its size plus one. */
#define KEY_IS_SKIPPED 1
#define KEY_IS_IN_TEXT 2 /* its start follows, in place of its bytes */
#define KEY_FLAG_BITS 2

#define MAX_ROW_OVERHEAD (5 * GST_ROW_MAX_VARINT_SIZE + 2 * GST_ROW_KEY_HEAD_SIZE)

typedef struct {
  gsize start, size; /* in the bytes */
  guint n_rows;
  guint64 packed_size;
} Run;

struct _GstRowScatter {
  GstRowOwner owner;
  GstRowBlock *bytes;
  Run runs[];
};

GstRowPartitions *
gst_row_partitions_new (
    GstRowPartitionFormat format, guint count, GstRowTempFile *file, gsize extent_size)
{
  GstRowPartitions *self = g_malloc0 (sizeof *self + count * sizeof *self->each);

  self->format = format;
  self->count = count;
  for (guint i = 0; i < count; i++)
    gst_row_frames_init (&self->each[i].frames, file, extent_size);
  return self;
}

void
gst_row_partitions_free (GstRowPartitions *self)
{
  for (guint i = 0; i < self->count; i++)
    gst_row_frames_clear (&self->each[i].frames);
  g_free (self);
}

void
gst_row_route_by_hash (const GstRowKey *keys, guint n_rows, guint count, guint depth,
    guint8 skipped, guint8 *routes)
{
  /* The first split is the same in each run, and so is the order in which a condition
   * meets the rows. Keys that are made to collide there are parted by the next. */
  static const GstRowHashSeed fixed = { { G_GUINT64_CONSTANT (0x9e3779b97f4a7c15),
      G_GUINT64_CONSTANT (0xbf58476d1ce4e5b9),
      G_GUINT64_CONSTANT (0x94d049bb133111eb) } };
  GstRowHashSeed seed = depth > 0 ? *gst_row_hash_seed () : fixed;

  /* A partition's own hash table has the process's seed. */
  for (guint i = 0; i < 2; i++)
    seed.words[i] = gst_row_hash_fold (seed.words[i] + depth + 1, seed.words[2]);
  for (guint row = 0; row < n_rows; row++)
    routes[row] = keys[row].is_skipped
        ? skipped
        : (gst_row_key_hash (&keys[row], &seed) >> 32) * count >> 32;
}

/* Writing */

static inline char *
put_key_size (char *to, const GstRowKey *key, guint flags)
{
  return gst_row_varint_put (
      to, (guint32) (key->size + 1) << KEY_FLAG_BITS | flags | (key->is_skipped != 0));
}

G_ALWAYS_INLINE static inline char *
put_row (char *to, const GstRowPartitionFormat *format, const GstRowRecord *record,
    const GstRowKeys *keys, guint row, guint64 *packed_size)
{
  const GstRowKey *key = &keys->keys[row];
  const GstRowPacked plan = gst_row_packed_plan (record, key);

  *packed_size += gst_row_packed_size (&plan);
  if (format->has_records)
    to = gst_row_record_put (to, record);
  if (plan.key_start < plan.text_size)
    to = gst_row_varint_put (put_key_size (to, key, KEY_IS_IN_TEXT), plan.key_start);
  else if (key->size > 0)
    to = gst_row_copy_padded (put_key_size (to, key, 0), key->bytes, key->size);
  else
    to = put_key_size (to, key, 0);

  for (guint i = 0; i < G_N_ELEMENTS (format->has_measures); i++) {
    if (!format->has_measures[i])
      continue;
    key = &keys->measures[i][row];
    to = put_key_size (to, key, 0);
    memcpy (to, (guint64[]){ GUINT64_TO_BE (key->head[0]), GUINT64_TO_BE (key->head[1]) },
        GST_ROW_KEY_HEAD_SIZE);
    to += CLAMP (key->size, 0, GST_ROW_KEY_HEAD_SIZE);
  }
  return to;
}

static void
put_offsets (
    GstRowBlock **bytes, const guint32 *offsets, const guint32 *rows, guint n_rows)
{
  char *to = gst_row_block_reserve (bytes, (gsize) n_rows * GST_ROW_MAX_VARINT_SIZE);
  guint32 previous = 0;

  for (guint i = 0; i < n_rows; i++) {
    const guint32 offset = offsets != NULL ? offsets[rows[i]] : rows[i];

    to = gst_row_varint_put (to, offset - previous);
    previous = offset;
  }
  (*bytes)->size = to - (*bytes)->data;
}

static void
free_scatter (GstRowOwner *owner)
{
  gst_row_owner_unref (((GstRowScatter *) owner)->bytes);
  g_free (owner);
}

/* Lists the rows by partition, and counts them. */
static void
sort_by_route (const guint8 *routes, guint n_rows, Run *runs, guint count, guint32 *order)
{
  guint32 places[GST_ROW_NO_PARTITION + 1] = { 0 }, start = 0;

  for (guint row = 0; row < n_rows; row++)
    places[routes[row]]++;
  for (guint i = 0; i < count; i++) {
    runs[i].n_rows = places[i];
    places[i] = start;
    start += runs[i].n_rows;
  }
  places[GST_ROW_NO_PARTITION] = start;
  for (guint row = 0; row < n_rows; row++)
    order[places[routes[row]]++] = row;
}

GstRowScatter *
gst_row_scatter_new (const GstRowPartitionFormat *format, guint count,
    const GstRowRecord *records, const GstRowKeys *keys, const guint32 *offsets,
    const guint8 *routes)
{
  GstRowScatter *self = g_malloc0 (sizeof *self + count * sizeof *self->runs);
  g_autoptr (GstRowBlock) order = gst_row_block_new (keys->n_rows * sizeof (guint32));
  g_autoptr (GstRowBlock) scratch = gst_row_block_new (0);
  const guint32 *next = (guint32 *) order->data;
  GstRowBlock *bytes =
      gst_row_block_new ((gsize) keys->n_rows * (format->has_records ? 80 : 16));

  sort_by_route (routes, keys->n_rows, self->runs, count, (guint32 *) order->data);
  for (Run *run = self->runs; run < self->runs + count; run++) {
    guint64 packed_size = 0;

    run->start = bytes->size;
    if (format->has_offsets)
      put_offsets (&bytes, offsets, next, run->n_rows);
    for (const guint32 *end = next + run->n_rows; next < end; next++) {
      const GstRowRecord whole = format->has_records ? records[*next] : gst_row_padding;
      const GstRowRecord record = format->columns != NULL
          ? gst_row_record_narrow (&whole, format->columns, &scratch)
          : whole;
      char *to = gst_row_block_reserve (&bytes,
          gst_row_record_measure (&record) + MAX (keys->keys[*next].size, 0) +
              MAX_ROW_OVERHEAD);

      gst_row_prefetch_for_writing (to);
      bytes->size =
          put_row (to, format, &record, keys, *next, &packed_size) - bytes->data;
    }
    run->size = bytes->size - run->start;
    run->packed_size = packed_size;
  }
  self->bytes = bytes;
  gst_row_owner_init (&self->owner, bytes->capacity, free_scatter);
  return self;
}

gboolean
gst_row_partitions_add (
    GstRowPartitions *self, guint64 tag, const GstRowScatter *scatter, GError **error)
{
  for (guint i = 0; i < self->count; i++) {
    GstRowPartition *partition = &self->each[i];
    const Run *run = &scatter->runs[i];
    char *to;

    if (run->n_rows == 0)
      continue;
    to = gst_row_frames_start_frame (
        &partition->frames, tag, GST_ROW_MAX_VARINT_SIZE + run->size, error);
    if (to == NULL)
      return FALSE;
    gst_row_frames_commit (&partition->frames,
        mempcpy (gst_row_varint_put (to, run->n_rows), scatter->bytes->data + run->start,
            run->size));
    partition->n_rows += run->n_rows;
    partition->packed_size += run->packed_size;
  }
  return TRUE;
}

gboolean
gst_row_partition_add_records (GstRowPartition *self, const GstRowPartitionFormat *format,
    guint64 tag, const GstRowRecord *records, const guint32 *offsets, guint n_rows,
    GError **error)
{
  const GstRowKey none = gst_row_key_make (gst_row_no_bytes, GST_ROW_KEY_SIZE_NULL);
  const GstRowKeys keys = { .keys = &none, .measures = { &none, &none } };
  gsize size = GST_ROW_MAX_VARINT_SIZE;
  char *to;

  for (guint row = 0; row < n_rows; row++)
    size += gst_row_record_measure (&records[row]) + MAX_ROW_OVERHEAD;
  if ((to = gst_row_frames_start_frame (&self->frames, tag, size, error)) == NULL)
    return FALSE;
  to = gst_row_varint_put (to, n_rows);
  for (guint row = 0; row < n_rows; row++)
    to = gst_row_varint_put (to, offsets[row] - (row > 0 ? offsets[row - 1] : 0));
  for (guint row = 0; row < n_rows; row++)
    to = put_row (to, format, &records[row], &keys, 0, &self->packed_size);
  gst_row_frames_commit (&self->frames, to);
  self->n_rows += n_rows;
  return TRUE;
}

gboolean
gst_row_partitions_flush (GstRowPartitions *self, GError **error)
{
  for (guint i = 0; i < self->count; i++)
    if (!gst_row_frames_flush (&self->each[i].frames, error))
      return FALSE;
  return TRUE;
}

/* Reading */

static inline GstRowKey
take_key (const char **from, const GstRowRecord *record, gint32 most)
{
  const guint32 bits = gst_row_varint_take (from);
  const gint32 size = (gint32) (bits >> KEY_FLAG_BITS) - 1;
  GstRowKey key;

  if (bits & KEY_IS_IN_TEXT) {
    key = gst_row_key_make (record->bytes + gst_row_varint_take (from), size);
  } else {
    key = gst_row_key_make (*from, size);
    *from += CLAMP (size, 0, most);
  }
  key.is_skipped = bits & KEY_IS_SKIPPED;
  return key;
}

GstRowRecord
gst_row_partition_take_record (
    const char **from, const GstRowPartitionFormat *format, GstRowBoundsRoom *room)
{
  const GstRowRecord record = gst_row_record_take (from, room, 0);

  take_key (from, &record, G_MAXINT32);
  for (guint i = 0; i < G_N_ELEMENTS (format->has_measures); i++)
    if (format->has_measures[i])
      take_key (from, &record, GST_ROW_KEY_HEAD_SIZE);
  return record;
}

static gpointer
add_array (GstRowPartitionRows *self, gsize element_size)
{
  g_autoptr (GstRowBlock) block = gst_row_block_new (self->keys.n_rows * element_size);

  gst_row_batch_pin (self->batch, block);
  return block->data;
}

static void
read_frame (GstRowPartitionRows *self, const GstRowPartitionFormat *format,
    const GstRowFrame *frame, GstRowBoundsRoom *room)
{
  GstRowKey *keys = (GstRowKey *) self->keys.keys;
  const char *from = frame->start;
  const guint start = self->batch->n_rows, end = start + gst_row_varint_take (&from);
  guint32 offset = 0;

  for (guint row = start; row < end; row++) {
    self->tags[row] = frame->tag;
    self->offsets[row] = offset += format->has_offsets ? gst_row_varint_take (&from) : 0;
  }
  for (guint row = start; row < end; row++) {
    GstRowRecord *record = &self->batch->records[row];

    gst_row_prefetch_for_writing (record);
    gst_row_prefetch_for_writing (&keys[row]);
    *record =
        format->has_records ? gst_row_record_take (&from, room, 0) : gst_row_padding;
    keys[row] = take_key (&from, record, G_MAXINT32);
    for (guint i = 0; i < G_N_ELEMENTS (format->has_measures); i++)
      if (format->has_measures[i])
        ((GstRowKey *) self->keys.measures[i])[row] =
            take_key (&from, record, GST_ROW_KEY_HEAD_SIZE);
  }
  self->batch->n_rows = end;
}

static void
read_frames (
    GstRowPartitionRows *self, const GstRowPartitionFormat *format, GstRowBlock *block)
{
  g_autoptr (GstRowSchema) schema = gst_row_schema_new (FALSE);
  GstRowBoundsRoom room = { NULL };

  *self = (GstRowPartitionRows){ .keys.has_skipped = TRUE };
  for (GstRowFrame frame = { 0 }; gst_row_frame_step (&frame, block);)
    self->keys.n_rows += gst_row_varint_take (&(const char *){ frame.start });
  room.keeper = self->batch = gst_row_batch_new (schema, NULL, self->keys.n_rows);
  self->tags = add_array (self, sizeof *self->tags);
  self->offsets = add_array (self, sizeof *self->offsets);
  self->keys.keys = add_array (self, sizeof (GstRowKey));
  for (guint i = 0; i < G_N_ELEMENTS (format->has_measures); i++) {
    self->keys.measures_are_text[i] = format->measures_are_text[i];
    if (format->has_measures[i])
      self->keys.measures[i] = add_array (self, sizeof (GstRowKey));
  }
  gst_row_batch_pin (self->batch, block);
  for (GstRowFrame frame = { 0 }; gst_row_frame_step (&frame, block);)
    read_frame (self, format, &frame, &room);
}

void
gst_row_partition_rows_clear (GstRowPartitionRows *self)
{
  g_clear_pointer (&self->batch, gst_row_batch_unref);
}

gboolean
gst_row_partition_read (const GstRowPartition *self, const GstRowPartitionFormat *format,
    guint extent, GstRowPartitionRows *rows, GError **error)
{
  g_autoptr (GstRowBlock) block = gst_row_extent_read (self->frames.file,
      g_array_index (self->frames.extents, GstRowExtent, extent), error);

  if (block == NULL)
    return FALSE;
  read_frames (rows, format, block);
  return TRUE;
}
