/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/leaf-reader.h"

#define PEEK_STEP 256
#define ITEMS_A_ROW 8 /* longer lists make for fewer rows */
/* Lists are read in steps of at most this many entries, and about this many bytes. */
#define STEP_ENTRIES 65536
#define STEP_SIZE ((gsize) 1 << 20)

static void
drop_page (GstRowParquetLeafReader *self)
{
  if (self->page != NULL)
    gst_row_parquet_spares_add (self->path.source->spares, g_steal_pointer (&self->page));
}

static void
drop_chunk (GstRowParquetLeafReader *self)
{
  g_clear_pointer (&self->dictionary, gst_row_owner_unref);
  drop_page (self);
  gst_row_parquet_decoder_clear (&self->values);
}

static guint
count_entries (const GstRowParquetPage *page)
{
  return page->header.type == GST_ROW_PARQUET_DICTIONARY_PAGE ? 0 : page->header.n_values;
}

GstRowParquetPage *
gst_row_parquet_leaf_reader_look_ahead (GstRowParquetLeafReader *self, guint n_entries)
{
  GstRowParquetPage *page;

  if (self->n_in_page + self->n_entries_ahead >= n_entries ||
      (page = gst_row_parquet_find_page (&self->finder, &self->path)) == NULL)
    return NULL;
  *(self->first_ahead != NULL ? &self->last_ahead->next : &self->first_ahead) = page;
  self->last_ahead = page;
  self->n_entries_ahead += count_entries (page);
  *self->weight_ahead += page->owner.weight;
  return page;
}

static GstRowParquetPage *
take_page (GstRowParquetLeafReader *self)
{
  GstRowParquetPage *page = self->first_ahead;

  if (page == NULL)
    return gst_row_parquet_find_page (&self->finder, &self->path);
  self->first_ahead = page->next;
  self->n_entries_ahead -= count_entries (page);
  *self->weight_ahead -= page->owner.weight;
  return page;
}

void
gst_row_parquet_leaf_reader_clear (GstRowParquetLeafReader *self)
{
  drop_chunk (self);
  while (self->first_ahead != NULL)
    gst_row_owner_unref (take_page (self));
}

void
gst_row_parquet_leaf_reader_start (
    GstRowParquetLeafReader *self, const GstRowParquetRowGroup *group)
{
  const GstRowParquetFile *file = self->path.source->file;
  const guint leaf = self->path.leaf - file->layout->leaves;

  self->n_in_chunk = gst_row_parquet_file_get_chunk (file, group, leaf).n_values;
}

gboolean
gst_row_parquet_leaf_reader_finish (GstRowParquetLeafReader *self, GError **error)
{
  drop_chunk (self);
  return self->n_in_page + self->n_in_chunk == 0 ||
      gst_row_parquet_fail_on_page (error, "it has more rows than its row group");
}

/* The levels up to @max that start at *@at. In version 2, @size is known. */
static gboolean
start_levels (GstRowRleDecoder *levels, const GstRowParquetPageHeader *header, guint max,
    GstRowParquetEncoding encoding, guint64 size, const guint8 **at, const guint8 *end)
{
  const gboolean is_v1 = header->type == GST_ROW_PARQUET_DATA_PAGE,
                 is_packed = is_v1 && encoding == GST_ROW_PARQUET_BIT_PACKED;
  const guint width = g_bit_storage (max);

  if (is_v1 && max == 0)
    return TRUE;
  if (is_packed) {
    size = ((guint64) header->n_values * width + 7) / 8;
  } else if (is_v1) {
    if (encoding != GST_ROW_PARQUET_RLE || (gsize) (end - *at) < sizeof (guint32))
      return FALSE;
    size = (guint32) gst_row_parquet_load_bits (*at, 0);
    *at += sizeof (guint32);
  }
  if (size > (gsize) (end - *at))
    return FALSE;
  if (is_packed)
    gst_row_rle_decoder_init_packed (levels, *at, size, width, TRUE);
  else
    gst_row_rle_decoder_init (levels, *at, size, width);
  *at += size;
  return TRUE;
}

static gboolean
fail_on_levels (GError **error)
{
  return gst_row_parquet_fail_on_page (error, "a page's levels cannot be decoded");
}

static gboolean
start_page (
    GstRowParquetLeafReader *self, const GstRowParquetPageHeader *header, GError **error)
{
  const GstRowParquetNode *node = self->path.leaf->node;
  const guint8 *at = (const guint8 *) self->page->data, *end = at + self->page->size;

  self->n_in_page = header->n_values;
  self->n_in_chunk -= header->n_values;
  if (!start_levels (&self->repetitions, header, node->repetition,
          header->repetition_encoding, header->repetition_size, &at, end) ||
      !start_levels (&self->definitions, header, node->definition,
          header->definition_encoding, header->definition_size, &at, end))
    return fail_on_levels (error);
  return gst_row_parquet_decoder_start (&self->values, self->path.leaf, header->encoding,
      self->dictionary != NULL ? &self->dictionary->dictionary : NULL, at, end, error);
}

static gboolean
fail_on_lack (GError **error)
{
  return gst_row_parquet_fail_on_page (error, "it has fewer rows than its row group");
}

static gboolean
open_page (GstRowParquetLeafReader *self, GError **error)
{
  if (self->n_in_chunk == 0)
    return fail_on_lack (error);
  drop_page (self);
  for (;;) {
    GstRowParquetPage *page = take_page (self);
    g_autoptr (GstRowOwner) held = &page->owner;

    gst_row_parquet_page_load (page);
    if (page->error != NULL) {
      g_propagate_error (error, g_error_copy (page->error));
      return FALSE;
    }
    if (page->header.type != GST_ROW_PARQUET_DICTIONARY_PAGE) {
      self->page = g_steal_pointer (&page->bytes);
      return start_page (self, &page->header, error);
    }
    if (self->dictionary != NULL)
      return gst_row_parquet_fail_on_page (error, "a chunk has two dictionaries");
    self->dictionary = gst_row_owner_ref (held);
  }
}

gboolean
gst_row_parquet_leaf_reader_prepare (
    GstRowParquetLeafReader *self, gsize *size, GError **error)
{
  if (self->n_in_page == 0 && !open_page (self, error))
    return FALSE;
  *size += gst_row_parquet_decoder_estimate (&self->values, self->n_in_page);
  return TRUE;
}

/* Of the next @n_entries, counts those before the start of row @max_rows + 1, and the
 * rows that start in them. What is damaged is left for the reading to report. */
static guint
peek_rows (
    const GstRowParquetLeafReader *self, guint n_entries, guint max_rows, guint *n_rows)
{
  GstRowRleDecoder repetitions = self->repetitions;
  guint32 levels[PEEK_STEP];

  *n_rows = 0;
  for (guint done = 0, step; done < n_entries; done += step) {
    step = MIN (n_entries - done, PEEK_STEP);
    if (!gst_row_rle_decoder_read (&repetitions, levels, step, G_MAXUINT32))
      break;
    for (guint i = 0; i < step; i++) {
      if (levels[i] == 0 && *n_rows == max_rows)
        return done + i;
      *n_rows += levels[i] == 0;
    }
  }
  return n_entries;
}

guint
gst_row_parquet_leaf_reader_limit (
    const GstRowParquetLeafReader *self, guint n_rows, gsize max_size)
{
  const gboolean has_lists = self->path.leaf->node->repetition > 0;
  const guint n_entries = gst_row_parquet_decoder_limit (&self->values,
      MIN (self->n_in_page, has_lists ? n_rows * ITEMS_A_ROW : n_rows), max_size);

  if (!has_lists)
    return n_entries;
  /* The last row that starts in them may go on. */
  if (peek_rows (self, n_entries, n_rows, &n_rows) == n_entries && n_rows > 0 &&
      n_entries < self->n_in_page + self->n_in_chunk)
    n_rows--;
  return MAX (n_rows, 1);
}

static guint32 *
read_levels (GstRowRleDecoder *decoder, guint count, guint max, GstRowParquetBuffer *out,
    GstRowParquetScratch *scratch)
{
  guint32 *levels = gst_row_parquet_buffer_extend (out, count * sizeof *levels, scratch);

  return gst_row_rle_decoder_read (decoder, levels, count, max) ? levels : NULL;
}

static gboolean
read_entries (GstRowParquetLeafReader *self, guint count, GstRowParquetValues *out,
    GstRowParquetScratch *scratch, GError **error)
{
  const GstRowParquetNode *node = self->path.leaf->node;
  const guint max = node->definition;
  guint n_values = count;

  self->n_in_page -= count;
  out->n_entries += count;
  if (node->repetition > 0 &&
      read_levels (&self->repetitions, count, node->repetition, &out->repetitions,
          scratch) == NULL)
    return fail_on_levels (error);
  if (node->repetition > 0 ||
      (max > 0 && !gst_row_rle_decoder_skip_run (&self->definitions, max, count))) {
    const guint32 *levels =
        read_levels (&self->definitions, count, max, &out->definitions, scratch);

    if (levels == NULL)
      return fail_on_levels (error);
    for (guint i = 0; i < count; i++)
      n_values -= levels[i] != max;
  }
  return gst_row_parquet_decoder_read (&self->values, n_values, out, scratch, error);
}

static gboolean
read_lists (GstRowParquetLeafReader *self, guint n_rows, GstRowParquetValues *out,
    GstRowParquetScratch *scratch, gssize *room, GError **error)
{
  const gsize width = gst_row_parquet_leaf_get_width (self->path.leaf);
  guint step, count, n_started;

  do {
    const gsize old_size = out->data.size;

    if (self->n_in_page == 0 && !open_page (self, error))
      return FALSE;
    step = gst_row_parquet_decoder_limit (
        &self->values, MIN (self->n_in_page, STEP_ENTRIES), STEP_SIZE);
    count = peek_rows (self, step, n_rows, &n_started);
    n_rows -= n_started;
    if (!read_entries (self, count, out, scratch, error))
      return FALSE;
    /* A null takes a slot, too. */
    *room -= (gssize) (MAX (out->data.size - old_size, count * width) +
        (gsize) count * 3 * sizeof (guint32));
    if (*room < 0)
      return gst_row_fail (error, LIMIT,
          "a row's lists take more than %d MiB, which is the limit.\n"
          "Leave the column out with {select}.",
          GST_ROW_PARQUET_MAX_LISTS_MIB);
  } while (count == step && self->n_in_page + self->n_in_chunk > 0);
  if (n_rows > 0)
    return fail_on_lack (error);
  return *(const guint32 *) out->repetitions.data == 0 || fail_on_levels (error);
}

gboolean
gst_row_parquet_leaf_reader_read (GstRowParquetLeafReader *self, guint n_rows,
    GstRowParquetValues *out, GstRowParquetScratch *scratch, gssize *room, GError **error)
{
  return self->path.leaf->node->repetition > 0
      ? read_lists (self, n_rows, out, scratch, room, error)
      : read_entries (self, n_rows, out, scratch, error);
}
