/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/group/subtotals.h"

#include "row/key-table.h"

#define PREFETCHED_ROWS 16

/* A stage may still run when its consumer is gone. */
typedef struct {
  GstRowOwner owner;
  GstRowAggregates *aggregates;
  gboolean is_sorted;
} Shared;

typedef struct {
  GstRowStage parent;
  Shared *shared;
  GstRowSchema *schema;
  GstRowView *view; /* or NULL */
  GArray *columns;
  GstRowStage *key_stage;
  GstRowOperandReader *reader;
} Stage;

struct _GstRowSubtotaler {
  Shared *shared;
  GstRowGroupKeys *keys;
  GArray *columns; /* of guint, ascending: those of the key that have appeared */
  guint64 n_rows;  /* so far */
  Stage *stage;    /* or NULL */
};

/* Key rows */

/* Sparse records with the cells of @columns. */
static GstRowBatch *
copy_key_cells (const GstRowBatch *batch, const GstRowView *view, const GArray *columns)
{
  const guint n_cells = columns->len;
  GstRowBatch *rows = gst_row_batch_new (view->schema, NULL, batch->n_rows);
  g_autoptr (GstRowBlock) spans =
      gst_row_block_new ((gsize) batch->n_rows * n_cells * sizeof (GstRowSparseCell));
  g_autoptr (GstRowBlock) text = gst_row_block_new (0);
  GstRowSparseCell *span = (GstRowSparseCell *) spans->data;
  const char *bytes;

  for (guint row = 0; row < batch->n_rows; row++) {
    const GstRowRecord *parts = &batch->records[(gsize) row * view->n_parts];
    GstRowRecord record = { NULL, (const guint32 *) span,
      { 0, GST_ROW_FORM_SPARSE, (char) n_cells } };

    /* A join's held rows lie anywhere. */
    for (guint part = 0; row + PREFETCHED_ROWS < batch->n_rows && part < view->n_parts;
         part++)
      gst_row_record_prefetch (&parts[PREFETCHED_ROWS * view->n_parts + part]);
    for (guint i = 0; i < n_cells; i++, span++) {
      const guint column = g_array_index (columns, guint, i);
      const GstRowCell cell = gst_row_view_cell (view, parts, column);

      span->column = column;
      gst_row_span_set (span->span, 0, record.size, cell.size, cell.spelling);
      record.size += cell.size;
      record.bytes = cell.bytes;
      /* A single cell is used where it is. */
      if (n_cells > 1)
        gst_row_block_append (&text, cell.bytes, cell.size);
    }
    rows->records[row] = record;
  }
  bytes = text->data;
  for (guint row = 0; n_cells != 1 && row < batch->n_rows;
       bytes += rows->records[row++].size)
    rows->records[row].bytes = bytes;
  rows->n_rows = batch->n_rows;
  gst_row_batch_pin (rows, spans);
  gst_row_batch_pin (rows, text);
  return rows;
}

/* They carry no list of stages, or else the keyer would put its own there. */
static GstRowBatch *
make_key_rows (const GstRowBatch *batch, GstRowSchema *schema, const GstRowView *view,
    const GArray *columns)
{
  GstRowBatch *rows;

  if (view != NULL)
    return copy_key_cells (batch, view, columns);
  rows = gst_row_batch_new (schema, NULL, 0);
  rows->records = batch->records;
  rows->n_rows = batch->n_rows;
  return rows;
}

void
gst_row_key_rows_place (GstRowBatch *key_rows, const GstRowBatch *batch, guint row)
{
  const GstRowPlace place = gst_row_batch_locate (batch, row);

  gst_row_batch_set_origin (key_rows,
      &(GstRowOrigin){ batch->origin.name, NULL, place.number - row,
          place.counts_lines ? '\n' : '\0' });
}

/* Adding up */

static void
free_subtotals (GstRowOwner *owner)
{
  GstRowSubtotals *self = (GstRowSubtotals *) owner;

  g_free (self->keys);
  g_free (self->first_rows);
  g_free (self->states);
  gst_row_batch_unref (self->key_rows);
  gst_row_state_heap_clear (&self->heap);
  g_clear_pointer (&self->staged_keys, gst_row_owner_unref);
  g_free (self);
}

/* Returns how many groups there are. */
static guint
number_groups (const GstRowKey *keys, guint n_rows, gboolean is_sorted, guint32 *numbers)
{
  GstRowKeyTable table;
  guint count = 0;

  if (is_sorted) {
    for (guint row = 0; row < n_rows; row++) {
      count += row == 0 || !gst_row_key_equal (&keys[row], &keys[row - 1]);
      numbers[row] = count - 1;
    }
    return count;
  }
  gst_row_key_table_init (&table);
  gst_row_key_table_add_all (&table, keys, n_rows, numbers);
  count = table.n_keys;
  gst_row_key_table_clear (&table);
  return count;
}

static GstRowSubtotals *
add_up (const Shared *shared, GstRowBatch *key_rows, const GstRowKey *keys,
    const GstRowOperands *operands, guint n_rows)
{
  const gsize state_size = gst_row_aggregates_get_state_size (shared->aggregates);
  g_autofree guint32 *numbers = g_new (guint32, n_rows);
  g_autofree gpointer *states = g_new (gpointer, n_rows);
  const guint count = number_groups (keys, n_rows, shared->is_sorted, numbers);
  GstRowSubtotals *self = g_new (GstRowSubtotals, 1);

  *self = (GstRowSubtotals){ .n_rows = n_rows,
    .keys = g_new (GstRowKey, count),
    .first_rows = g_new (guint32, count),
    .states = g_malloc0 (count * state_size + 1),
    .key_rows = gst_row_batch_ref (key_rows) };
  for (guint row = 0; row < n_rows; row++) {
    if (numbers[row] == self->n_groups) {
      self->keys[self->n_groups] = keys[row];
      self->first_rows[self->n_groups++] = row;
    }
    states[row] = self->states + numbers[row] * state_size;
  }
  if (n_rows > 0)
    gst_row_aggregates_add (shared->aggregates, operands, states, n_rows, &self->heap);
  gst_row_owner_init (&self->owner,
      key_rows->owner.weight + self->heap.size + count * (sizeof *keys + state_size),
      free_subtotals);
  return self;
}

/* The stage */

static gpointer
run_stage (const GstRowStage *stage, const GstRowBatch *batch, gconstpointer unused)
{
  const Stage *self = (const Stage *) stage;
  g_autoptr (GstRowBatch) key_rows = NULL;
  g_autoptr (GstRowOwner) keys = NULL, operands = NULL;
  GstRowSubtotals *subtotals;

  if (gst_row_batch_count_parts (batch) != (self->view != NULL ? self->view->n_parts : 1))
    return NULL;
  key_rows = make_key_rows (batch, self->schema, self->view, self->columns);
  if ((keys = self->key_stage->run (self->key_stage, key_rows, NULL)) == NULL ||
      (operands = (GstRowOwner *) gst_row_operand_reader_read (self->reader, batch)) ==
          NULL)
    return NULL;
  subtotals = add_up (self->shared, key_rows, ((GstRowKeys *) keys)->keys,
      (GstRowOperands *) operands, batch->n_rows);
  subtotals->owner.weight += keys->weight;
  subtotals->staged_keys = g_steal_pointer (&keys);
  return subtotals;
}

static void
clear_stage (gpointer stage)
{
  Stage *self = stage;

  gst_row_schema_unref (self->schema);
  gst_row_view_replace (&self->view, NULL);
  g_array_unref (self->columns);
  gst_row_owner_unref (self->key_stage);
  gst_row_owner_unref (self->reader);
  gst_row_owner_unref (self->shared);
}

static gboolean
has_stage_for (const GstRowSubtotaler *self, const GstRowBatch *batch)
{
  return self->stage != NULL && self->stage->schema == batch->schema &&
      self->stage->view == batch->view;
}

/* After this thread has read @batch, and so may have learned something. */
static void
renew_stage (GstRowSubtotaler *self, const GstRowBatch *batch)
{
  GstRowOperandReader *reader =
      gst_row_aggregates_get_reader (self->shared->aggregates, batch);
  GstRowStage *key_stage = gst_row_keyer_get_stage (self->keys->keyer);
  Stage *stage = self->stage;

  if (!has_stage_for (self, batch) || stage->reader != reader ||
      stage->key_stage != key_stage) {
    g_clear_pointer (&self->stage, gst_row_owner_unref);
    if (reader == NULL)
      return;
    stage = self->stage = gst_row_stage_new (
        (GstRowStage){ .run = run_stage, .reads_all = !self->shared->is_sorted },
        sizeof *stage, clear_stage);
    stage->shared = gst_row_owner_ref (self->shared);
    stage->schema = gst_row_schema_ref (batch->schema);
    gst_row_view_replace (&stage->view, batch->view);
    stage->columns = g_array_ref (self->columns);
    stage->key_stage = gst_row_owner_ref (key_stage);
    stage->reader = gst_row_owner_ref (reader);
  }
  gst_row_batch_add_stage (batch, NULL, &stage->parent);
}

/* On the thread that orders the rows */

static gboolean
bind (GstRowSubtotaler *self, const GstRowBatch *batch, GError **error)
{
  g_autoptr (GstRowBatch) none = gst_row_batch_new (batch->schema, NULL, 0);
  const GstRowKeyer *keyer = self->keys->keyer;

  gst_row_batch_set_origin (none, &batch->origin);
  if (!gst_row_group_keys_read (self->keys, none, error))
    return FALSE;
  g_clear_pointer (&self->columns, g_array_unref);
  self->columns = g_array_new (FALSE, FALSE, sizeof (guint));
  for (guint column = 0; column < batch->schema->n_columns; column++)
    for (guint part = 0; part < keyer->n_keys; part++)
      if (keyer->columns[part] == column) {
        g_array_append_val (self->columns, column);
        break;
      }
  return TRUE;
}

static GstRowSubtotals *
read_here (GstRowSubtotaler *self, const GstRowBatch *batch, GError **error)
{
  const GstRowKeyer *keyer = self->keys->keyer;
  g_autoptr (GstRowBatch) key_rows =
      make_key_rows (batch, batch->schema, batch->view, self->columns);
  g_autoptr (GstRowOwner) operands = NULL;
  guint n_good = 0;

  gst_row_batch_set_origin (key_rows,
      batch->view == NULL
          ? &batch->origin
          : &(GstRowOrigin){ batch->origin.name, NULL, self->n_rows + 1 });
  if (!gst_row_group_keys_read (self->keys, key_rows, error))
    return NULL;
  if (keyer->error != NULL && batch->view != NULL) {
    gst_row_key_rows_place (key_rows, batch, keyer->n_good_rows);
    if (!gst_row_group_keys_read (self->keys, key_rows, error))
      return NULL;
  }
  operands = (GstRowOwner *) gst_row_aggregates_read (
      self->shared->aggregates, batch, &n_good, error);
  if (keyer->error != NULL && keyer->n_good_rows <= n_good) {
    g_clear_error (error);
    gst_row_keyer_check_rows (keyer, error);
    n_good = keyer->n_good_rows;
  }
  if (*error == NULL && gst_row_batch_has_stage_list (batch))
    renew_stage (self, batch);
  else
    g_clear_pointer (&self->stage, gst_row_owner_unref);
  return add_up (
      self->shared, key_rows, keyer->keys, (GstRowOperands *) operands, n_good);
}

GstRowSubtotals *
gst_row_subtotaler_read (GstRowSubtotaler *self, const GstRowBatch *batch, GError **error)
{
  GstRowSubtotals *subtotals = has_stage_for (self, batch)
      ? gst_row_batch_take_result (batch, &self->stage->parent)
      : NULL;

  if (subtotals == NULL &&
      (self->keys->schema == batch->schema || bind (self, batch, error)))
    subtotals = read_here (self, batch, error);
  self->n_rows += batch->n_rows;
  return subtotals;
}

static void
free_shared (GstRowOwner *owner)
{
  gst_row_aggregates_free (((Shared *) owner)->aggregates);
  g_free (owner);
}

GstRowSubtotaler *
gst_row_subtotaler_new (
    GstRowAggregates *aggregates, GstRowGroupKeys *keys, gboolean is_sorted)
{
  GstRowSubtotaler *self = g_new (GstRowSubtotaler, 1);

  *self = (GstRowSubtotaler){ g_new (Shared, 1), keys };
  *self->shared = (Shared){ .aggregates = aggregates, .is_sorted = is_sorted };
  gst_row_owner_init (&self->shared->owner, 0, free_shared);
  return self;
}

void
gst_row_subtotaler_free (GstRowSubtotaler *self)
{
  g_clear_pointer (&self->stage, gst_row_owner_unref);
  g_clear_pointer (&self->columns, g_array_unref);
  gst_row_owner_unref (self->shared);
  g_free (self);
}
