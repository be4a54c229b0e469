/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A row for each group, with the key cells of its first row and then its aggregates.
 *
 * Each batch's subtotals are merged into a table, or for a sorted input into the latest
 * group. Groups that come back from partitions are sorted by their first appearance. */
#include "ops/group/group-table.h"
#include "ops/group/subtotals.h"
#include "spill/sorter.h"
#include "stream/stage-runner.h"

/* A group's state. */
typedef struct {
  guint64 number; /* ascends with the group's first row */
  char *cells;    /* each as a varint of its size and spelling, and its bytes */
  gsize cells_size;
  guint64 aggregates[];
} Group;

typedef struct {
  GstRowStream parent;
  GstRowStream *input;
  GstRowOrigin origin; /* of the next row */
  GstRowGroupKeys keys;
  GstRowAggregates *aggregates; /* the subtotaler's */
  GstRowSubtotaler *subtotaler;
  gsize group_size;
  GstRowBudget budget;
  GstRowGroupListener listener;
  GstRowGroupStats stats;
  gboolean has_read_input;
  GstRowBlock *scratch;

  GstRowGroupTable *table; /* NULL for a sorted input */
  guint64 n_numbered;
  guint32 next_group;   /* to give */
  GstRowSorter *sorter; /* or NULL */

  Group *latest; /* of a sorted input, or NULL */
  GstRowStateHeap latest_heap;

  GstRowSchema *schema; /* NULL until the first rows are given */
  GstRowBuilder *builder;
} Totals;

/* Groups */

static void
set_cells (Group *group, const char *cells, gsize size, GstRowStateHeap *heap)
{
  group->cells_size = size;
  if (size > 0)
    group->cells =
        memcpy (gst_row_state_heap_allocate (heap, &size), cells, group->cells_size);
}

/* A group's key cells, in the scratch block. */
static const char *
encode_cells (Totals *self, const GstRowSubtotals *subtotals, guint index)
{
  const GstRowRecord *record =
      &subtotals->key_rows->records[subtotals->first_rows[index]];
  const GstRowKeyer *keyer = self->keys.keyer;

  self->scratch->size = 0;
  for (guint part = 0; part < keyer->n_keys; part++) {
    const GstRowCell cell = gst_row_record_cell (record, keyer->columns[part]);
    char *to =
        gst_row_block_reserve (&self->scratch, GST_ROW_MAX_VARINT_SIZE + cell.size);

    to = gst_row_varint_put (to, cell.size << GST_ROW_SPELLING_BITS | cell.spelling);
    self->scratch->size =
        gst_row_copy_padded (to, cell.bytes, cell.size) - self->scratch->data;
  }
  return self->scratch->data;
}

static gconstpointer
get_subtotal (const Totals *self, const GstRowSubtotals *subtotals, guint index)
{
  return subtotals->states + index * (self->group_size - sizeof (Group));
}

static void
merge_subtotal (Totals *self, Group *group, gboolean is_new,
    const GstRowSubtotals *subtotals, guint index, GstRowStateHeap *heap)
{
  if (is_new) {
    const char *cells = encode_cells (self, subtotals, index);

    group->number = self->n_numbered++;
    set_cells (group, cells, self->scratch->size, heap);
  }
  gst_row_aggregates_merge (
      self->aggregates, group->aggregates, get_subtotal (self, subtotals, index), heap);
}

static void
save_group (gpointer data, gconstpointer state, GstRowBlock **out)
{
  const Group *group = state;
  const guint32 cells_size = group->cells_size;

  gst_row_block_append (out, &group->number, sizeof group->number);
  gst_row_block_append (out, &cells_size, sizeof cells_size);
  if (cells_size > 0)
    gst_row_block_append (out, group->cells, cells_size);
  gst_row_aggregates_save (((Totals *) data)->aggregates, group->aggregates, out);
}

static void
merge_group (gpointer data, gpointer state, gboolean is_new, GstRowCell saved)
{
  Totals *self = data;
  Group *group = state;
  guint32 cells_size;
  const char *cells = saved.bytes + sizeof group->number + sizeof cells_size;

  memcpy (&cells_size, saved.bytes + sizeof group->number, sizeof cells_size);
  if (is_new) {
    memcpy (&group->number, saved.bytes, sizeof group->number);
    set_cells (group, cells, cells_size, &self->table->heap);
  }
  gst_row_aggregates_merge_saved (
      self->aggregates, group->aggregates, cells + cells_size, &self->table->heap);
}

/* Output */

static gboolean
describe (Totals *self, GError **error)
{
  GstRowKeyer *keyer = self->keys.keyer;

  if (self->schema != NULL)
    return TRUE;
  self->schema = gst_row_schema_new (FALSE);
  for (guint part = 0; part < keyer->n_keys; part++) {
    GstRowColumn column = { keyer->names[part] };

    if (self->keys.schema != NULL && keyer->columns[part] != GST_ROW_NO_COLUMN)
      column = self->keys.schema->columns[keyer->columns[part]];
    if (!gst_row_schema_add (self->schema, column, error))
      return FALSE;
  }
  return gst_row_aggregates_describe (self->aggregates, self->schema, error);
}

static gboolean
write_row (Totals *self, const char *cells, gconstpointer aggregates,
    GCancellable *cancellable, GError **error)
{
  const guint n_keys = self->keys.keyer->n_keys;

  if (!describe (self, error))
    return FALSE;
  for (guint part = 0; part < n_keys; part++) {
    const guint32 bits = gst_row_varint_take (&cells);
    const GstRowCell cell = gst_row_span_get (cells, (guint32[]){ 0, bits });

    gst_row_builder_set (
        self->builder, part, gst_row_cell_is_null (cell) ? GST_ROW_CELL_NULL : cell);
    cells += cell.size;
  }
  if (!gst_row_aggregates_write (
          self->aggregates, aggregates, self->builder, n_keys, cancellable, error))
    return FALSE;
  gst_row_builder_end_row (self->builder);
  self->stats.n_rows_out++;
  return TRUE;
}

static Group *
get_group (Totals *self, char *states, guint32 number)
{
  return (Group *) (states + number * self->group_size);
}

/* The table's next groups, or NULL after the last. */
static GstRowBatch *
write_groups (Totals *self, GCancellable *cancellable, GError **error)
{
  char *states = gst_row_group_table_get_states (self->table);
  GstRowBatch *batch;

  if (self->next_group == gst_row_group_table_count (self->table))
    return NULL;
  while (self->next_group < gst_row_group_table_count (self->table) &&
      !gst_row_builder_is_full (self->builder)) {
    const Group *group = get_group (self, states, self->next_group++);

    if (!write_row (self, group->cells, group->aggregates, cancellable, error))
      return NULL;
  }
  batch = gst_row_builder_finish (self->builder, self->schema);
  batch->never_waits = TRUE;
  return batch;
}

static gboolean
sort_groups (Totals *self, GCancellable *cancellable, GError **error)
{
  for (self->next_group = 0;;) {
    const guint32 first = self->next_group;
    g_autoptr (GstRowBatch) rows = write_groups (self, cancellable, error);
    char *states = gst_row_group_table_get_states (self->table);

    if (rows == NULL)
      return *error == NULL;
    for (guint row = 0; row < rows->n_rows; row++) {
      const guint64 bytes[GST_ROW_PADDING / sizeof (guint64)] = { GUINT64_TO_BE (
          get_group (self, states, first + row)->number) };
      const GstRowKey key = gst_row_key_make ((const char *) bytes, sizeof *bytes);

      if (!gst_row_sorter_add (
              self->sorter, &rows->records[row], &key, 1, cancellable, error))
        return FALSE;
    }
  }
}

/* Input */

static gboolean
merge_into_table (Totals *self, const GstRowSubtotals *subtotals, GError **error)
{
  guint32 n_known = gst_row_group_table_count (self->table);
  const guint32 *numbers =
      gst_row_group_table_add (self->table, subtotals->keys, subtotals->n_groups);
  char *states = gst_row_group_table_get_states (self->table);

  for (guint i = 0; i < subtotals->n_groups; i++)
    __builtin_prefetch (get_group (self, states, numbers[i])->aggregates, 1);
  for (guint i = 0; i < subtotals->n_groups; i++) {
    const gboolean is_new = numbers[i] == n_known;

    n_known += is_new;
    merge_subtotal (self, get_group (self, states, numbers[i]), is_new, subtotals, i,
        &self->table->heap);
  }
  return gst_row_group_table_make_room (self->table, error);
}

static gboolean
write_latest (Totals *self, GCancellable *cancellable, GError **error)
{
  g_autofree Group *group = g_steal_pointer (&self->latest);
  const gboolean is_written = group == NULL ||
      write_row (self, group->cells, group->aggregates, cancellable, error);

  gst_row_state_heap_clear (&self->latest_heap);
  return is_written;
}

/* A run that starts and ends within the batch needs no merging. */
static gboolean
follow_runs (Totals *self, const GstRowBatch *batch, const GstRowSubtotals *subtotals,
    GCancellable *cancellable, GError **error)
{
  GstRowBatch *key_rows = subtotals->key_rows;

  for (guint i = 0; i < subtotals->n_groups; i++) {
    const guint row = subtotals->first_rows[i];
    const int order = gst_row_group_keys_follow (
        &self->keys, &key_rows->records[row], &subtotals->keys[i]);

    if (order > 0) {
      gst_row_key_rows_place (key_rows, batch, row);
      return gst_row_group_keys_fail_on_disorder (&self->keys, key_rows, row, error);
    }
    if (order < 0 && self->latest != NULL) {
      if (!write_latest (self, cancellable, error))
        return FALSE;
    } else if (i > 0 &&
        !write_row (self, encode_cells (self, subtotals, i - 1),
            get_subtotal (self, subtotals, i - 1), cancellable, error)) {
      return FALSE;
    }
    if (order < 0 && i + 1 < subtotals->n_groups)
      continue;
    if (order < 0)
      self->latest = g_malloc0 (self->group_size);
    merge_subtotal (self, self->latest, order < 0, subtotals, i, &self->latest_heap);
  }
  gst_row_group_keys_leave_batch (&self->keys);
  return TRUE;
}

static gboolean
finish (Totals *self, GCancellable *cancellable, GError **error)
{
  if (!gst_row_keyer_finish (self->keys.keyer, error) ||
      !gst_row_aggregates_finish (self->aggregates, error) || !describe (self, error))
    return FALSE;
  if (self->keys.keyer->n_keys == 0 && self->stats.n_read == 0)
    self->latest = g_malloc0 (self->group_size);
  if (!write_latest (self, cancellable, error))
    return FALSE;
  if (self->table == NULL || !self->table->has_spilled)
    return TRUE;

  self->stats.has_spilled = TRUE;
  self->sorter = gst_row_sorter_new (gst_row_budget_divide (self->budget, 4));
  while (gst_row_group_table_load_next (self->table, cancellable, error))
    if (!sort_groups (self, cancellable, error))
      return FALSE;
  g_clear_pointer (&self->table, gst_row_group_table_free);
  return *error == NULL;
}

static gboolean
read_batch (Totals *self, guint max_rows, GCancellable *cancellable, GError **error)
{
  g_autoptr (GstRowBatch) given = gst_row_stream_next (self->input,
      self->table != NULL ? GST_ROW_BULK_DEMAND : max_rows, cancellable, error);
  g_autoptr (GstRowBatch) batch = NULL;
  g_autoptr (GstRowSubtotals) subtotals = NULL;
  g_autoptr (GError) fault = NULL;

  self->has_read_input = given == NULL;
  if (given == NULL)
    return *error == NULL && finish (self, cancellable, error);
  batch = gst_row_batch_number (given, &self->origin);
  subtotals = gst_row_subtotaler_read (self->subtotaler, batch, &fault);
  if (subtotals != NULL) {
    self->stats.n_read += subtotals->n_rows;
    if (self->table != NULL ? !merge_into_table (self, subtotals, error)
                            : !follow_runs (self, batch, subtotals, cancellable, error))
      return FALSE;
  }
  if (fault != NULL)
    g_propagate_error (error, g_steal_pointer (&fault));
  return *error == NULL;
}

static GstRowBatch *
totals_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Totals *self = (Totals *) stream;

  if (self->has_read_input) {
    if (self->sorter != NULL)
      return gst_row_sorter_read (
          self->sorter, self->schema, max_rows, cancellable, error);
    return self->table != NULL ? write_groups (self, cancellable, error) : NULL;
  }
  while (read_batch (self, max_rows, cancellable, error) && !self->has_read_input &&
      gst_row_builder_count_rows (self->builder) == 0)
    continue;
  /* A sorted input's complete groups go out before an error. */
  return *error == NULL ||
          (self->table == NULL && gst_row_builder_count_rows (self->builder) > 0)
      ? gst_row_builder_finish (self->builder, self->schema)
      : NULL;
}

static void
totals_close (GstRowStream *stream)
{
  Totals *self = (Totals *) stream;

  gst_row_stream_close (self->input);
  self->listener.report (self->listener.data, &self->stats);
}

static void
totals_clear (GstRowStream *stream)
{
  Totals *self = (Totals *) stream;

  g_clear_pointer (&self->input, gst_row_stream_free);
  g_ref_string_release (self->origin.name);
  g_clear_pointer (&self->table, gst_row_group_table_free);
  g_clear_pointer (&self->sorter, gst_row_sorter_free);
  g_free (self->latest);
  gst_row_state_heap_clear (&self->latest_heap);
  g_clear_pointer (&self->subtotaler, gst_row_subtotaler_free);
  gst_row_group_keys_clear (&self->keys);
  gst_row_owner_unref (self->scratch);
  g_clear_pointer (&self->schema, gst_row_schema_unref);
  gst_row_builder_free (self->builder);
}

/* Half of the budget is for the table, and a quarter each for the aggregates and for
 * sorting. */
static gboolean
configure (Totals *self, const GstRowGroupOptions *options, GError **error)
{
  const char *const *names;
  gboolean is_sorted;

  if (!gst_row_budget_parse (&self->budget, &options->memory, error))
    return FALSE;
  self->aggregates = gst_row_aggregates_new (options->select, options->group_by,
      &options->key.notation, gst_row_budget_divide (self->budget, 4), error);
  if (self->aggregates == NULL)
    return FALSE;
  names = gst_row_aggregates_get_keys (self->aggregates);
  is_sorted = options->is_sorted && names[0] != NULL;
  self->subtotaler = gst_row_subtotaler_new (self->aggregates, &self->keys, is_sorted);
  self->group_size =
      sizeof (Group) + gst_row_aggregates_get_state_size (self->aggregates);
  if (!is_sorted)
    self->table = gst_row_group_table_new (
        (GstRowStateKind){ self->group_size, self, save_group, merge_group },
        gst_row_budget_divide (self->budget, 2));
  if (g_strv_length ((GStrv) names) > GST_ROW_MAX_SPARSE_CELLS)
    return gst_row_fail (error, LIMIT,
        "{group-by} has more than %u columns, which is the limit.",
        GST_ROW_MAX_SPARSE_CELLS);
  return gst_row_group_keys_init (
      &self->keys, names, options, self->listener.warnings, error);
}

GstRowStream *
gst_row_totals_new (GstRowStream *input, const GstRowGroupOptions *options,
    const GstRowGroupListener *listener, GError **error)
{
  static const GstRowStreamClass klass = { totals_next, totals_close, totals_clear };
  Totals *self = gst_row_stream_new (&klass, sizeof *self);
  g_autoptr (GstRowStream) stream = &self->parent;

  self->input = input;
  self->origin = (GstRowOrigin){ .name = g_ref_string_new ("the input"), .first = 1 };
  self->listener = *listener;
  self->scratch = gst_row_block_new (0);
  self->builder = gst_row_builder_new ();
  if (!configure (self, options, error) ||
      (self->input = gst_row_aggregates_prepare (self->aggregates, input, error)) == NULL)
    return NULL;
  self->input = gst_row_stage_runner_new (self->input);
  return gst_row_aggregates_project (self->aggregates, g_steal_pointer (&stream), error);
}
