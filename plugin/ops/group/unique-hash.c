/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One row for each key of an input in any order.
 *
 * While a key's first row is the one and all keys fit, a row is kept if its key is new.
 * Otherwise the rows go to a log, and the table has each key's best row so far. At the
 * input's end those are marked, and the log is read back. */
#include "ops/group/group-table.h"
#include "ops/group/unique.h"

#define PREFETCHED_ROWS 12

/* A group's state. Without latest it has only the first member. */
typedef struct {
  guint64 row; /* in the log, from 1. Or 0 for one that went out before the log began */
  char *latest;
  gint32 size;
  guint32 capacity;
} Choice;

typedef struct {
  GstRowUnique parent;
  GstRowGroupTable *table;
  GstRowLog *log; /* or NULL */
  GstRowBlock *is_kept;
  gboolean has_read_input;
  GError *error; /* follows the log's rows */
} Hash;

/* Choosing */

static inline void
offer (Hash *self, Choice *choice, gboolean is_new, guint64 row, const GstRowKey *latest)
{
  if (latest == NULL) {
    if (is_new || self->parent.keep == GST_ROW_KEEP_LAST)
      choice->row = row;
    return;
  }
  if (!is_new) {
    const GstRowKey held = gst_row_key_make (
        choice->size > 0 ? choice->latest : gst_row_no_bytes, choice->size);

    if (!gst_row_unique_prefers (&self->parent, latest, &held))
      return;
  }
  if (latest->size > (gint64) choice->capacity) {
    gsize capacity = latest->size;

    gst_row_state_heap_release (&self->table->heap, choice->latest, choice->capacity);
    choice->latest = gst_row_state_heap_allocate (&self->table->heap, &capacity);
    choice->capacity = capacity;
  }
  if (latest->size > 0)
    memcpy (choice->latest, latest->bytes, latest->size);
  choice->size = latest->size;
  choice->row = row;
}

static void
save_choice (gpointer data, gconstpointer state, GstRowBlock **out)
{
  const Choice *choice = state;

  gst_row_block_append (out, &choice->row, sizeof choice->row);
  if (((Hash *) data)->parent.latest == NULL)
    return;
  gst_row_block_append (out, &choice->size, sizeof choice->size);
  if (choice->size > 0)
    gst_row_block_append (out, choice->latest, choice->size);
}

static void
merge_choice (gpointer data, gpointer state, gboolean is_new, GstRowCell saved)
{
  Hash *self = data;
  guint64 row;
  GstRowKey latest;
  gint32 size;

  memcpy (&row, saved.bytes, sizeof row);
  if (self->parent.latest == NULL) {
    offer (self, state, is_new, row, NULL);
    return;
  }
  memcpy (&size, saved.bytes + sizeof row, sizeof size);
  latest = gst_row_key_make (saved.bytes + sizeof row + sizeof size, size);
  offer (self, state, is_new, row, &latest);
}

/* A quarter of the budget is for the log. */
static void
start_table (Hash *self)
{
  GstRowBudget budget = self->parent.budget;

  budget.limit -= budget.limit / 4;
  g_clear_pointer (&self->table, gst_row_group_table_free);
  self->table = gst_row_group_table_new (
      (GstRowStateKind){ self->parent.latest != NULL ? sizeof (Choice) : sizeof (guint64),
          self, save_choice, merge_choice },
      budget);
}

/* For the rows whose keys have just been read, which follow @n_before in the log. */
static gboolean
choose_rows (Hash *self, guint64 n_before, GError **error)
{
  const GstRowKeyer *keyer = self->parent.keys.keyer, *latest = self->parent.latest;
  const gsize size = self->table->kind.size;
  guint32 n_known = gst_row_group_table_count (self->table);
  const guint32 *numbers =
      gst_row_group_table_add (self->table, keyer->keys, keyer->n_good_rows);
  char *states = gst_row_group_table_get_states (self->table);

  for (guint row = 0; row < keyer->n_good_rows; row++) {
    const guint32 far = numbers[MIN (row + 2 * PREFETCHED_ROWS, keyer->n_good_rows - 1)];
    const guint32 near = numbers[MIN (row + PREFETCHED_ROWS, keyer->n_good_rows - 1)];
    const gboolean is_new = numbers[row] == n_known;

    if (far != GST_ROW_NO_KEY)
      __builtin_prefetch (states + far * size, 1);
    if (near != GST_ROW_NO_KEY && latest != NULL)
      __builtin_prefetch (((Choice *) (states + near * size))->latest);
    n_known += is_new;
    if (numbers[row] != GST_ROW_NO_KEY)
      offer (self, (Choice *) (states + numbers[row] * size), is_new, n_before + row + 1,
          latest != NULL ? &latest->keys[row] : NULL);
  }
  return gst_row_group_table_make_room (self->table, error);
}

static gboolean
choose_again (Hash *self, GCancellable *cancellable, GError **error)
{
  GstRowGroupKeys *keys = &self->parent.keys;
  GstRowSpoolCursor cursor = { 0 };

  start_table (self);
  for (guint64 n_before = 0; n_before < self->log->n_rows;) {
    g_autoptr (GstRowBatch) batch =
        gst_row_spool_read (self->log->spool, &cursor, keys->schema, error);

    if (batch == NULL || g_cancellable_set_error_if_cancelled (cancellable, error) ||
        !gst_row_group_keys_read (keys, batch, error) ||
        !gst_row_keyer_check_rows (keys->keyer, error) ||
        !choose_rows (self, n_before, error))
      return FALSE;
    n_before += batch->n_rows;
  }
  return TRUE;
}

static gboolean
mark_choices (Hash *self, GCancellable *cancellable, GError **error)
{
  if (!gst_row_log_end (self->log, error))
    return FALSE;
  while (gst_row_group_table_load_next (self->table, cancellable, error)) {
    const char *states = gst_row_group_table_get_states (self->table);

    for (guint32 i = 0; i < gst_row_group_table_count (self->table); i++) {
      const guint64 row = *(const guint64 *) (states + i * self->table->kind.size);

      if (row > 0)
        gst_row_log_mark_kept (self->log, row - 1);
    }
  }
  self->parent.stats.has_spilled = self->table->has_spilled;
  g_clear_pointer (&self->table, gst_row_group_table_free);
  return *error == NULL;
}

/* Reading */

static void
start_log (Hash *self)
{
  self->log = gst_row_log_new (gst_row_budget_divide (self->parent.budget, 4));
}

static gboolean
log_rows (Hash *self, const GstRowBatch *batch, GError **error)
{
  const GstRowKeyer *keyer = self->parent.keys.keyer;
  const guint64 n_before = self->log->n_rows;

  for (guint row = 0; row < keyer->n_good_rows; row++)
    if (!gst_row_log_add (
            self->log, &batch->records[row], keyer->keys[row].is_skipped, error))
      return FALSE;
  return choose_rows (self, n_before, error);
}

static GstRowBatch *
keep_new_keys (Hash *self, GstRowBatch *batch, GError **error)
{
  const GstRowKeyer *keyer = self->parent.keys.keyer;
  const guint n_rows = keyer->n_good_rows;
  char *is_kept = gst_row_block_reserve (&self->is_kept, n_rows);
  guint32 n_known = gst_row_group_table_count (self->table);
  const guint32 *numbers = gst_row_group_table_add (self->table, keyer->keys, n_rows);

  for (guint row = 0; row < n_rows; row++) {
    const gboolean is_new = numbers[row] == n_known;

    n_known += is_new;
    is_kept[row] = (char) (is_new | (numbers[row] == GST_ROW_NO_KEY));
  }
  if (!gst_row_group_table_make_room (self->table, error))
    return NULL;
  if (self->table->has_spilled)
    start_log (self);
  return gst_row_unique_split (&self->parent, batch, is_kept, n_rows, error);
}

/* A fault of the input is set aside, and ends it. */
static GstRowBatch *
read_batch (Hash *self, guint max_rows, GCancellable *cancellable, GError **error)
{
  GstRowUnique *unique = &self->parent;
  g_autoptr (GstRowBatch) batch = gst_row_stream_next (unique->input,
      self->log != NULL ? GST_ROW_BULK_DEMAND : max_rows, cancellable, &self->error);

  if (batch != NULL && unique->survey != NULL)
    gst_row_order_survey_add (unique->survey, batch);
  self->has_read_input =
      batch == NULL || !gst_row_group_keys_read (&unique->keys, batch, &self->error);
  if (self->has_read_input)
    return NULL;
  self->has_read_input = !gst_row_keyer_check_rows (unique->keys.keyer, &self->error);
  gst_row_unique_count (unique, unique->keys.keyer->n_good_rows);
  if (self->log == NULL)
    return keep_new_keys (self, batch, error);
  log_rows (self, batch, error);
  return NULL;
}

/* First rows go out before a fault of the input, as they do while all keys fit. */
static void
conclude (Hash *self, GCancellable *cancellable, GError **error)
{
  gboolean has_other_order = FALSE;

  if (self->error == NULL)
    gst_row_unique_finish (&self->parent, &has_other_order, &self->error);
  if (self->error != NULL && !gst_row_unique_keeps_first (&self->parent))
    g_clear_pointer (&self->log, gst_row_log_free);
  if (self->log != NULL && (!has_other_order || choose_again (self, cancellable, error)))
    mark_choices (self, cancellable, error);
}

static GstRowBatch *
hash_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Hash *self = (Hash *) stream;
  GstRowBatch *kept = NULL;

  if (self->table == NULL && !self->has_read_input) {
    start_table (self);
    if (!gst_row_unique_keeps_first (&self->parent))
      start_log (self);
  }
  while (kept == NULL && *error == NULL && !self->has_read_input) {
    kept = read_batch (self, max_rows, cancellable, error);
    if (self->has_read_input && *error == NULL)
      conclude (self, cancellable, error);
  }
  while (kept == NULL && *error == NULL && self->log != NULL &&
      !g_cancellable_set_error_if_cancelled (cancellable, error))
    kept = gst_row_unique_split_log (&self->parent, &self->log, error);
  if (kept == NULL && *error == NULL && self->error != NULL)
    g_propagate_error (error, g_steal_pointer (&self->error));
  return kept;
}

static void
hash_clear (GstRowStream *stream)
{
  Hash *self = (Hash *) stream;

  gst_row_unique_clear (&self->parent);
  g_clear_pointer (&self->table, gst_row_group_table_free);
  g_clear_pointer (&self->log, gst_row_log_free);
  gst_row_owner_unref (self->is_kept);
  g_clear_error (&self->error);
}

GstRowUnique *
gst_row_unique_hash_new (void)
{
  static const GstRowStreamClass klass = { hash_next, gst_row_unique_close, hash_clear };
  Hash *self = gst_row_stream_new (&klass, sizeof *self);

  self->is_kept = gst_row_block_new (0);
  return &self->parent;
}
