/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A chunk's pages have indices into a dictionary for as long as that pays. After that,
 * integers are packed as differences, which is smaller and leaves less to compress, and
 * all else is plain. */
#include "formats/parquet/chunk-writer.h"

#include "formats/parquet/bit-encoder.h"
#include "formats/parquet/parquet-codec.h"

/* A dictionary pays if a chunk has its average value this often. */
#define MIN_REPEATS 4

typedef GstRowParquetStrip Strip;

typedef struct {
  const Strip *strips, *end;
  gsize n_entries, n_values;
  GstRowParquetPageScratch *scratch;
} Page;

void
gst_row_parquet_page_scratch_init (GstRowParquetPageScratch *self)
{
  *self = (GstRowParquetPageScratch){ gst_row_block_new (0), gst_row_block_new (0),
    gst_row_block_new (0), gst_row_block_new (0) };
}

void
gst_row_parquet_page_scratch_clear (GstRowParquetPageScratch *self)
{
  gst_row_owner_unref (self->numbers);
  gst_row_owner_unref (self->page);
  gst_row_owner_unref (self->compressed);
  gst_row_owner_unref (self->header);
}

void
gst_row_parquet_chunk_writer_init (GstRowParquetChunkWriter *self,
    const GstRowParquetLeaf *leaf, GstRowParquetCodec codec)
{
  *self = (GstRowParquetChunkWriter){ { codec, 1 << GST_ROW_PARQUET_RLE }, .leaf = leaf,
    .is_past_dictionary = leaf->type == GST_ROW_PARQUET_BOOLEAN ||
        leaf->node->type.kind == GST_ROW_ARROW_NULL };
  gst_row_parquet_bounds_init (&self->bounds, leaf);
}

void
gst_row_parquet_chunk_writer_clear (GstRowParquetChunkWriter *self)
{
  while (self->first_page != NULL) {
    g_autofree GstRowParquetStoredPage *page = self->first_page;

    self->first_page = page->next;
  }
  gst_row_parquet_dictionary_encoder_clear (&self->dictionary);
}

gsize
gst_row_parquet_chunk_writer_measure (const GstRowParquetChunkWriter *self)
{
  /* As much again goes to the allocator. */
  return self->chunk.compressed_size +
      2 * sizeof (GstRowParquetStoredPage) * self->n_pages +
      gst_row_parquet_dictionary_encoder_measure (&self->dictionary);
}

/* Levels */

static void
write_levels (const Page *page, gboolean are_repetitions, guint8 greatest)
{
  GstRowBlock **out = &page->scratch->page;
  const guint width = g_bit_storage (greatest);
  const gsize start = (*out)->size;
  guint32 size = 0;

  if (greatest == 0)
    return;
  gst_row_block_append (out, &size, sizeof size);
  if (!are_repetitions && page->n_values == page->n_entries) {
    gst_row_parquet_write_repeat (greatest, page->n_entries, width, out);
  } else {
    guint16 *levels = (guint16 *) gst_row_block_reserve (
        &page->scratch->numbers, page->n_entries * sizeof *levels);
    guint16 *restrict to = levels;

    for (const Strip *strip = page->strips; strip < page->end; strip++) {
      const guint8 *from = are_repetitions ? strip->repetitions : strip->definitions;

      for (gsize i = 0; i < strip->n_entries; i++)
        *to++ = from != NULL ? from[i] : greatest;
    }
    gst_row_parquet_write_hybrid (levels, page->n_entries, width, out);
  }
  size = (*out)->size - start - sizeof size;
  memcpy ((*out)->data + start, &size, sizeof size);
}

/* Values in a dictionary */

/* How many distinct values there may be among the first @n_seen of @n_all. At first most
 * values are new even if there are few, so this starts as @n_seen and then levels off. */
static guint
limit_dictionary (guint64 n_seen, guint64 n_all)
{
  const guint64 scale =
      MIN (MAX (n_all, n_seen) / (MIN_REPEATS - 1), GST_ROW_PARQUET_MAX_DICTIONARY_COUNT);

  return n_seen * scale / MAX (n_seen + scale, 1);
}

/* Only the values that are new can move the bounds. */
static void
bound_dictionary (GstRowParquetChunkWriter *self, guint first)
{
  for (guint i = first; i < self->dictionary.count; i++) {
    gsize size;
    const char *bytes =
        gst_row_parquet_dictionary_encoder_get (&self->dictionary, i, &size);

    gst_row_parquet_bounds_add (&self->bounds, &(GstRowParquetRun){ 1, size, bytes });
  }
}

static gboolean
find_indices (
    GstRowParquetChunkWriter *self, const Page *page, guint n_pages, guint16 *indices)
{
  const guint64 n_before = self->chunk.n_values - self->chunk.n_nulls;
  const guint limit =
      limit_dictionary (n_before + page->n_values, (guint64) page->n_values * n_pages);

  for (const Strip *strip = page->strips; strip < page->end; strip++) {
    if (!gst_row_parquet_dictionary_encoder_add (
            &self->dictionary, &strip->values, limit, indices))
      return FALSE;
    indices += strip->values.count;
  }
  return TRUE;
}

/* Returns FALSE if the dictionary does not pay. */
static gboolean
write_indices (GstRowParquetChunkWriter *self, const Page *page, guint n_pages)
{
  GstRowParquetDictionaryEncoder *dictionary = &self->dictionary;
  guint16 *indices = (guint16 *) gst_row_block_reserve (
      &page->scratch->numbers, page->n_values * sizeof *indices);
  const guint n_known = dictionary->count;
  gsize known_size;
  guint width;

  if (self->first_page == NULL)
    gst_row_parquet_dictionary_encoder_init (dictionary, page->n_values);
  known_size = dictionary->plain->size;
  if (!find_indices (self, page, n_pages, indices)) {
    if (self->first_page != NULL)
      gst_row_parquet_dictionary_encoder_close (dictionary, n_known, known_size);
    else
      gst_row_parquet_dictionary_encoder_clear (dictionary);
    return FALSE;
  }
  bound_dictionary (self, n_known);
  width = g_bit_storage (MAX (dictionary->count, 2) - 1);
  gst_row_block_append_byte (&page->scratch->page, (char) width);
  gst_row_parquet_write_hybrid (indices, page->n_values, width, &page->scratch->page);
  return TRUE;
}

/* Other values */

static const char *
find_bytes (const GstRowParquetRun *run, gsize *size)
{
  *size = run->offsets != NULL ? run->offsets[run->count] - run->offsets[0]
                               : run->count * run->width;
  return run->bytes + (run->offsets != NULL ? run->offsets[0] : 0);
}

static gsize
measure_bytes (const Page *page)
{
  gsize total = 0, size;

  for (const Strip *strip = page->strips; strip < page->end; strip++, total += size)
    find_bytes (&strip->values, &size);
  return total;
}

static void
write_bytes (const Page *page)
{
  gst_row_block_reserve (&page->scratch->page, measure_bytes (page));
  for (const Strip *strip = page->strips; strip < page->end; strip++) {
    gsize size;
    const char *bytes = find_bytes (&strip->values, &size);

    gst_row_block_append (&page->scratch->page, bytes, size);
  }
}

static void
write_booleans (const Page *page)
{
  guint16 *values = (guint16 *) gst_row_block_reserve (
      &page->scratch->numbers, page->n_values * sizeof *values);
  guint16 *to = values;

  for (const Strip *strip = page->strips; strip < page->end; strip++)
    for (gsize i = 0; i < strip->values.count; i++)
      *to++ = (guint8) strip->values.bytes[i];
  gst_row_parquet_write_bits (values, page->n_values, &page->scratch->page);
}

static const gint64 *
gather_numbers (const Page *page)
{
  gint64 *numbers = (gint64 *) gst_row_block_reserve (
      &page->scratch->numbers, page->n_values * sizeof *numbers);
  gint64 *restrict to = numbers;

  for (const Strip *strip = page->strips; strip < page->end; strip++) {
    const GstRowParquetRun run = strip->values;

    if (run.width == sizeof (gint32))
      for (gsize i = 0; i < run.count; i++)
        to[i] = ((const gint32 *) run.bytes)[i];
    else
      memcpy (to, run.bytes, run.count * sizeof *to);
    to += run.count;
  }
  return numbers;
}

/* Returns FALSE for numbers that lie so far apart that little is saved, and that a
 * difference could overflow. */
static gboolean
write_integers (const Page *page, guint n_bits)
{
  const gint64 *numbers = gather_numbers (page);
  const guint64 reach = (guint64) 1 << (n_bits - 3);
  guint64 all = 0;

  for (gsize i = 0; i < page->n_values; i++)
    all |= (guint64) numbers[i] - (guint64) numbers[0] + reach;
  if (all >= 2 * reach || ABS ((__int128_t) numbers[0]) > G_MAXINT64 - reach)
    return FALSE;
  gst_row_parquet_write_deltas (numbers, page->n_values, &page->scratch->page);
  return TRUE;
}

static void
write_sized_bytes (const Page *page)
{
  const gsize total = measure_bytes (page) + page->n_values * sizeof (guint32);
  char *to = gst_row_block_reserve (&page->scratch->page, total);

  for (const Strip *strip = page->strips; strip < page->end; strip++) {
    const GstRowParquetRun run = strip->values;

    for (gsize i = 0; i < run.count; i++) {
      const guint32 size = run.offsets[i + 1] - run.offsets[i];

      to = mempcpy (mempcpy (to, &size, sizeof size), run.bytes + run.offsets[i], size);
    }
  }
  page->scratch->page->size += total;
}

static GstRowParquetEncoding
write_values (GstRowParquetChunkWriter *self, const Page *page)
{
  const GstRowParquetType type = self->leaf->type;

  if (page->n_values == 0)
    return GST_ROW_PARQUET_PLAIN;
  for (const Strip *strip = page->strips; strip < page->end; strip++)
    gst_row_parquet_bounds_add (&self->bounds, &strip->values);
  /* pyarrow cannot read delta encodings into a dictionary. */
  if (type == GST_ROW_PARQUET_BYTE_ARRAY) {
    write_sized_bytes (page);
    return GST_ROW_PARQUET_PLAIN;
  }
  if ((type == GST_ROW_PARQUET_INT32 && write_integers (page, 32)) ||
      (type == GST_ROW_PARQUET_INT64 &&
          write_integers (page, GST_ROW_PARQUET_MAX_DELTA_BITS)))
    return GST_ROW_PARQUET_DELTA_BINARY_PACKED;
  (type == GST_ROW_PARQUET_BOOLEAN ? write_booleans : write_bytes) (page);
  return GST_ROW_PARQUET_PLAIN;
}

/* Pages */

/* Compresses @body. @header lacks what depends on that. */
static GstRowParquetStoredPage *
store_page (GstRowParquetChunk *chunk, GstRowParquetPageHeader header,
    const GstRowBlock *body, GstRowParquetPageScratch *scratch)
{
  GstRowParquetStoredPage *page;
  gsize size;

  scratch->compressed->size = scratch->header->size = 0;
  gst_row_parquet_compress (chunk->codec, body->data, body->size, &scratch->compressed);
  header.size = body->size;
  header.compressed_size = scratch->compressed->size;
  header.has_crc = TRUE;
  header.crc = gst_row_parquet_crc (scratch->compressed->data, header.compressed_size);
  header.repetition_encoding = header.definition_encoding = GST_ROW_PARQUET_RLE;
  gst_row_parquet_page_header_write (&header, &scratch->header);

  size = scratch->header->size + header.compressed_size;
  page = g_malloc (sizeof *page + size);
  page->next = NULL;
  page->size = size;
  memcpy (mempcpy (page->bytes, scratch->header->data, scratch->header->size),
      scratch->compressed->data, header.compressed_size);
  chunk->encodings |= 1 << header.encoding;
  chunk->size += scratch->header->size + header.size;
  chunk->compressed_size += size;
  return page;
}

void
gst_row_parquet_chunk_writer_add_page (GstRowParquetChunkWriter *self,
    const GstRowParquetStrip *strips, guint n_strips, guint n_pages,
    GstRowParquetPageScratch *scratch)
{
  GstRowParquetPageHeader header = { GST_ROW_PARQUET_DATA_PAGE };
  Page page = { strips, strips + n_strips, .scratch = scratch };
  GstRowParquetStoredPage *stored;

  for (const Strip *strip = strips; strip < page.end; strip++) {
    page.n_entries += strip->n_entries;
    page.n_values += strip->values.count;
  }
  scratch->page->size = 0;
  write_levels (&page, TRUE, self->leaf->node->repetition);
  write_levels (&page, FALSE, self->leaf->node->definition);
  self->is_past_dictionary =
      self->is_past_dictionary || !write_indices (self, &page, n_pages);
  header.encoding = self->is_past_dictionary ? write_values (self, &page)
                                             : GST_ROW_PARQUET_RLE_DICTIONARY;
  header.n_values = page.n_entries;

  stored = store_page (&self->chunk, header, scratch->page, scratch);
  *(self->first_page != NULL ? &self->last_page->next : &self->first_page) = stored;
  self->last_page = stored;
  self->n_pages++;
  self->chunk.n_values += page.n_entries;
  self->chunk.n_nulls += (gint64) (page.n_entries - page.n_values);
}

void
gst_row_parquet_chunk_writer_finish (
    GstRowParquetChunkWriter *self, GstRowParquetPageScratch *scratch)
{
  if (self->dictionary.plain != NULL) {
    GstRowParquetStoredPage *page = store_page (&self->chunk,
        (GstRowParquetPageHeader){ GST_ROW_PARQUET_DICTIONARY_PAGE,
            .n_values = self->dictionary.count, .encoding = GST_ROW_PARQUET_PLAIN },
        self->dictionary.plain, scratch);

    page->next = self->first_page;
    self->first_page = page;
    self->chunk.data_offset = page->size;
    gst_row_parquet_dictionary_encoder_clear (&self->dictionary);
  }
  gst_row_parquet_bounds_finish (&self->bounds, &self->chunk);
}
