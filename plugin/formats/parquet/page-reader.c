/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/page-reader.h"

#include "formats/parquet/array-assembly.h"
#include "formats/parquet/parquet-codec.h"

#define USUAL_HEADER_SIZE 256
#define MAX_HEADER_SIZE ((gsize) 16 << 20)
/* Old versions of parquet-mr leave a dictionary's header out of its chunk's size. */
#define CHUNK_SLACK 100
/* No codec but zstd and Brotli packs bytes better than this. */
#define MAX_RATIO 1100
/* Spellings take more memory than values, and save time only if they are used again. */
#define MIN_REPEATS_TO_SPELL 256

static void
free_page (GstRowOwner *owner)
{
  GstRowParquetPage *self = (GstRowParquetPage *) owner;

  g_mutex_clear (&self->lock);
  g_clear_error (&self->error);
  g_clear_pointer (&self->stored, gst_row_owner_unref);
  g_clear_pointer (&self->bytes, gst_row_owner_unref);
  g_clear_pointer (&self->spellings, gst_row_owner_unref);
  gst_row_parquet_scratch_clear (&self->scratch);
  g_free (self);
}

/* Reading */

static void
list_chunks (const GstRowParquetSource *source, guint group, GArray *ranges)
{
  const GstRowParquetFile *file = source->file;

  for (guint i = 0; i < file->layout->fields->len; i++) {
    const GstRowParquetNode *column = &file->layout->columns[i];

    for (guint k = 0; source->needs_column[i] && k < column->n_leaves; k++) {
      const GstRowParquetChunk chunk = gst_row_parquet_file_get_chunk (
          file, &file->groups[group], column->first_leaf + k);
      const GstRowByteRange range = { chunk.offset,
        MIN (chunk.offset + chunk.compressed_size, source->size), group };

      if (chunk.n_values > 0)
        g_array_append_val (ranges, range);
    }
  }
}

void
gst_row_parquet_source_open (GstRowParquetSource *self, GstRowReader *input)
{
  g_autoptr (GArray) ranges = g_array_new (FALSE, FALSE, sizeof (GstRowByteRange));
  guint n_groups = 0;

  self->size = input->file_size;
  self->is_remote = !input->never_waits;
  for (guint i = 0; self->is_remote && i < self->file->n_groups; i++)
    if (self->needs_group[i]) {
      list_chunks (self, i, ranges);
      n_groups++;
    }
  self->bytes = gst_row_prefetcher_new (input, (GstRowByteRange *) ranges->data,
      ranges->len, ranges->len / MAX (n_groups, 1));
}

static gboolean
read_stored (GstRowParquetPage *self, GError **error)
{
  const GstRowParquetSource *source = self->path.source;

  self->stored = gst_row_block_new (self->header.compressed_size);
  self->stored->size = self->header.compressed_size;
  return gst_row_prefetcher_read (source->bytes, self->offset, self->stored->data,
      self->stored->size, source->cancellable, error);
}

/* Finding */

static gboolean
enter_chunk (GstRowParquetPageFinder *self, const GstRowParquetPath *path)
{
  const GstRowParquetSource *source = path->source;
  const GstRowParquetFile *file = source->file;

  for (; self->n_entries == 0 && self->next_group < file->n_groups; self->next_group++) {
    GstRowParquetChunk chunk;

    if (!source->needs_group[self->next_group])
      continue;
    chunk = gst_row_parquet_file_get_chunk (
        file, &file->groups[self->next_group], path->leaf - file->layout->leaves);
    self->codec = chunk.codec;
    self->end = MIN (chunk.offset + chunk.compressed_size + CHUNK_SLACK, source->size);
    self->stated_end = MIN (chunk.offset + chunk.compressed_size, self->end);
    self->offset = MIN (chunk.offset, self->end);
    self->n_entries = chunk.n_values;
  }
  return self->n_entries > 0;
}

static gboolean
read_header (GstRowParquetPageFinder *self, const GstRowParquetSource *source,
    GstRowParquetPageHeader *header, GError **error)
{
  const gsize most = MIN (self->end - self->offset, MAX_HEADER_SIZE);
  /* The bytes after a chunk have not been fetched. */
  const gsize first = self->offset < self->stated_end
      ? MIN (self->stated_end - self->offset, USUAL_HEADER_SIZE)
      : USUAL_HEADER_SIZE;
  gssize used = 0;

  for (gsize size = 0; used == 0 && size < most;) {
    g_autofree char *bytes = NULL;

    size = MIN (MAX (16 * size, first), most);
    bytes = g_malloc (size);
    if (!gst_row_prefetcher_read (
            source->bytes, self->offset, bytes, size, source->cancellable, error))
      return FALSE;
    used = gst_row_parquet_page_header_read (header, bytes, size, NULL);
  }
  if (used <= 0)
    return gst_row_parquet_fail_on_page (error, "a page's header cannot be decoded");
  self->offset += used;
  return TRUE;
}

static gboolean
is_data_page (const GstRowParquetPageHeader *header)
{
  return header->type == GST_ROW_PARQUET_DATA_PAGE ||
      header->type == GST_ROW_PARQUET_DATA_PAGE_V2;
}

static gboolean
check_sizes (const GstRowParquetPageFinder *self, const GstRowParquetPageHeader *header,
    GError **error)
{
  const gboolean has_ratio =
      self->codec != GST_ROW_PARQUET_ZSTD && self->codec != GST_ROW_PARQUET_BROTLI;

  if (header->compressed_size > self->end - self->offset ||
      (has_ratio && header->size > (guint64) header->compressed_size * MAX_RATIO) ||
      (is_data_page (header) && header->n_values > self->n_entries))
    return gst_row_parquet_fail_on_page (error, "a page's sizes do not add up");
  if (MAX (header->size, header->compressed_size) > GST_ROW_PARQUET_MAX_PAGE_SIZE)
    return gst_row_fail (error, LIMIT,
        "a page has more than 1 GiB, which is the limit.\nExport the file with smaller pages.");
  return TRUE;
}

static gboolean
find_header (GstRowParquetPageFinder *self, GstRowParquetPage *page, GError **error)
{
  GstRowParquetPageHeader *header = &page->header;

  do {
    if (!read_header (self, page->path.source, header, error) ||
        !check_sizes (self, header, error))
      return FALSE;
    page->offset = self->offset;
    self->offset += header->compressed_size;
  } while (header->type != GST_ROW_PARQUET_DICTIONARY_PAGE &&
      (!is_data_page (header) || header->n_values == 0));
  if (is_data_page (header))
    self->n_entries -= header->n_values;
  return TRUE;
}

/* Of a remote file: reads the page too, and releases all that is behind. */
static gboolean
find_whole_page (GstRowParquetPageFinder *self, GstRowParquetPage *page, GError **error)
{
  const guint64 start = self->offset;

  if (!find_header (self, page, error) || !read_stored (page, error))
    return FALSE;
  gst_row_prefetcher_release (page->path.source->bytes, start,
      self->n_entries > 0 ? MIN (self->offset, self->stated_end) : self->stated_end);
  return TRUE;
}

static gboolean
is_worth_spelling (const GstRowParquetPageFinder *self, const GstRowParquetPage *page)
{
  const GstRowParquetNode *column =
      &page->path.source->file->layout->columns[page->path.column];

  return column->n_children == 0 && column->type.kind != GST_ROW_ARROW_NULL &&
      self->n_entries >= (guint64) page->header.n_values + MIN_REPEATS_TO_SPELL;
}

GstRowParquetPage *
gst_row_parquet_find_page (GstRowParquetPageFinder *self, const GstRowParquetPath *path)
{
  GstRowParquetPage *page;

  if (!enter_chunk (self, path))
    return NULL;
  page = g_new0 (GstRowParquetPage, 1);
  page->path = *path;
  page->codec = self->codec;
  g_mutex_init (&page->lock);
  if (!(path->source->is_remote ? find_whole_page : find_header) (
          self, page, &page->error)) {
    page->header = (GstRowParquetPageHeader){ 0 };
    page->is_loaded = TRUE;
    *self = (GstRowParquetPageFinder){ path->source->file->n_groups };
  }
  page->is_spelled = is_worth_spelling (self, page);
  gst_row_owner_init (&page->owner, sizeof *page + page->header.size, free_page);
  return page;
}

/* Loading */

/* The levels of version 2 are never compressed. */
static gboolean
read_bytes (GstRowParquetPage *self, GError **error)
{
  const GstRowParquetSource *source = self->path.source;
  const GstRowParquetPageHeader *header = &self->header;
  const gboolean is_v2 = header->type == GST_ROW_PARQUET_DATA_PAGE_V2;
  const guint64 plain =
      is_v2 ? (guint64) header->repetition_size + header->definition_size : 0;
  g_autoptr (GstRowBlock) stored = NULL;

  if (self->stored == NULL && !read_stored (self, error))
    return FALSE;
  stored = g_steal_pointer (&self->stored);
  if (header->has_crc && gst_row_parquet_crc (stored->data, stored->size) != header->crc)
    return gst_row_parquet_fail_on_page (error, "a page does not match its checksum");
  if (plain > MIN (header->size, stored->size))
    return gst_row_parquet_fail_on_page (error, "a page's sizes do not add up");
  if (self->codec == GST_ROW_PARQUET_UNCOMPRESSED || (is_v2 && !header->is_compressed)) {
    self->bytes = g_steal_pointer (&stored);
    return TRUE;
  }
  if (!gst_row_parquet_codec_load (self->codec, error))
    return FALSE;
  self->bytes = gst_row_parquet_spares_take (source->spares, header->size);
  memcpy (self->bytes->data, stored->data, plain);
  return gst_row_parquet_decompress (self->codec, stored->data + plain,
             stored->size - plain, self->bytes->data + plain, header->size - plain) ||
      gst_row_parquet_fail_on_page (error, "a page cannot be decompressed");
}

static void
measure_dictionary (GstRowParquetDictionary *self, const GstRowParquetValues *values)
{
  const guint32 *offsets = values->offsets.data;

  *self = (GstRowParquetDictionary){ values->n_values,
    values->data.size / MAX (values->n_values, 1), .values = values };
  for (guint i = 0; offsets != NULL && i < values->n_values; i++)
    self->max_size = MAX (self->max_size, offsets[i + 1] - offsets[i]);
}

static gboolean
read_dictionary (GstRowParquetPage *self, GError **error)
{
  const GstRowParquetPath *path = &self->path;
  g_autoptr (GstRowBlock) block = g_steal_pointer (&self->bytes);
  const guint8 *bytes = (const guint8 *) block->data;
  GstRowParquetValues *values;
  GstRowParquetDecoder decoder = { 0 };
  const ArrowArray *array;

  /* One block for all, since a file may have thousands of small dictionaries. */
  self->scratch.block_size =
      sizeof *values + block->size + (gsize) 3 * GST_ROW_PARQUET_SLACK;
  values = gst_row_parquet_scratch_alloc0 (&self->scratch, sizeof *values);
  values->n_entries = self->header.n_values;
  if (values->n_entries / 8 > block->size ||
      (self->header.encoding != GST_ROW_PARQUET_PLAIN &&
          self->header.encoding != GST_ROW_PARQUET_PLAIN_DICTIONARY))
    return gst_row_parquet_fail_on_page (error, "a dictionary cannot be decoded");
  if (!gst_row_parquet_decoder_start (&decoder, path->leaf, GST_ROW_PARQUET_PLAIN, NULL,
          bytes, bytes + block->size, error) ||
      !gst_row_parquet_decoder_read (
          &decoder, values->n_entries, values, &self->scratch, error))
    return FALSE;
  g_clear_pointer (&block, gst_row_owner_unref);
  measure_dictionary (&self->dictionary, values);
  if (!self->is_spelled)
    return TRUE;

  array = gst_row_parquet_assemble (
      path->leaf->node, path->leaf, values, &self->scratch, error);
  if (array == NULL)
    return FALSE;
  self->spellings =
      gst_row_arrow_rows_spell_dictionary (path->source->rows, path->column, array);
  self->dictionary.values = NULL;
  gst_row_parquet_scratch_clear (&self->scratch);
  return TRUE;
}

void
gst_row_parquet_page_load (GstRowParquetPage *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (!self->is_loaded && read_bytes (self, &self->error) &&
      self->header.type == GST_ROW_PARQUET_DICTIONARY_PAGE)
    read_dictionary (self, &self->error);
  self->is_loaded = TRUE;
}
