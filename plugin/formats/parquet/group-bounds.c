/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/group-bounds.h"

#include "formats/parquet/array-assembly.h"

/* Whether the cells are in the order of the stored values. */
static gboolean
keeps_order (const GstRowParquetLeaf *leaf, GstRowColumnType type)
{
  const GstRowArrowKind kind = leaf->node->type.kind;

  if (leaf->is_julian || leaf->type == GST_ROW_PARQUET_INT96)
    return FALSE;
  switch (type) {
    case GST_ROW_COLUMN_TYPE_INTEGER:
    case GST_ROW_COLUMN_TYPE_DECIMAL:
      return kind == GST_ROW_ARROW_SIGNED || kind == GST_ROW_ARROW_UNSIGNED ||
          kind == GST_ROW_ARROW_DECIMAL;
    case GST_ROW_COLUMN_TYPE_DATE:
    case GST_ROW_COLUMN_TYPE_TIMESTAMP:
    case GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ:
      return kind == GST_ROW_ARROW_DATE || kind == GST_ROW_ARROW_TIMESTAMP;
    default:
      return type == GST_ROW_COLUMN_TYPE_TEXT && kind == GST_ROW_ARROW_TEXT;
  }
}

/* A string that was cut short may end within a character. */
static gboolean
is_value (const GstRowParquetLeaf *leaf, const GstRowParquetBound *bound)
{
  if (bound->bytes == NULL)
    return FALSE;
  if (leaf->type != GST_ROW_PARQUET_BYTE_ARRAY)
    return bound->size == gst_row_parquet_leaf_get_width (leaf);
  return leaf->node->type.kind != GST_ROW_ARROW_TEXT ||
      g_utf8_validate_len (bound->bytes, bound->size, NULL);
}

static const ArrowArray *
make_array (const GstRowParquetLeaf *leaf, const GstRowParquetChunk *chunk,
    GstRowParquetScratch *scratch)
{
  const GstRowParquetBound *min = &chunk->min, *max = &chunk->max;
  const guint32 offsets[] = { 0, min->size, min->size + max->size };
  GstRowParquetValues values = { 2, 2 };
  char *data;

  if (!is_value (leaf, min) || !is_value (leaf, max))
    return NULL;
  data = gst_row_parquet_buffer_extend (&values.data, offsets[2], scratch);
  memcpy (data, min->bytes, min->size);
  memcpy (data + min->size, max->bytes, max->size);
  if (leaf->type == GST_ROW_PARQUET_BYTE_ARRAY)
    memcpy (gst_row_parquet_buffer_extend (&values.offsets, sizeof offsets, scratch),
        offsets, sizeof offsets);
  return gst_row_parquet_assemble (leaf->node, leaf, &values, scratch, NULL);
}

GstRowBatch *
gst_row_parquet_make_bounds (
    const GstRowParquetSource *source, const GstRowParquetRowGroup *group)
{
  const GstRowParquetLayout *layout = source->file->layout;
  const GstRowSchema *schema = gst_row_arrow_rows_get_schema (source->rows);
  g_auto (GstRowParquetScratch) scratch = { .block_size = 4096 };
  GstRowArrowSlice *columns =
      gst_row_parquet_scratch_alloc0 (&scratch, schema->n_columns * sizeof *columns);
  g_autoptr (GError) error = NULL;
  g_autoptr (GstRowBatch) bounds = NULL;

  for (guint i = 0; i < schema->n_columns; i++) {
    const GstRowParquetNode *column = &layout->columns[i];
    const guint leaf = column->first_leaf;

    if (source->needs_column[i] && column->n_leaves == 1 && column->n_children == 0 &&
        keeps_order (&layout->leaves[leaf], schema->columns[i].type)) {
      const GstRowParquetChunk chunk =
          gst_row_parquet_file_get_chunk (source->file, group, leaf);

      columns[i].array = make_array (&layout->leaves[leaf], &chunk, &scratch);
    }
  }
  bounds = gst_row_arrow_rows_make_batch (source->rows, columns, 2, G_MAXSIZE,
      &(GstRowOrigin){ source->name, NULL, 1 }, &error);
  return error == NULL && bounds->n_rows == 2 ? g_steal_pointer (&bounds) : NULL;
}
