/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/slice-reader.h"

#include "formats/parquet/array-assembly.h"
#include "formats/parquet/leaf-reader.h"
#include "stream/stream.h"

#define SLICE_SIZE ((gsize) 512 << 10)
#define CELL_SIZE 8 /* besides its text */
#define SCRATCH_BLOCK_SIZE ((gsize) 128 << 10)
#define ENTRIES_AHEAD (12 * GST_ROW_BULK_DEMAND)
#define WEIGHT_AHEAD_A_TASK ((gsize) 256 << 10)

struct _GstRowParquetSliceReader {
  const GstRowParquetSource *source;
  GstRowParquetLeafReader *leaves; /* those that are needed */
  guint n_leaves;
  gsize weight_ahead;
  guint next_group;
  guint64 next_row;
  guint64 n_in_group; /* rows that are left */
};

static gboolean
name_column (const GstRowParquetSource *source, guint column, GError **error)
{
  gst_row_error_name_column (
      error, gst_row_arrow_rows_get_schema (source->rows)->columns[column].name);
  return gst_row_error_prepend (error, "{input:%s}, ", source->name);
}

gboolean
gst_row_parquet_slice_assemble (
    GstRowParquetSlice *self, const GstRowParquetSource *source, GError **error)
{
  const GstRowParquetLayout *layout = source->file->layout;
  GstRowParquetValues *values = self->values;

  for (guint i = 0; i < self->n_columns; i++) {
    const GstRowParquetNode *column = &layout->columns[i];

    if (!source->needs_column[i])
      continue;
    self->columns[i].array = column->n_leaves == 0
        ? gst_row_parquet_make_range (
              layout->index_start + self->first_row * layout->index_step,
              layout->index_step, self->n_rows, &self->scratch)
        : gst_row_parquet_assemble (
              column, &layout->leaves[column->first_leaf], values, &self->scratch, error);
    if (self->columns[i].array == NULL)
      return name_column (source, i, error);
    values += column->n_leaves;
  }
  return TRUE;
}

void
gst_row_parquet_slice_clear (GstRowParquetSlice *self)
{
  for (guint i = 0; i < self->n_columns; i++)
    if (self->columns[i].spellings != NULL)
      gst_row_owner_unref ((gpointer) self->columns[i].spellings);
  gst_row_parquet_scratch_clear (&self->scratch);
  *self = (GstRowParquetSlice){ 0 };
}

GstRowParquetSliceReader *
gst_row_parquet_slice_reader_new (const GstRowParquetSource *source)
{
  const GstRowParquetLayout *layout = source->file->layout;
  GstRowParquetSliceReader *self = g_new0 (GstRowParquetSliceReader, 1);

  self->source = source;
  self->leaves = g_new (GstRowParquetLeafReader, layout->n_leaves);
  for (guint i = 0; i < layout->fields->len; i++) {
    const GstRowParquetNode *column = &layout->columns[i];

    for (guint k = 0; source->needs_column[i] && k < column->n_leaves; k++)
      self->leaves[self->n_leaves++] = (GstRowParquetLeafReader){
        { source, &layout->leaves[column->first_leaf + k], i },
        &self->weight_ahead,
      };
  }
  return self;
}

void
gst_row_parquet_slice_reader_free (GstRowParquetSliceReader *self)
{
  for (guint i = 0; i < self->n_leaves; i++)
    gst_row_parquet_leaf_reader_clear (&self->leaves[i]);
  g_free (self->leaves);
  g_free (self);
}

static gboolean
fail_in_leaf (const GstRowParquetSliceReader *self, guint leaf, GError **error)
{
  return name_column (self->source, self->leaves[leaf].path.column, error);
}

static gboolean
enter_group (GstRowParquetSliceReader *self)
{
  const GstRowParquetFile *file = self->source->file;

  for (; self->n_in_group == 0 && self->next_group < file->n_groups; self->next_group++) {
    const GstRowParquetRowGroup *group = &file->groups[self->next_group];

    if (!self->source->needs_group[self->next_group]) {
      self->next_row += group->n_rows;
      continue;
    }
    self->n_in_group = group->n_rows;
    for (guint i = 0; i < self->n_leaves; i++)
      gst_row_parquet_leaf_reader_start (&self->leaves[i], group);
  }
  return self->n_in_group > 0;
}

static gboolean
choose_size (GstRowParquetSliceReader *self, GstRowParquetSlice *slice, GError **error)
{
  gsize row_size = (gsize) (self->source->file->layout->fields->len + 1) * CELL_SIZE;
  guint n_rows;

  for (guint i = 0; i < self->n_leaves; i++)
    if (!gst_row_parquet_leaf_reader_prepare (&self->leaves[i], &row_size, error))
      return fail_in_leaf (self, i, error);
  n_rows = CLAMP (SLICE_SIZE / row_size, 1, MIN (self->n_in_group, GST_ROW_BULK_DEMAND));
  slice->n_rows = n_rows;
  for (guint i = 0; i < self->n_leaves; i++) {
    const guint most =
        gst_row_parquet_leaf_reader_limit (&self->leaves[i], n_rows, SLICE_SIZE);

    slice->n_rows = MIN (slice->n_rows, most);
  }
  return TRUE;
}

gboolean
gst_row_parquet_slice_reader_read (
    GstRowParquetSliceReader *self, GstRowParquetSlice *slice, GError **error)
{
  GstRowParquetScratch *scratch = &slice->scratch;
  gssize room = (gssize) GST_ROW_PARQUET_MAX_LISTS_MIB << 20;

  if (!enter_group (self) || !choose_size (self, slice, error))
    return FALSE;
  slice->first_row = self->next_row;
  self->next_row += slice->n_rows;
  self->n_in_group -= slice->n_rows;
  scratch->block_size = SCRATCH_BLOCK_SIZE;
  slice->n_columns = self->source->file->layout->fields->len;
  slice->columns =
      gst_row_parquet_scratch_alloc0 (scratch, slice->n_columns * sizeof *slice->columns);
  slice->values =
      gst_row_parquet_scratch_alloc0 (scratch, self->n_leaves * sizeof *slice->values);

  for (guint i = 0; i < self->n_leaves; i++) {
    GstRowParquetLeafReader *leaf = &self->leaves[i];

    if (!gst_row_parquet_leaf_reader_read (
            leaf, slice->n_rows, &slice->values[i], scratch, &room, error))
      return fail_in_leaf (self, i, error);
    if (slice->values[i].has_indices)
      slice->columns[leaf->path.column].spellings =
          gst_row_owner_ref (leaf->dictionary->spellings);
    if (self->n_in_group == 0 && !gst_row_parquet_leaf_reader_finish (leaf, error))
      return fail_in_leaf (self, i, error);
  }
  return TRUE;
}

GSList *
gst_row_parquet_slice_reader_look_ahead (GstRowParquetSliceReader *self, gsize max_weight)
{
  const gsize enough = MIN (self->weight_ahead + WEIGHT_AHEAD_A_TASK, max_weight);
  GSList *pages = NULL;

  for (guint i = 0; i < self->n_leaves && self->weight_ahead < enough;) {
    GstRowParquetPage *page =
        gst_row_parquet_leaf_reader_look_ahead (&self->leaves[i], ENTRIES_AHEAD);

    if (page == NULL)
      i++;
    else if (self->weight_ahead <= max_weight)
      pages = g_slist_prepend (pages, gst_row_owner_ref (page));
  }
  return g_slist_reverse (pages);
}
