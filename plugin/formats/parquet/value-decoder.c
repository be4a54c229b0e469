/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each reader checks that the page has the values before it makes room for them. */
#include "formats/parquet/value-decoder.h"

#define STEP 256 /* numbers on the stack */

static gboolean
has_encoding (GstRowParquetType type, GstRowParquetEncoding encoding)
{
  switch (encoding) {
    case GST_ROW_PARQUET_PLAIN:
    case GST_ROW_PARQUET_PLAIN_DICTIONARY:
    case GST_ROW_PARQUET_RLE_DICTIONARY:
      return TRUE;
    case GST_ROW_PARQUET_RLE:
      return type == GST_ROW_PARQUET_BOOLEAN;
    case GST_ROW_PARQUET_DELTA_BINARY_PACKED:
      return type == GST_ROW_PARQUET_INT32 || type == GST_ROW_PARQUET_INT64;
    case GST_ROW_PARQUET_DELTA_LENGTH_BYTE_ARRAY:
      return type == GST_ROW_PARQUET_BYTE_ARRAY;
    case GST_ROW_PARQUET_DELTA_BYTE_ARRAY:
      return type >= GST_ROW_PARQUET_BYTE_ARRAY;
    case GST_ROW_PARQUET_BYTE_STREAM_SPLIT:
      return type != GST_ROW_PARQUET_BOOLEAN && type != GST_ROW_PARQUET_BYTE_ARRAY;
    default:
      return FALSE;
  }
}

static gsize
count_bytes (const GstRowParquetDecoder *self)
{
  return self->end - self->at;
}

static gboolean
start_lengths (GstRowParquetDecoder *self, GstRowDeltaDecoder *lengths)
{
  return gst_row_delta_decoder_init (lengths, self->at, self->end) &&
      (self->at = gst_row_delta_decoder_find_end (lengths)) != NULL;
}

/* A page of nulls may have no bytes here, so what is missing fails only when it is read.
 */
static gboolean
start_encoding (GstRowParquetDecoder *self)
{
  const gsize size = count_bytes (self),
              width = MAX (gst_row_parquet_leaf_get_width (self->leaf), 1);
  gsize header_size;

  switch (self->encoding) {
    case GST_ROW_PARQUET_PLAIN:
      gst_row_rle_decoder_init_packed (&self->runs, self->at, size, 1, FALSE);
      return TRUE;
    case GST_ROW_PARQUET_RLE:
      header_size = MIN (size, sizeof (guint32));
      gst_row_rle_decoder_init (
          &self->runs, self->at + header_size, size - header_size, 1);
      return TRUE;
    case GST_ROW_PARQUET_DELTA_BINARY_PACKED:
      return gst_row_delta_decoder_init (&self->deltas, self->at, self->end);
    case GST_ROW_PARQUET_DELTA_LENGTH_BYTE_ARRAY:
      return start_lengths (self, &self->deltas);
    case GST_ROW_PARQUET_DELTA_BYTE_ARRAY:
      self->previous = g_byte_array_sized_new (1);
      return start_lengths (self, &self->prefixes) && start_lengths (self, &self->deltas);
    case GST_ROW_PARQUET_BYTE_STREAM_SPLIT:
      self->stream_size = size / width;
      self->end = self->at + self->stream_size;
      return size % width == 0;
    default:
      header_size = MIN (size, 1);
      gst_row_rle_decoder_init (&self->runs, self->at + header_size, size - header_size,
          size > 0 ? *self->at : 0);
      return self->runs.width <= 32;
  }
}

gboolean
gst_row_parquet_decoder_start (GstRowParquetDecoder *self, const GstRowParquetLeaf *leaf,
    GstRowParquetEncoding encoding, const GstRowParquetDictionary *dictionary,
    const guint8 *bytes, const guint8 *end, GError **error)
{
  const gboolean has_indices = encoding == GST_ROW_PARQUET_PLAIN_DICTIONARY ||
      encoding == GST_ROW_PARQUET_RLE_DICTIONARY;

  gst_row_parquet_decoder_clear (self);
  *self = (GstRowParquetDecoder){ leaf, has_indices ? dictionary : NULL, encoding, bytes,
    end };
  if (!has_encoding (leaf->type, encoding))
    return gst_row_fail (error, FORMAT,
        "a page has the encoding %u, which cannot be read for this type.\n"
        "Export the file with the default encodings.",
        encoding);
  if (has_indices && dictionary == NULL)
    return gst_row_parquet_fail_on_page (error, "a dictionary is missing");
  return start_encoding (self) ||
      gst_row_parquet_fail_on_page (error, "a page's values cannot be decoded");
}

void
gst_row_parquet_decoder_clear (GstRowParquetDecoder *self)
{
  g_clear_pointer (&self->previous, g_byte_array_unref);
}

gsize
gst_row_parquet_decoder_estimate (const GstRowParquetDecoder *self, guint n_entries)
{
  if (self->leaf->type != GST_ROW_PARQUET_BYTE_ARRAY)
    return gst_row_parquet_leaf_get_width (self->leaf);
  return self->dictionary != NULL ? self->dictionary->mean_size
                                  : count_bytes (self) / n_entries;
}

/* What is damaged is left for the reading to report. */
static guint
limit_prefixes (const GstRowParquetDecoder *self, guint count, gsize max_size)
{
  GstRowDeltaDecoder prefixes = self->prefixes;
  guint32 sizes[STEP];
  guint64 total = 0;

  for (guint done = 0, step; done < count && prefixes.n_left > 0; done += step) {
    step = MIN (MIN (count - done, prefixes.n_left), STEP);
    if (!gst_row_delta_decoder_read (&prefixes, sizes, step, sizeof *sizes))
      break;
    for (guint i = 0; i < step; i++)
      if ((total += sizes[i]) > max_size)
        return done + i;
  }
  return count;
}

guint
gst_row_parquet_decoder_limit (
    const GstRowParquetDecoder *self, guint count, gsize max_size)
{
  gsize most = count;

  if (self->leaf->type != GST_ROW_PARQUET_BYTE_ARRAY)
    most = max_size / MAX (gst_row_parquet_leaf_get_width (self->leaf), 1);
  else if (self->dictionary != NULL && self->dictionary->values != NULL)
    most = max_size / MAX (self->dictionary->max_size, 1);
  else if (self->encoding == GST_ROW_PARQUET_DELTA_BYTE_ARRAY)
    most = limit_prefixes (self, count, max_size);
  return CLAMP (most, 1, count);
}

/* Copies out of a block into a buffer's slack. */
static inline void
copy_value (char *restrict to, const void *restrict from, gsize size)
{
  memcpy (to, from, GST_ROW_PARQUET_SLACK);
  if (size > GST_ROW_PARQUET_SLACK)
    memcpy (to, from, size);
}

/* Returns the start of the first new value, which the ends of all follow. */
static guint32 *
add_offsets (GstRowParquetValues *out, guint count, GstRowParquetScratch *scratch)
{
  const gboolean is_first = out->offsets.size == 0;
  guint32 *offsets = gst_row_parquet_buffer_extend (
      &out->offsets, ((gsize) count + is_first) * sizeof *offsets, scratch);

  offsets -= !is_first;
  offsets[0] = out->data.size;
  return offsets;
}

/* Turns the lengths after the first offset into offsets, and returns their sum. */
static guint64
sum_lengths (guint32 *offsets, guint count)
{
  guint64 total = 0;

  for (guint i = 1; i <= count; i++) {
    total += offsets[i];
    offsets[i] = offsets[0] + total;
  }
  return total;
}

static gboolean
read_plain_byte_arrays (GstRowParquetDecoder *self, guint count, GstRowParquetValues *out,
    GstRowParquetScratch *scratch)
{
  const guint8 *from = self->at;
  const gsize room = count_bytes (self);
  guint32 *offsets, size;
  guint64 used = 0;
  char *to;

  if (count > room / sizeof size)
    return FALSE;
  offsets = add_offsets (out, count, scratch);
  for (guint i = 0; i < count; i++) {
    memcpy (&size, from + used, sizeof size);
    used += sizeof size + (guint64) size;
    if (used > room)
      return FALSE;
    offsets[i + 1] = size;
  }
  to = gst_row_parquet_buffer_extend (&out->data, used - count * sizeof size, scratch);
  for (guint32 i = 0, offset = offsets[0]; i < count; i++) {
    size = offsets[i + 1];
    copy_value (to, from + sizeof size, size);
    to += size;
    from += sizeof size + size;
    offsets[i + 1] = offset += size;
  }
  self->at = from;
  return TRUE;
}

static gboolean
read_bytes (GstRowParquetDecoder *self, guint64 size, GstRowParquetValues *out,
    GstRowParquetScratch *scratch)
{
  if (size > count_bytes (self))
    return FALSE;
  memcpy (gst_row_parquet_buffer_extend (&out->data, size, scratch), self->at, size);
  self->at += size;
  return TRUE;
}

static gboolean
read_booleans (GstRowParquetDecoder *self, guint count, GstRowParquetValues *out,
    GstRowParquetScratch *scratch)
{
  guint32 bits[STEP];

  for (guint step; count > 0; count -= step) {
    guint8 *to;

    step = MIN (count, STEP);
    if (!gst_row_rle_decoder_read (&self->runs, bits, step, 1))
      return FALSE;
    to = gst_row_parquet_buffer_extend (&out->data, step, scratch);
    for (guint i = 0; i < step; i++)
      to[i] = bits[i];
  }
  return TRUE;
}

static gboolean
read_split (GstRowParquetDecoder *self, guint count, gsize width,
    GstRowParquetValues *out, GstRowParquetScratch *scratch)
{
  guint8 *to;

  if (count > count_bytes (self))
    return FALSE;
  to = gst_row_parquet_buffer_extend (&out->data, count * width, scratch);
  for (gsize k = 0; k < width; k++) {
    const guint8 *from = self->at + k * self->stream_size;

    for (gsize i = 0; i < count; i++)
      to[i * width + k] = from[i];
  }
  self->at += count;
  return TRUE;
}

static gboolean
read_delta_lengths (GstRowParquetDecoder *self, guint count, GstRowParquetValues *out,
    GstRowParquetScratch *scratch)
{
  guint32 *offsets = add_offsets (out, count, scratch);

  return gst_row_delta_decoder_read (
             &self->deltas, offsets + 1, count, sizeof *offsets) &&
      read_bytes (self, sum_lengths (offsets, count), out, scratch);
}

/* Each value is a prefix of the one before, and a suffix. */
static gboolean
read_delta_byte_arrays (GstRowParquetDecoder *self, guint count, GstRowParquetValues *out,
    GstRowParquetScratch *scratch)
{
  guint32 *prefixes = gst_row_parquet_scratch_alloc (scratch, count * sizeof *prefixes),
          *offsets = add_offsets (out, count, scratch);
  const guint8 *previous = self->previous->data;
  guint64 size = self->previous->len, used = 0;
  guint8 *to;

  if (!gst_row_delta_decoder_read (&self->prefixes, prefixes, count, sizeof *prefixes) ||
      !gst_row_delta_decoder_read (&self->deltas, offsets + 1, count, sizeof *offsets))
    return FALSE;
  for (guint i = 0; i < count; i++) {
    if (prefixes[i] > size || (used += offsets[i + 1]) > count_bytes (self))
      return FALSE;
    size = offsets[i + 1] += prefixes[i];
    if (self->leaf->type != GST_ROW_PARQUET_BYTE_ARRAY && size != self->leaf->length)
      return FALSE;
  }
  to = gst_row_parquet_buffer_extend (&out->data, sum_lengths (offsets, count), scratch);
  for (guint i = 0; i < count; i++, to += size) {
    size = offsets[i + 1] - offsets[i];
    memcpy (to, previous, prefixes[i]);
    memcpy (to + prefixes[i], self->at, size - prefixes[i]);
    self->at += size - prefixes[i];
    previous = to;
  }
  g_byte_array_append (g_byte_array_set_size (self->previous, 0), previous, size);
  return TRUE;
}

static void
look_up (const GstRowParquetValues *dictionary, const guint32 *indices, guint count,
    gsize width, GstRowParquetValues *out, GstRowParquetScratch *scratch)
{
  const guint32 *starts = dictionary->offsets.data;
  const char *from = dictionary->data.data;
  guint32 *offsets;
  char *to;

  if (starts == NULL) {
    to = gst_row_parquet_buffer_extend (&out->data, count * width, scratch);
    for (gsize i = 0; i < count; i++)
      copy_value (to + i * width, from + indices[i] * width, width);
    return;
  }
  offsets = add_offsets (out, count, scratch);
  for (guint i = 0; i < count; i++)
    offsets[i + 1] = starts[indices[i] + 1] - starts[indices[i]];
  to = gst_row_parquet_buffer_extend (&out->data, sum_lengths (offsets, count), scratch);
  for (guint i = 0; i < count; i++)
    copy_value (to + offsets[i] - offsets[0], from + starts[indices[i]],
        offsets[i + 1] - offsets[i]);
}

static gboolean
read_indices (GstRowParquetDecoder *self, guint count, gsize width,
    GstRowParquetValues *out, GstRowParquetScratch *scratch)
{
  const GstRowParquetDictionary *dictionary = self->dictionary;
  const gsize size = count * sizeof (guint32);
  guint32 *indices = dictionary->values == NULL
      ? gst_row_parquet_buffer_extend (&out->data, size, scratch)
      : gst_row_parquet_scratch_alloc (scratch, size);

  if (dictionary->n_values == 0 ||
      !gst_row_rle_decoder_read (&self->runs, indices, count, dictionary->n_values - 1))
    return FALSE;
  if (dictionary->values != NULL)
    look_up (dictionary->values, indices, count, width, out, scratch);
  return TRUE;
}

static gboolean
read_values (GstRowParquetDecoder *self, guint count, GstRowParquetValues *out,
    GstRowParquetScratch *scratch)
{
  const gsize width = gst_row_parquet_leaf_get_width (self->leaf);

  if (self->dictionary != NULL)
    return read_indices (self, count, width, out, scratch);
  if (self->leaf->type == GST_ROW_PARQUET_BOOLEAN)
    return read_booleans (self, count, out, scratch);
  switch (self->encoding) {
    case GST_ROW_PARQUET_DELTA_BINARY_PACKED:
      return gst_row_delta_decoder_read (&self->deltas,
          gst_row_parquet_buffer_extend (&out->data, count * width, scratch), count,
          width);
    case GST_ROW_PARQUET_DELTA_LENGTH_BYTE_ARRAY:
      return read_delta_lengths (self, count, out, scratch);
    case GST_ROW_PARQUET_DELTA_BYTE_ARRAY:
      return read_delta_byte_arrays (self, count, out, scratch);
    case GST_ROW_PARQUET_BYTE_STREAM_SPLIT:
      return read_split (self, count, width, out, scratch);
    default:
      return self->leaf->type == GST_ROW_PARQUET_BYTE_ARRAY
          ? read_plain_byte_arrays (self, count, out, scratch)
          : read_bytes (self, (guint64) count * width, out, scratch);
  }
}

gboolean
gst_row_parquet_decoder_read (GstRowParquetDecoder *self, guint count,
    GstRowParquetValues *out, GstRowParquetScratch *scratch, GError **error)
{
  out->has_indices = self->dictionary != NULL && self->dictionary->values == NULL;
  out->n_values += count;
  return count == 0 || read_values (self, count, out, scratch) ||
      gst_row_parquet_fail_on_page (error, "a page's values cannot be decoded");
}
