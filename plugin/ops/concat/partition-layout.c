/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/concat/partition-layout.h"

#include "ops/concat/partition-path.h"
#include "row/line-numbers.h"

/* Blocks move as they grow, so records get their addresses last. */
typedef struct {
  gsize text, bounds;
} Offsets;

typedef struct {
  const GstRowPartitionLayout *layout;
  GstRowBlock *text, *bounds;
} Copier;

guint
gst_row_partition_count_cells (const GstRowRecord *record)
{
  const guint n_sparse = record->shape.form == GST_ROW_FORM_SPARSE
      ? gst_row_shape_count_sparse_cells (record->shape)
      : 0;

  return n_sparse > 0
      ? ((const GstRowSparseCell *) record->bounds)[n_sparse - 1].column + 1
      : record->shape.n_cells;
}

static guint32 *
add_bounds (Copier *self, guint count)
{
  guint32 *bounds =
      (guint32 *) gst_row_block_reserve (&self->bounds, count * sizeof (guint32));

  self->bounds->size += count * sizeof (guint32);
  return bounds;
}

static inline void
add_text (Copier *self, const char *bytes, gsize size)
{
  gst_row_copy_padded (gst_row_block_reserve (&self->text, size), bytes, size);
  self->text->size += size;
}

/* CSV stays CSV, which an encoder copies in one move. */
static GstRowRecord
copy_line (Copier *self, const GstRowRecord *record)
{
  const GstRowPartitionLayout *layout = self->layout;
  const guint n_cells = layout->schema->n_columns;
  const gsize start = self->text->size;
  guint32 *bounds = add_bounds (self, n_cells + 1);

  for (guint i = 0; i <= layout->n_before; i++)
    bounds[i] = record->bounds[i] - record->bounds[0];
  add_text (self, record->bytes + record->bounds[0], bounds[layout->n_before] - 1);
  for (guint i = layout->n_before; i < n_cells; i++) {
    gst_row_block_append_byte (&self->text, record->shape.delimiter);
    add_text (self, layout->picks[i].value.bytes, layout->picks[i].value.size);
    bounds[i + 1] = self->text->size - start + 1;
  }
  gst_row_block_append_byte (&self->text, '\n');
  return (GstRowRecord){ .shape = {
                             n_cells, GST_ROW_FORM_DELIMITED, record->shape.delimiter } };
}

/* A record of spans moves as a whole, and the added cells follow it. */
static GstRowRecord
copy_spans (Copier *self, const GstRowRecord *record)
{
  const GstRowPartitionLayout *layout = self->layout;
  const guint n_cells = layout->schema->n_columns, n_own = 2 * record->shape.n_cells;
  guint32 *bounds = add_bounds (self, 2 * n_cells);

  memcpy (bounds, record->bounds, n_own * sizeof *bounds);
  for (guint i = n_own; i < 2 * layout->n_before; i++)
    bounds[i] = 0;
  for (guint i = layout->n_before; i < n_cells; i++) {
    const GstRowCell value = layout->picks[i].value;

    gst_row_span_set (bounds, i,
        record->size + (value.size > 0 ? value.bytes - layout->values->data : 0),
        value.size, value.spelling);
  }
  add_text (self, record->bytes, record->size);
  add_text (self, layout->values->data, layout->values->size);
  return (GstRowRecord){ .shape = { n_cells, GST_ROW_FORM_SPANS },
    .size = record->size + layout->values->size };
}

static GstRowRecord
copy_cells (Copier *self, const GstRowRecord *record)
{
  const GstRowPartitionLayout *layout = self->layout;
  const guint n_own = MAX (layout->n_before, gst_row_partition_count_cells (record));
  const guint n_cells = MIN (layout->schema->n_columns, n_own + layout->n_added);
  const gsize start = self->text->size;
  guint32 *bounds = add_bounds (self, 2 * n_cells);

  for (guint i = 0; i < n_cells; i++) {
    const GstRowPartitionPick *pick = &layout->picks[i];
    GstRowCell cell = pick->column != GST_ROW_NO_COLUMN
        ? gst_row_record_cell (record, pick->column)
        : GST_ROW_CELL_ABSENT;

    if (cell.spelling == GST_ROW_SPELLING_ABSENT)
      cell = pick->value;
    gst_row_span_set (bounds, i, self->text->size - start, cell.size, cell.spelling);
    if (cell.size > 0)
      add_text (self, cell.bytes, cell.size);
  }
  return (GstRowRecord){ .shape = { n_cells, GST_ROW_FORM_SPANS },
    .size = self->text->size - start };
}

static GstRowBatch *
copy_rows (const GstRowPartitionLayout *layout, const GstRowBatch *batch)
{
  GstRowBatch *copy = gst_row_batch_new (layout->schema, NULL, batch->n_rows);
  g_autofree Offsets *offsets = g_new0 (Offsets, batch->n_rows);
  const gsize n_columns = layout->schema->n_columns;
  Copier self = { layout, gst_row_block_new (batch->n_rows * MIN (n_columns, 16) * 8),
    gst_row_block_new (batch->n_rows * (MIN (n_columns, 16) + 2) * sizeof (guint32)) };
  char delimiter = batch->n_rows > 0 ? batch->records[0].shape.delimiter : '\0';

  if (!layout->ends_line ||
      memchr (layout->values->data, delimiter, layout->values->size))
    delimiter = '\0';
  for (guint row = 0; row < batch->n_rows; row++) {
    const GstRowRecord *record = &batch->records[row];

    add_bounds (&self, 1);
    offsets[row] = (Offsets){ self.text->size, self.bounds->size };
    if (record->shape.form == GST_ROW_FORM_DELIMITED &&
        record->shape.delimiter == delimiter && record->shape.n_cells == layout->n_before)
      copy->records[row] = copy_line (&self, record);
    else if (record->shape.form == GST_ROW_FORM_SPANS && layout->only_appends &&
        record->shape.n_cells <= layout->n_before)
      copy->records[row] = copy_spans (&self, record);
    else
      copy->records[row] = copy_cells (&self, record);
  }
  for (; copy->n_rows < batch->n_rows; copy->n_rows++) {
    GstRowRecord *record = &copy->records[copy->n_rows];

    record->bytes = self.text->data + offsets[copy->n_rows].text;
    record->bounds = (const guint32 *) (self.bounds->data + offsets[copy->n_rows].bounds);
  }
  gst_row_number_copies (copy, batch, 0);
  gst_row_batch_pin (copy, self.text);
  gst_row_batch_pin (copy, self.bounds);
  gst_row_owner_unref (self.text);
  gst_row_owner_unref (self.bounds);
  return copy;
}

static gpointer
run_stage (const GstRowStage *stage, const GstRowBatch *batch, gconstpointer unused)
{
  GstRowBatch *copy;

  /* Its lines are not known yet. */
  if (batch->origin.name == NULL)
    return NULL;
  copy = copy_rows ((const GstRowPartitionLayout *) stage, batch);
  gst_row_stage_list_run (stage->results_list, copy);
  return copy;
}

GstRowBatch *
gst_row_partition_layout_apply (GstRowPartitionLayout *self, const GstRowBatch *batch)
{
  const gboolean uses_stage = gst_row_batch_has_stage_list (batch);
  GstRowBatch *copy = uses_stage ? gst_row_batch_use_stage (batch, &self->parent) : NULL;

  if (copy == NULL) {
    copy = copy_rows (self, batch);
    if (uses_stage)
      gst_row_stage_list_attach (self->parent.results_list, copy);
  }
  gst_row_set_origin_of_copies (copy, batch);
  copy->skipped = batch->skipped;
  copy->short_rows = batch->short_rows;
  copy->never_waits = batch->never_waits;
  copy->n_expected_rows = batch->n_expected_rows;
  copy->merged_columns = batch->merged_columns;
  return copy;
}

/* Making one */

/* As stacking does, it overlooks letter case and outer spaces. */
static guint
find_own_column (const GstRowSchema *given, const char *key)
{
  const int exact = gst_row_schema_find (given, key);
  g_autofree char *loose_key = gst_row_loosen_name (key);

  for (guint i = 0; exact < 0 && i < given->n_columns; i++) {
    g_autofree char *loose = gst_row_loosen_name (given->columns[i].name);

    if (g_str_equal (loose, loose_key))
      return i;
  }
  return exact >= 0 ? (guint) exact : GST_ROW_NO_COLUMN;
}

static GstRowCell
keep_value (GstRowPartitionLayout *self, const char *value)
{
  const char *kept = self->values->data + self->values->size;

  if (value == NULL)
    return GST_ROW_CELL_NULL;
  gst_row_block_append (&self->values, value, strlen (value));
  return (GstRowCell){ kept, strlen (value), GST_ROW_SPELLING_TEXT };
}

static gboolean
add_column (GstRowPartitionLayout *self, GstRowColumn column, GstRowPartitionPick pick,
    GError **error)
{
  self->picks[self->schema->n_columns] = pick;
  return gst_row_schema_add (self->schema, column, error);
}

static gboolean
add_columns (GstRowPartitionLayout *self, const GstRowSchema *given,
    const char *const *keys, const char *const *values, GError **error)
{
  g_autofree gboolean *is_placed = g_new0 (gboolean, given->n_columns + 1);

  for (guint i = 0; i < self->n_before; i++)
    if (!add_column (self, given->columns[i],
            (GstRowPartitionPick){ i, GST_ROW_CELL_ABSENT }, error))
      return FALSE;
  for (guint i = 0; keys[i] != NULL; i++) {
    const GstRowPartitionPick pick = { find_own_column (given, keys[i]),
      keep_value (self, values[i]), keys[i] };

    is_placed[MIN (pick.column, given->n_columns)] = TRUE;
    if (pick.column < self->n_before) {
      self->picks[pick.column] = pick;
      continue;
    }
    self->n_added++;
    self->ends_line &= values[i] != NULL && strpbrk (values[i], "\"\r\n") == NULL;
    if (!add_column (self, gst_row_partition_column (keys[i]), pick, error))
      return FALSE;
  }
  for (guint i = self->n_before; i < given->n_columns; i++)
    if (!is_placed[i] &&
        !add_column (self, given->columns[i],
            (GstRowPartitionPick){ i, GST_ROW_CELL_ABSENT }, error))
      return FALSE;
  return TRUE;
}

static void
clear_layout (gpointer data)
{
  GstRowPartitionLayout *self = data;

  gst_row_schema_unref (self->schema);
  g_free (self->picks);
  gst_row_owner_unref (self->values);
}

GstRowPartitionLayout *
gst_row_partition_layout_new (const GstRowSchema *given, guint n_before,
    const char *const *keys, const char *const *values, GstRowStageList *stages,
    GError **error)
{
  GstRowPartitionLayout *self =
      gst_row_stage_new ((GstRowStage){ .run = run_stage, .results_list = stages },
          sizeof *self, clear_layout);
  gsize size = 0;
  guint n_keys = 0;

  for (; keys[n_keys] != NULL; n_keys++)
    size += values[n_keys] != NULL ? strlen (values[n_keys]) : 0;
  self->values = gst_row_block_new (size);
  self->schema = gst_row_schema_new (given->is_open);
  self->schema->may_be_title = given->may_be_title;
  self->picks = g_new (GstRowPartitionPick, given->n_columns + n_keys);
  self->n_before = MIN (n_before, given->n_columns);
  self->ends_line = self->n_before == given->n_columns;
  if (add_columns (self, given, keys, values, error)) {
    self->only_appends =
        !given->is_open && self->n_added == n_keys && self->n_before == given->n_columns;
    return self;
  }
  gst_row_owner_unref (self);
  return NULL;
}
