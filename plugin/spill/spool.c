/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "spill/spool.h"

#include "spill/compact-rows.h"

/* Blocks are read back whole, so they stay small whatever the budget is. */
#define MAX_ARENA_LIMIT ((guint64) 1 << 20)

/* A larger block is one long row, which is not worth a copy. */
#define MAX_COMPACTED_SIZE ((gsize) 256 << 10)

/* Comes before each block in the file. */
typedef struct {
  guint32 size;
  guint32 stored_size;
} Header;

/* Blocks that are neighbours in the file. */
typedef struct {
  guint64 offset;
  guint64 size;
} Extent;

struct _GstRowSpool {
  GstRowBudget budget;
  GstRowTempFile *file;
  GArray *extents;    /* hold the earlier blocks */
  GstRowArena *arena; /* holds the later blocks */
};

static void
start_arena (GstRowSpool *self)
{
  g_clear_pointer (&self->arena, gst_row_owner_unref);
  self->arena = gst_row_arena_new (MIN (self->budget.limit, MAX_ARENA_LIMIT));
}

static GstRowSpool *
spool_new (GstRowTempFile *file, GstRowBudget budget)
{
  GstRowSpool *self = g_new0 (GstRowSpool, 1);

  self->budget = budget;
  self->file = file;
  self->extents = g_array_new (FALSE, FALSE, sizeof (Extent));
  start_arena (self);
  return self;
}

GstRowSpool *
gst_row_spool_new (GstRowBudget budget)
{
  return spool_new (gst_row_temp_file_new (budget.temp_dir), budget);
}

GstRowSpool *
gst_row_spool_new_in (GstRowTempFile *file, GstRowBudget budget)
{
  return spool_new (gst_row_temp_file_ref (file), budget);
}

void
gst_row_spool_free (GstRowSpool *self)
{
  gst_row_temp_file_unref (self->file);
  g_array_unref (self->extents);
  gst_row_owner_unref (self->arena);
  g_free (self);
}

static Extent *
get_extent (const GstRowSpool *self, guint index)
{
  return &g_array_index (self->extents, Extent, index);
}

void
gst_row_spool_discard (GstRowSpool *self)
{
  for (guint i = 0; i < self->extents->len; i++)
    gst_row_temp_file_discard (
        self->file, get_extent (self, i)->offset, get_extent (self, i)->size);
}

static gboolean
extend (GstRowSpool *self, gsize size, guint64 *offset, GError **error)
{
  Extent *last =
      self->extents->len > 0 ? get_extent (self, self->extents->len - 1) : NULL;

  if (!gst_row_temp_file_extend (self->file, size, offset, error))
    return FALSE;
  if (last != NULL && last->offset + last->size == *offset)
    last->size += size;
  else
    g_array_append_vals (self->extents, &(Extent){ *offset, size }, 1);
  return TRUE;
}

static gboolean
write_block (GstRowSpool *self, const GstRowBlock *block, GError **error)
{
  Header header = { block->size, block->size };
  g_autoptr (GstRowBlock) compact = NULL;
  guint64 offset;

  if (block->size > MAX_COMPACTED_SIZE)
    return extend (self, sizeof header + block->size, &offset, error) &&
        gst_row_temp_file_write (self->file, offset, &header, sizeof header, error) &&
        gst_row_temp_file_write (
            self->file, offset + sizeof header, block->data, block->size, error);

  compact = gst_row_compact_rows (block, sizeof header);
  header.stored_size = compact->size - sizeof header;
  memcpy (compact->data, &header, sizeof header);
  return extend (self, compact->size, &offset, error) &&
      gst_row_temp_file_write (self->file, offset, compact->data, compact->size, error);
}

gboolean
gst_row_spool_flush (GstRowSpool *self, GError **error)
{
  for (guint i = 0; i < self->arena->blocks->len; i++)
    if (!write_block (self, self->arena->blocks->pdata[i], error))
      return FALSE;
  start_arena (self);
  return TRUE;
}

static inline gboolean
make_room (GstRowSpool *self, GError **error)
{
  return G_LIKELY (self->arena->size <= MAX (self->budget.limit, 1 << 10)) ||
      gst_row_spool_flush (self, error);
}

gboolean
gst_row_spool_add_keyed (
    GstRowSpool *self, const GstRowRecord *record, const GstRowKey *key, GError **error)
{
  if (!make_room (self, error))
    return FALSE;
  gst_row_arena_add (self->arena, record, key);
  return TRUE;
}

gboolean
gst_row_spool_add (
    GstRowSpool *self, const GstRowRecord *records, guint n_records, GError **error)
{
  for (guint i = 0; i < n_records; i++)
    if (!gst_row_spool_add_keyed (self, &records[i], NULL, error))
      return FALSE;
  return TRUE;
}

gboolean
gst_row_spool_add_packed (GstRowSpool *self, const GstRowPacked *packed, GError **error)
{
  gsize size = gst_row_packed_size (packed);

  if (size > MAX_COMPACTED_SIZE)
    return gst_row_spool_flush (self, error) &&
        write_block (
            self, &(GstRowBlock){ .data = (char *) packed, .size = size }, error);
  if (!make_room (self, error))
    return FALSE;
  gst_row_copy_padded (
      gst_row_arena_allocate (self->arena, size), (const char *) packed, size);
  return TRUE;
}

GstRowBlock *
gst_row_spool_read_block (GstRowSpool *self, GstRowSpoolCursor *cursor, GError **error)
{
  g_autoptr (GstRowBlock) stored = NULL;
  const Extent *extent;
  Header header;
  guint64 offset;

  if (cursor->extent == self->extents->len)
    return cursor->block < self->arena->blocks->len
        ? gst_row_owner_ref (self->arena->blocks->pdata[cursor->block++])
        : NULL;

  extent = get_extent (self, cursor->extent);
  offset = extent->offset + cursor->offset;
  if (!gst_row_temp_file_read (self->file, offset, &header, sizeof header, error))
    return NULL;
  stored = gst_row_block_new (header.stored_size);
  stored->size = header.stored_size;
  if (!gst_row_temp_file_read (
          self->file, offset + sizeof header, stored->data, stored->size, error))
    return NULL;

  cursor->offset += sizeof header + stored->size;
  if (cursor->offset == extent->size)
    *cursor = (GstRowSpoolCursor){ cursor->extent + 1 };
  return header.size > MAX_COMPACTED_SIZE ? g_steal_pointer (&stored)
                                          : gst_row_expand_rows (stored, header.size);
}

GstRowBatch *
gst_row_spool_read (
    GstRowSpool *self, GstRowSpoolCursor *cursor, GstRowSchema *schema, GError **error)
{
  g_autoptr (GstRowBlock) block = gst_row_spool_read_block (self, cursor, error);
  GstRowBatch *batch;

  if (block == NULL)
    return NULL;

  batch = gst_row_batch_new (schema, NULL, block->size / sizeof (GstRowPacked));
  gst_row_batch_pin (batch, block);
  for (gsize at = 0; at < block->size;) {
    const GstRowPacked *packed = (const GstRowPacked *) (block->data + at);

    batch->records[batch->n_rows++] = gst_row_packed_record (packed);
    at += gst_row_packed_size (packed);
  }
  return batch;
}

typedef struct {
  GstRowStream parent;
  GstRowSpool *spool; /* until its rows have been given */
  GstRowSpoolCursor cursor;
  GstRowSchema *schema;
  GstRowStream *rest;
} SpoolStream;

static GstRowBatch *
stream_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  SpoolStream *self = (SpoolStream *) stream;
  GstRowBatch *batch = self->spool != NULL
      ? gst_row_spool_read (self->spool, &self->cursor, self->schema, error)
      : NULL;

  if (batch != NULL || *error != NULL)
    return batch;
  g_clear_pointer (&self->spool, gst_row_spool_free);
  return gst_row_stream_next (self->rest, max_rows, cancellable, error);
}

static void
stream_close (GstRowStream *stream)
{
  gst_row_stream_close (((SpoolStream *) stream)->rest);
}

static void
stream_clear (GstRowStream *stream)
{
  SpoolStream *self = (SpoolStream *) stream;

  g_clear_pointer (&self->spool, gst_row_spool_free);
  gst_row_schema_unref (self->schema);
  gst_row_stream_free (self->rest);
}

GstRowStream *
gst_row_spool_stream_new (GstRowSpool *spool, GstRowSpoolCursor cursor,
    GstRowSchema *schema, GstRowStream *rest)
{
  static const GstRowStreamClass klass = { stream_next, stream_close, stream_clear };
  SpoolStream *self = gst_row_stream_new (&klass, sizeof *self);

  self->spool = spool;
  self->cursor = cursor;
  self->schema = gst_row_schema_ref (schema);
  self->rest = rest;
  return &self->parent;
}
