/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One row for each key of a sorted input.
 *
 * All rows but the latest group's best are decided. Those before it go out, and those
 * after it wait in a log that starts with it, so that both outputs keep the input's
 * order.
 */
#include "ops/group/unique.h"

/* A group's rows seldom need more. */
#define MAX_LOG_MEMORY ((guint64) 2 << 20)

#define NO_ROW G_MAXUINT

typedef struct {
  GstRowUnique parent;
  GstRowBatch *unread; /* or NULL */
  gboolean has_read_input;
  GError *error; /* follows all that is decided */

  /* What is decided: the rows of @released, and then the first @n_decided of @batch. */
  GstRowLog *released;
  GstRowBatch *batch;
  guint n_decided;
  GstRowBlock *is_kept;

  GstRowLog *log;    /* or NULL */
  GstRowBlock *best; /* with latest: the log's first row, packed with its key in that */
  gboolean has_compared;
} Sorted;

static void
pack_best (Sorted *self, const GstRowRecord *record, const GstRowKey *latest)
{
  GstRowBlock *best = gst_row_block_new (0);

  gst_row_pack (&best, record, latest);
  g_clear_pointer (&self->best, gst_row_owner_unref);
  self->best = best;
}

static gboolean
release_log (Sorted *self, gboolean keeps_best, GError **error)
{
  if (self->log == NULL)
    return TRUE;
  self->released = g_steal_pointer (&self->log);
  if (!gst_row_log_end (self->released, error))
    return FALSE;
  if (keeps_best)
    gst_row_log_mark_kept (self->released, 0);
  return TRUE;
}

/* Logs the rows of the batch from @best on, or all if the log's first is still the best.
 */
static gboolean
log_rows (Sorted *self, guint best, guint n_rows, GError **error)
{
  GstRowUnique *unique = &self->parent;
  const GstRowRecord *records = self->batch->records;

  self->n_decided = best != NO_ROW ? best : self->log != NULL ? 0 : n_rows;
  if (best != NO_ROW) {
    self->log = gst_row_log_new ((GstRowBudget){
        MIN (unique->budget.limit, MAX_LOG_MEMORY), unique->budget.temp_dir });
    if (unique->latest != NULL)
      pack_best (self, &records[best], &unique->latest->keys[best]);
  }
  for (guint row = self->n_decided; row < n_rows; row++) {
    const gboolean is_kept = self->is_kept->data[row] != 0;

    if (!is_kept && row != best && unique->listener.drop == NULL)
      unique->stats.n_dropped++;
    else if (!gst_row_log_add (self->log, &records[row], is_kept, error))
      return FALSE;
  }
  return TRUE;
}

static inline gboolean
is_better (Sorted *self, guint row, guint best)
{
  const GstRowKeyer *latest = self->parent.latest;
  GstRowKey earlier;

  if (latest == NULL)
    return TRUE;
  earlier = best != NO_ROW ? latest->keys[best]
                           : gst_row_packed_key ((const GstRowPacked *) self->best->data);
  self->has_compared |= earlier.size >= 0 && latest->keys[row].size >= 0;
  return gst_row_unique_prefers (&self->parent, &latest->keys[row], &earlier);
}

static gboolean
decide (Sorted *self, GError **error)
{
  GstRowUnique *unique = &self->parent;
  const GstRowKeyer *keyer = unique->keys.keyer;
  const gboolean keeps_first = gst_row_unique_keeps_first (unique);
  char *is_kept = gst_row_block_reserve (&self->is_kept, keyer->n_good_rows);
  guint row = 0, best = NO_ROW;

  for (; row < keyer->n_good_rows; row++) {
    const GstRowKey *key = &keyer->keys[row];
    const int order = key->is_skipped
        ? -1
        : gst_row_group_keys_follow (&unique->keys, &self->batch->records[row], key);

    if (G_UNLIKELY (order > 0)) {
      gst_row_group_keys_fail_on_disorder (&unique->keys, self->batch, row, &self->error);
      break;
    }
    is_kept[row] = (char) (keeps_first ? order < 0 : key->is_skipped);
    if (keeps_first || key->is_skipped || (order == 0 && !is_better (self, row, best)))
      continue;
    if (best != NO_ROW)
      is_kept[best] = (char) (order < 0);
    else if (!release_log (self, order < 0, error))
      return FALSE;
    best = row;
  }
  if (self->error == NULL)
    gst_row_keyer_check_rows (keyer, &self->error);
  gst_row_group_keys_leave_batch (&unique->keys);
  gst_row_unique_count (unique, row);
  return log_rows (self, best, row, error);
}

static gboolean
rekey_best (Sorted *self, GError **error)
{
  g_autoptr (GstRowBatch) row = gst_row_batch_new (self->batch->schema, NULL, 1);
  GstRowKeyer *latest = self->parent.latest;

  row->records[row->n_rows++] =
      gst_row_packed_record ((const GstRowPacked *) self->best->data);
  if (!gst_row_keyer_read (latest, row, error) ||
      !gst_row_keyer_check_rows (latest, error))
    return FALSE;
  pack_best (self, row->records, latest->keys);
  return TRUE;
}

/* Ends the batch before a row that shows more of the order of latest. */
static gboolean
follow_survey (Sorted *self, GError **error)
{
  const GstRowKeyer *latest = self->parent.latest;
  const GstRowOrder before = latest->orders[0];
  g_autoptr (GstRowBatch) whole = self->batch;
  gboolean is_contradicted;
  const guint n_rows =
      gst_row_order_survey_follow (self->parent.survey, whole, &is_contradicted);

  self->batch = gst_row_batch_slice (whole, 0, n_rows);
  if (n_rows < whole->n_rows)
    self->unread = gst_row_batch_slice (whole, n_rows, whole->n_rows - n_rows);
  if (is_contradicted && self->has_compared) {
    gst_row_set_error (error, VALUE,
        "this cell changes how the column is ordered, after rows were chosen by it.\n"
        "Leave out {sorted}.");
    gst_row_error_name_column (error, latest->names[0]);
    return gst_row_error_locate (error, gst_row_batch_locate (whole, 0), ", ");
  }
  return latest->orders[0] == before || self->best == NULL || rekey_best (self, error);
}

/* A fault of the input is set aside, and ends it. */
static void
read_batch (Sorted *self, guint max_rows, GCancellable *cancellable, GError **error)
{
  GstRowUnique *unique = &self->parent;
  gboolean has_other_order;

  self->batch = self->unread != NULL
      ? g_steal_pointer (&self->unread)
      : gst_row_stream_next (unique->input, max_rows, cancellable, &self->error);
  self->has_read_input = self->batch == NULL;
  if (self->has_read_input) {
    if (self->error == NULL &&
        gst_row_unique_finish (unique, &has_other_order, &self->error))
      release_log (self, TRUE, error);
  } else if ((unique->survey == NULL || follow_survey (self, &self->error)) &&
      gst_row_group_keys_read (&unique->keys, self->batch, &self->error)) {
    decide (self, error);
  } else {
    g_clear_pointer (&self->batch, gst_row_batch_unref);
  }
  self->has_read_input |= self->error != NULL;
}

static GstRowBatch *
sorted_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Sorted *self = (Sorted *) stream;
  GstRowBatch *kept = NULL;

  while (kept == NULL && *error == NULL &&
      !g_cancellable_set_error_if_cancelled (cancellable, error)) {
    if (self->released != NULL) {
      kept = gst_row_unique_split_log (&self->parent, &self->released, error);
    } else if (self->batch != NULL) {
      kept = gst_row_unique_split (
          &self->parent, self->batch, self->is_kept->data, self->n_decided, error);
      g_clear_pointer (&self->batch, gst_row_batch_unref);
    } else if (!self->has_read_input) {
      read_batch (self, max_rows, cancellable, error);
    } else {
      if (self->error != NULL)
        g_propagate_error (error, g_steal_pointer (&self->error));
      break;
    }
  }
  return kept;
}

static void
sorted_clear (GstRowStream *stream)
{
  Sorted *self = (Sorted *) stream;

  gst_row_unique_clear (&self->parent);
  g_clear_pointer (&self->unread, gst_row_batch_unref);
  g_clear_error (&self->error);
  g_clear_pointer (&self->released, gst_row_log_free);
  g_clear_pointer (&self->batch, gst_row_batch_unref);
  gst_row_owner_unref (self->is_kept);
  g_clear_pointer (&self->log, gst_row_log_free);
  g_clear_pointer (&self->best, gst_row_owner_unref);
}

GstRowUnique *
gst_row_unique_sorted_new (void)
{
  static const GstRowStreamClass klass = { sorted_next, gst_row_unique_close,
    sorted_clear };
  Sorted *self = gst_row_stream_new (&klass, sizeof *self);

  self->is_kept = gst_row_block_new (0);
  return &self->parent;
}
