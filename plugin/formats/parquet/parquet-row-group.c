/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/parquet-row-group.h"

#include "base/error.h"
#include "formats/parquet/parquet-schema.h"

#define MAGIC_SIZE 4

enum {
  GROUP_CHUNKS = 1,
  GROUP_SIZE,
  GROUP_N_ROWS,
  GROUP_OFFSET = 5,
  GROUP_COMPRESSED_SIZE,
};

enum {
  CHUNK_FILE_PATH = 1,
  CHUNK_FILE_OFFSET,
  CHUNK_METADATA,
};

/* The fields of ColumnMetaData. */
enum {
  TYPE = 1,
  ENCODINGS,
  PATH,
  CODEC,
  N_VALUES,
  SIZE,
  COMPRESSED_SIZE,
  DATA_OFFSET = 9,
  DICTIONARY_OFFSET = 11,
  STATISTICS,
};

/* The fields of Statistics. */
enum {
  OLD_MAX = 1,
  OLD_MIN,
  N_NULLS,
  NEW_MAX = 5,
  NEW_MIN,
  MAX_IS_EXACT,
  MIN_IS_EXACT,
};

/* Reading */

static guint
get_plain_size (const GstRowParquetLeaf *leaf)
{
  static const guint8 sizes[] = { 1, 4, 8, 12, 4, 8 };

  return leaf->type < (int) G_N_ELEMENTS (sizes) ? sizes[leaf->type] : leaf->length;
}

static GstRowParquetBound
make_bound (const GstRowParquetLeaf *leaf, GstRowThriftBytes value, gboolean is_exact)
{
  GstRowArrowKind kind = leaf->node->type.kind;

  if (value.bytes == NULL ||
      (leaf->type != GST_ROW_PARQUET_BYTE_ARRAY && value.size != get_plain_size (leaf)) ||
      (kind == GST_ROW_ARROW_DECIMAL && value.size == 0) ||
      (kind == GST_ROW_ARROW_TEXT &&
          !g_utf8_validate_len (value.bytes, value.size, NULL)))
    return (GstRowParquetBound){ 0 };
  return (GstRowParquetBound){ value.bytes, value.size, is_exact };
}

static void
read_statistics (GstRowParquetChunk *chunk, const GstRowParquetLeaf *leaf,
    GstRowParquetBoundKinds kinds, GstRowThrift *thrift, GstRowThriftType type)
{
  GstRowThriftBytes values[NEW_MIN + 1] = { 0 };
  gboolean min_is_exact = leaf->type < GST_ROW_PARQUET_BYTE_ARRAY,
           max_is_exact = min_is_exact;

  GST_ROW_THRIFT_FOR_EACH (thrift, type, field) {
    if (field.type == GST_ROW_THRIFT_BINARY && field.id <= NEW_MIN)
      values[field.id] = gst_row_thrift_read_bytes (thrift, field.type);
    else if (field.id == N_NULLS)
      chunk->n_nulls = gst_row_thrift_read_integer (thrift, field.type);
    else if (field.id == MAX_IS_EXACT)
      max_is_exact = gst_row_thrift_read_boolean (thrift, field.type);
    else if (field.id == MIN_IS_EXACT)
      min_is_exact = gst_row_thrift_read_boolean (thrift, field.type);
    else
      gst_row_thrift_skip (thrift, field.type);
  }

  if (kinds & GST_ROW_PARQUET_NEW_BOUNDS && values[NEW_MIN].bytes != NULL) {
    chunk->min = make_bound (leaf, values[NEW_MIN], min_is_exact);
    chunk->max = make_bound (leaf, values[NEW_MAX], max_is_exact);
  } else if (kinds & GST_ROW_PARQUET_OLD_BOUNDS) {
    chunk->min = make_bound (leaf, values[OLD_MIN], TRUE);
    chunk->max = make_bound (leaf, values[OLD_MAX], TRUE);
  }
  /* A writer that has cut a character may have got both bounds wrong. */
  if (chunk->min.bytes == NULL || chunk->max.bytes == NULL)
    chunk->min = chunk->max = (GstRowParquetBound){ 0 };
}

static guint
read_encodings (GstRowThrift *thrift, GstRowThriftType type)
{
  GstRowThriftType item_type;
  guint encodings = 0;

  for (guint n = gst_row_thrift_read_list (thrift, type, &item_type); n > 0; n--) {
    guint64 encoding = gst_row_thrift_read_integer (thrift, item_type);

    encodings |= 1U << MIN (encoding, 31);
  }
  return encodings;
}

static void
read_metadata (const GstRowParquetGroupReader *self, guint index,
    GstRowParquetChunk *chunk, GstRowThrift *thrift, GstRowThriftType type)
{
  static const guint required = 1U << TYPE | 1U << CODEC | 1U << N_VALUES |
      1U << COMPRESSED_SIZE | 1U << DATA_OFFSET;
  const GstRowParquetLeaf *leaf = &self->layout->leaves[index];
  gint64 dictionary_offset = 0;
  guint seen = 0;

  GST_ROW_THRIFT_FOR_EACH (thrift, type, field) {
    seen |= 1U << MIN (field.id, 31);
    switch (field.id) {
      case TYPE:
        if (gst_row_thrift_read_integer (thrift, field.type) != leaf->type)
          gst_row_thrift_fail (thrift);
        break;
      case ENCODINGS:
        chunk->encodings = read_encodings (thrift, field.type);
        break;
      case CODEC:
        chunk->codec = gst_row_thrift_read_count (thrift, field.type, G_MAXINT32);
        break;
      case N_VALUES:
        chunk->n_values = gst_row_thrift_read_count (thrift, field.type, G_MAXINT64);
        break;
      case SIZE:
        chunk->size = gst_row_thrift_read_count (thrift, field.type, G_MAXINT64);
        break;
      case COMPRESSED_SIZE:
        chunk->compressed_size =
            gst_row_thrift_read_count (thrift, field.type, G_MAXINT64);
        break;
      case DATA_OFFSET:
        chunk->data_offset = gst_row_thrift_read_count (thrift, field.type, G_MAXINT64);
        break;
      case DICTIONARY_OFFSET:
        dictionary_offset = gst_row_thrift_read_integer (thrift, field.type);
        break;
      case STATISTICS:
        read_statistics (chunk, leaf, self->bound_kinds[index], thrift, field.type);
        break;
      default:
        gst_row_thrift_skip (thrift, field.type);
    }
  }

  /* Some writers give 0 for a kind of page that the chunk lacks. */
  chunk->offset = chunk->data_offset;
  if (dictionary_offset >= MAGIC_SIZE &&
      (chunk->offset == 0 || (guint64) dictionary_offset < chunk->offset))
    chunk->offset = dictionary_offset;
  if (chunk->n_nulls < 0 || (guint64) chunk->n_nulls > chunk->n_values)
    chunk->n_nulls = -1;
  if (chunk->n_values == 0)
    chunk->offset = chunk->compressed_size = 0;
  else if (chunk->offset < MAGIC_SIZE ||
      chunk->offset + chunk->compressed_size > self->data_end)
    gst_row_thrift_fail (thrift);
  if ((seen & required) != required)
    gst_row_thrift_fail (thrift);
}

gboolean
gst_row_parquet_chunk_read (const GstRowParquetGroupReader *self, guint leaf,
    GstRowThrift *thrift, GstRowParquetChunk *chunk, GError **error)
{
  gboolean has_metadata = FALSE;

  *chunk = (GstRowParquetChunk){ .n_nulls = -1 };
  GST_ROW_THRIFT_FOR_EACH (thrift, GST_ROW_THRIFT_STRUCT, field) {
    if (field.id == CHUNK_METADATA) {
      read_metadata (self, leaf, chunk, thrift, field.type);
      has_metadata = TRUE;
    } else if (field.id != CHUNK_FILE_PATH) {
      gst_row_thrift_skip (thrift, field.type);
    } else if (gst_row_thrift_read_bytes (thrift, field.type).size > 0) {
      return gst_row_fail (error, FORMAT,
          "its rows are in other files, as for the _metadata of a folder.\n"
          "Read those files instead.");
    }
  }
  return has_metadata && !thrift->has_failed;
}

/* The numbers of rows that all chunks of a group allow. */
typedef struct {
  guint64 least, most;
} RowRange;

static gboolean
check_chunks (const GstRowParquetGroupReader *self, GstRowThrift *thrift,
    GstRowThriftType type, guint32 *starts, RowRange *rows, GError **error)
{
  GstRowThriftType item_type;

  if (gst_row_thrift_read_list (thrift, type, &item_type) != self->layout->n_leaves)
    return FALSE;
  *rows = (RowRange){ 0, G_MAXINT64 };
  for (guint i = 0; i < self->layout->n_leaves; i++) {
    GstRowParquetChunk chunk;

    starts[i] = thrift->at - self->footer;
    if (!gst_row_parquet_chunk_read (self, i, thrift, &chunk, error))
      return FALSE;
    rows->most = MIN (rows->most, chunk.n_values);
    if (self->layout->leaves[i].node->repetition == 0)
      rows->least = MAX (rows->least, chunk.n_values);
  }
  return TRUE;
}

gboolean
gst_row_parquet_row_group_read (const GstRowParquetGroupReader *self,
    GstRowThrift *thrift, guint64 *n_rows, guint32 *starts, GError **error)
{
  RowRange rows = { 1, 0 };

  *n_rows = G_MAXUINT64;
  GST_ROW_THRIFT_FOR_EACH (thrift, GST_ROW_THRIFT_STRUCT, field) {
    if (field.id == GROUP_N_ROWS)
      *n_rows = gst_row_thrift_read_count (thrift, field.type, G_MAXINT64);
    else if (field.id != GROUP_CHUNKS)
      gst_row_thrift_skip (thrift, field.type);
    else if (!check_chunks (self, thrift, field.type, starts, &rows, error))
      return FALSE;
  }
  return !thrift->has_failed && *n_rows >= rows.least && *n_rows <= rows.most;
}

/* Writing */

typedef struct {
  const GstRowParquetRowGroup *group;
  const GstRowParquetLayout *layout;
  GstRowBlock **out;
  const char *path[2 * GST_ROW_PARQUET_MAX_DEPTH];
} Writer;

static void
write_statistics (const GstRowParquetChunk *chunk, GstRowThriftStruct *metadata)
{
  GstRowThriftStruct statistics = gst_row_thrift_put_struct (metadata, STATISTICS);

  if (chunk->n_nulls >= 0)
    gst_row_thrift_put_i64 (&statistics, N_NULLS, chunk->n_nulls);
  if (chunk->min.bytes != NULL && chunk->max.bytes != NULL) {
    gst_row_thrift_put_bytes (&statistics, NEW_MAX, chunk->max.bytes, chunk->max.size);
    gst_row_thrift_put_bytes (&statistics, NEW_MIN, chunk->min.bytes, chunk->min.size);
    gst_row_thrift_put_boolean (&statistics, MAX_IS_EXACT, chunk->max.is_exact);
    gst_row_thrift_put_boolean (&statistics, MIN_IS_EXACT, chunk->min.is_exact);
  }
  gst_row_thrift_end (&statistics);
}

static void
write_chunk (Writer *self, guint index, guint path_length)
{
  const GstRowParquetChunk *chunk = &self->group->chunks[index];
  GstRowThriftStruct outer = { self->out }, metadata;

  gst_row_thrift_put_i64 (&outer, CHUNK_FILE_OFFSET, 0);
  metadata = gst_row_thrift_put_struct (&outer, CHUNK_METADATA);
  gst_row_thrift_put_i32 (&metadata, TYPE, self->layout->leaves[index].type);
  gst_row_thrift_put_list (
      &metadata, ENCODINGS, GST_ROW_THRIFT_I32, __builtin_popcount (chunk->encodings));
  for (guint rest = chunk->encodings; rest != 0; rest &= rest - 1)
    gst_row_thrift_append_integer (self->out, __builtin_ctz (rest));
  gst_row_thrift_put_list (&metadata, PATH, GST_ROW_THRIFT_BINARY, path_length);
  for (guint i = 0; i < path_length; i++)
    gst_row_thrift_append_bytes (self->out, self->path[i], strlen (self->path[i]));
  gst_row_thrift_put_i32 (&metadata, CODEC, chunk->codec);
  gst_row_thrift_put_i64 (&metadata, N_VALUES, chunk->n_values);
  gst_row_thrift_put_i64 (&metadata, SIZE, chunk->size);
  gst_row_thrift_put_i64 (&metadata, COMPRESSED_SIZE, chunk->compressed_size);
  gst_row_thrift_put_i64 (&metadata, DATA_OFFSET, chunk->data_offset);
  if (chunk->offset < chunk->data_offset)
    gst_row_thrift_put_i64 (&metadata, DICTIONARY_OFFSET, chunk->offset);
  write_statistics (chunk, &metadata);
  gst_row_thrift_end (&metadata);
  gst_row_thrift_end (&outer);
}

static void
write_chunks (Writer *self, const GstRowParquetNode *node, guint path_length)
{
  self->path[path_length++] = node->field->name;
  if (node->type.kind == GST_ROW_ARROW_LIST)
    self->path[path_length++] = GST_ROW_PARQUET_LIST_NAME;
  if (node->n_children == 0)
    write_chunk (self, node->first_leaf, path_length);
  for (guint i = 0; i < node->n_children; i++)
    write_chunks (self, &node->children[i], path_length);
}

void
gst_row_parquet_row_group_write (const GstRowParquetRowGroup *self,
    const GstRowParquetLayout *layout, GstRowBlock **out)
{
  Writer writer = { self, layout, out };
  GstRowThriftStruct group = { out };
  guint64 size = 0, compressed_size = 0;

  gst_row_thrift_put_list (&group, GROUP_CHUNKS, GST_ROW_THRIFT_STRUCT, layout->n_leaves);
  for (guint i = 0; i < layout->fields->len; i++)
    write_chunks (&writer, &layout->columns[i], 0);
  for (guint i = 0; i < layout->n_leaves; i++) {
    size += self->chunks[i].size;
    compressed_size += self->chunks[i].compressed_size;
  }
  gst_row_thrift_put_i64 (&group, GROUP_SIZE, size);
  gst_row_thrift_put_i64 (&group, GROUP_N_ROWS, self->n_rows);
  if (layout->n_leaves > 0)
    gst_row_thrift_put_i64 (&group, GROUP_OFFSET, self->chunks[0].offset);
  gst_row_thrift_put_i64 (&group, GROUP_COMPRESSED_SIZE, compressed_size);
  gst_row_thrift_end (&group);
}
