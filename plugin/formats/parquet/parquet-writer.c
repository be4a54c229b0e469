/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rows are cut into pages by their number and sizes alone. Tasks encode one page of
 * each leaf while the rows of the next are gathered. A row group is held as its finished
 * pages, and goes out when it is full. */
#include "formats/parquet/parquet-writer.h"

#include "formats/parquet/chunk-writer.h"
#include "formats/parquet/fixed-lists.h"
#include "formats/parquet/parquet-codec.h"
#include "formats/parquet/slab-stream.h"
#include "stream/parallel-map.h"

#define MAX_PAGE_ROWS 32768
#define MAX_GROUP_ROWS 262144

/* Of the pages of all leaves together, before they are encoded. */
#define MIN_PAGE_SIZE ((gsize) 128 << 10)
#define MAX_PAGE_SIZE ((gsize) 2 << 20)

/* With less for each leaf, page headers and the footer would outweigh the values. */
#define MIN_PAGE_SIZE_PER_LEAF 128
#define PAGE_SIZE_PER_LEAF 1024 /* where there is memory */
#define MIN_GROUP_SIZE_PER_LEAF 1024

/* How much smaller a page is likely to get. */
#define LIKELY_RATIO 3

#define MAX_TASKS 32

/* Some rows of a slab. */
typedef struct {
  GstRowParquetSlab *slab;
  guint start, n_rows;
} Slice;

typedef struct {
  GstRowOutput parent;
  GstRowParquetSlabs *slabs;
  GstRowParquetCodec codec;
  guint64 memory_limit;
  const GstRowParquetLayout *layout; /* NULL until it has started */
  gsize page_size, group_size;

  GstRowParquetSlab *slab; /* whose rows from @next_row on are in no page, or NULL */
  guint next_row;
  gboolean has_all_rows;

  GstRowMap *map;
  GArray *page;  /* of Slice; the tasks read it */
  guint n_pages; /* that their chunks are likely to have */
  GstRowParquetChunkWriter *chunks;
  GstRowParquetLevelSet *levels; /* for each leaf, of the whole file */
  guint n_group_rows;

  GstRowParquetStoredPage *outgoing;
  gsize n_sent; /* bytes of its first page */
  guint64 offset;
  GstRowBlock *groups; /* as the footer has them */
  guint n_groups;
  guint64 n_rows;
  gboolean has_ended;
} Writer;

/* Adds a page to the chunks of some leaves, or without one finishes them. */
typedef struct {
  GstRowTask task;
  const Writer *writer;
  guint first_leaf, end_leaf;
} Task;

static void
run_task (GstRowTask *task)
{
  const Task *self = (Task *) task;
  const Writer *writer = self->writer;
  const guint n_slices = writer->page->len;
  g_autofree GstRowParquetStrip *strips = g_new (GstRowParquetStrip, n_slices);
  GstRowParquetPageScratch scratch;

  gst_row_parquet_page_scratch_init (&scratch);
  for (guint leaf = self->first_leaf; leaf < self->end_leaf; leaf++) {
    for (guint i = 0; i < n_slices; i++) {
      const Slice *slice = &g_array_index (writer->page, Slice, i);

      strips[i] =
          gst_row_parquet_slab_get_strip (slice->slab, leaf, slice->start, slice->n_rows);
      gst_row_parquet_level_set_add (&writer->levels[leaf], &strips[i]);
    }
    if (n_slices > 0)
      gst_row_parquet_chunk_writer_add_page (
          &writer->chunks[leaf], strips, n_slices, writer->n_pages, &scratch);
    else
      gst_row_parquet_chunk_writer_finish (&writer->chunks[leaf], &scratch);
  }
  gst_row_parquet_page_scratch_clear (&scratch);
}

static void
free_task (GstRowTask *task)
{
  g_free (task);
}

static void
add_tasks (Writer *self)
{
  const guint n_leaves = self->layout->n_leaves, n_tasks = MIN (n_leaves, MAX_TASKS);

  for (gsize i = 0; i < n_tasks; i++) {
    Task *task = g_new (Task, 1);

    *task = (Task){ { run_task, free_task }, self, i * n_leaves / n_tasks,
      (i + 1) * n_leaves / n_tasks };
    gst_row_map_add (self->map, &task->task);
  }
}

static void
await_tasks (Writer *self)
{
  GstRowTask *task;

  while ((task = gst_row_map_take (self->map)) != NULL)
    free_task (task);
  g_array_set_size (self->page, 0);
}

/* Row groups */

static void
start_group (Writer *self)
{
  for (guint i = 0; i < self->layout->n_leaves; i++)
    gst_row_parquet_chunk_writer_init (
        &self->chunks[i], &self->layout->leaves[i], self->codec);
  self->n_group_rows = 0;
}

static gboolean
has_room (const Writer *self, guint n_rows)
{
  gsize size = 0;

  for (guint i = 0; i < self->layout->n_leaves; i++)
    size += gst_row_parquet_chunk_writer_measure (&self->chunks[i]);
  return size < self->group_size && self->n_group_rows + n_rows <= MAX_GROUP_ROWS;
}

/* The group before it has gone out. */
static void
finish_group (Writer *self)
{
  const guint n_leaves = self->layout->n_leaves;
  g_autofree GstRowParquetChunk *chunks = g_new (GstRowParquetChunk, n_leaves);
  GstRowParquetStoredPage **tail = &self->outgoing;

  add_tasks (self);
  await_tasks (self);
  for (guint i = 0; i < n_leaves; i++) {
    chunks[i] = self->chunks[i].chunk;
    chunks[i].offset = self->offset;
    chunks[i].data_offset += self->offset;
    self->offset += chunks[i].compressed_size;
    *tail = g_steal_pointer (&self->chunks[i].first_page);
    tail = &self->chunks[i].last_page->next;
  }
  gst_row_parquet_row_group_write (&(GstRowParquetRowGroup){ self->n_group_rows, chunks },
      self->layout, &self->groups);
  self->n_groups++;
  self->n_rows += self->n_group_rows;
  start_group (self);
}

/* Pages */

static void
clear_slice (gpointer slice)
{
  gst_row_owner_unref (((Slice *) slice)->slab);
}

static GArray *
new_page (void)
{
  GArray *page = g_array_new (FALSE, FALSE, sizeof (Slice));

  g_array_set_clear_func (page, clear_slice);
  return page;
}

/* The next rows of the slab: at most @max_rows, up to the one that fills @room. */
static Slice
cut_slice (const Writer *self, guint max_rows, gsize room)
{
  const guint64 *starts = self->slab->starts + self->next_row;
  guint low = 1, high = MIN (max_rows, self->slab->n_rows - self->next_row);

  while (low < high) {
    const guint middle = (low + high) / 2;

    if (starts[middle] - starts[0] < room)
      low = middle + 1;
    else
      high = middle;
  }
  return (Slice){ gst_row_owner_ref (self->slab), self->next_row, low };
}

/* Returns the number of rows. */
static guint
gather_page (Writer *self, GArray *page, GCancellable *cancellable, GError **error)
{
  guint n_rows = 0;

  for (gsize size = 0; n_rows < MAX_PAGE_ROWS && size < self->page_size;) {
    Slice slice;

    if (self->slab == NULL) {
      self->slab = gst_row_parquet_slabs_next (
          self->slabs, MIN (self->page_size, MAX_PAGE_SIZE), cancellable, error);
      self->next_row = 0;
    }
    if ((self->has_all_rows = self->slab == NULL))
      break;
    slice = cut_slice (self, MAX_PAGE_ROWS - n_rows, self->page_size - size);
    g_array_append_val (page, slice);
    n_rows += slice.n_rows;
    self->next_row += slice.n_rows;
    size += self->slab->starts[self->next_row] - self->slab->starts[slice.start];
    if (self->next_row == self->slab->n_rows)
      g_clear_pointer (&self->slab, gst_row_owner_unref);
  }
  return n_rows;
}

static gboolean
add_page (Writer *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) page = new_page ();
  const guint n_rows = gather_page (self, page, cancellable, error);

  if (*error != NULL || n_rows == 0)
    return *error == NULL;
  await_tasks (self);
  if (self->n_group_rows > 0 && !has_room (self, n_rows))
    finish_group (self);
  self->n_group_rows += n_rows;
  self->n_pages = self->has_all_rows
      ? 1
      : MIN (MAX_GROUP_ROWS / n_rows, self->group_size * LIKELY_RATIO / self->page_size);
  g_array_unref (self->page);
  self->page = g_steal_pointer (&page);
  add_tasks (self);
  return TRUE;
}

/* The output */

/* Half of the memory is for a group. The rest is for two pages' rows, and for the tasks.
 */
static GstRowBlock *
start (Writer *self, GCancellable *cancellable, GError **error)
{
  GstRowBlock *magic;
  gsize n_leaves;

  if ((self->layout = gst_row_parquet_slabs_start (self->slabs, cancellable, error)) ==
      NULL)
    return NULL;
  n_leaves = self->layout->n_leaves;
  self->page_size = CLAMP (self->memory_limit / 8,
      MAX (MIN_PAGE_SIZE, n_leaves * MIN_PAGE_SIZE_PER_LEAF),
      MAX (MAX_PAGE_SIZE, n_leaves * PAGE_SIZE_PER_LEAF));
  self->group_size = MAX (CLAMP (self->memory_limit / 2, self->page_size, G_MAXINT32),
      n_leaves * MIN_GROUP_SIZE_PER_LEAF);
  self->chunks = g_new (GstRowParquetChunkWriter, n_leaves);
  self->levels = g_new0 (GstRowParquetLevelSet, n_leaves);
  start_group (self);

  magic = gst_row_block_new (0);
  gst_row_block_append (&magic, GST_ROW_PARQUET_MAGIC, strlen (GST_ROW_PARQUET_MAGIC));
  self->offset = magic->size;
  return magic;
}

static void
drop_page (Writer *self)
{
  g_autofree GstRowParquetStoredPage *page = self->outgoing;

  self->outgoing = page->next;
  self->n_sent = 0;
}

static GstRowBlock *
send_pages (Writer *self)
{
  GstRowBlock *out = gst_row_block_new (GST_ROW_OUTPUT_SIZE);

  while (self->outgoing != NULL && out->size < out->capacity) {
    const gsize size =
        MIN (self->outgoing->size - self->n_sent, out->capacity - out->size);

    gst_row_block_append (&out, self->outgoing->bytes + self->n_sent, size);
    if ((self->n_sent += size) == self->outgoing->size)
      drop_page (self);
  }
  return out;
}

static GstRowBlock *
writer_next (GstRowOutput *output, GCancellable *cancellable, GError **error)
{
  Writer *self = (Writer *) output;
  GstRowBlock *footer;

  if (self->has_ended || g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  if (self->layout == NULL)
    return start (self, cancellable, error);
  while (self->outgoing == NULL && !self->has_all_rows)
    if ((self->has_ended = !add_page (self, cancellable, error)))
      return NULL;
  if (self->outgoing == NULL && self->n_group_rows > 0) {
    await_tasks (self);
    finish_group (self);
  }
  if (self->outgoing != NULL)
    return send_pages (self);

  self->has_ended = TRUE;
  gst_row_parquet_loosen_fixed_lists (self->layout, self->levels);
  footer = gst_row_block_new (self->groups->size);
  if (!gst_row_parquet_footer_write (
          self->layout, self->groups, self->n_groups, self->n_rows, &footer, error))
    g_clear_pointer (&footer, gst_row_owner_unref);
  return footer;
}

static void
writer_close (GstRowOutput *output)
{
  gst_row_parquet_slabs_close (((Writer *) output)->slabs);
}

static void
writer_free (GstRowOutput *output)
{
  Writer *self = (Writer *) output;

  gst_row_map_free (self->map);
  for (guint i = 0; self->layout != NULL && i < self->layout->n_leaves; i++)
    gst_row_parquet_chunk_writer_clear (&self->chunks[i]);
  g_free (self->chunks);
  g_free (self->levels);
  while (self->outgoing != NULL)
    drop_page (self);
  g_array_unref (self->page);
  g_clear_pointer (&self->slab, gst_row_owner_unref);
  g_clear_pointer (&self->slabs, gst_row_parquet_slabs_free);
  gst_row_owner_unref (self->groups);
  g_free (self);
}

static gboolean
choose_codec (GstRowCompression compression, GstRowParquetCodec *codec, GError **error)
{
  if (compression == GST_ROW_COMPRESSION_AUTO)
    *codec = GST_ROW_PARQUET_SNAPPY;
  else if (compression == GST_ROW_COMPRESSION_NONE)
    *codec = GST_ROW_PARQUET_UNCOMPRESSED;
  else if (compression == GST_ROW_COMPRESSION_ZSTD)
    *codec = GST_ROW_PARQUET_ZSTD;
  else
    return gst_row_fail (error, SETTINGS,
        "rowjoin does not compress Parquet's pages with %s.\n"
        "Set {compression=zstd}, or {compression=auto} for Snappy.",
        gst_row_compressions[compression].nick);
  return gst_row_parquet_codec_load (*codec, error);
}

GstRowOutput *
gst_row_parquet_write (
    GstRowStream *rows, const GstRowWriteOptions *options, GError **error)
{
  Writer *self = g_new0 (Writer, 1);

  self->parent = (GstRowOutput){ writer_next, writer_close, writer_free };
  self->memory_limit = options->memory_limit;
  self->map = gst_row_map_new ();
  self->page = new_page ();
  self->groups = gst_row_block_new (0);
  if ((self->slabs = gst_row_parquet_slabs_new (rows, options, error)) != NULL &&
      choose_codec (options->compression, &self->codec, error))
    return &self->parent;
  writer_free (&self->parent);
  return NULL;
}
