/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/group/unique.h"

#include "base/count.h"
#include "base/setting-parse.h"
#include "stream/materialize.h"

void
gst_row_unique_count (GstRowUnique *self, guint n_rows)
{
  const GstRowKeyer *keyer = self->keys.keyer;
  guint n_skipped = 0, n_empty = 0, n_blank = 0;

  for (guint row = 0; !self->keys.is_whole_row && row < n_rows; row++) {
    const GstRowKey *key = &keyer->keys[row];

    n_skipped += key->is_skipped != 0;
    n_empty += key->size == 0;
    n_blank += (key->is_skipped != 0) | (key->size <= 0);
  }
  self->n_skipped_keys += n_skipped;
  self->n_empty_keys += n_empty;
  self->stats.n_blank_keys += n_blank;
  self->stats.n_read += n_rows;
}

/* A word among numbers or dates, such as n/a, ranks between null and the values. */
static inline int
rank (const GstRowKeyer *keyer, const GstRowKey *key)
{
  const gboolean has_values = keyer->orders[0] != GST_ROW_ORDER_TEXT ||
      (keyer->types[0] != GST_ROW_KEY_TYPE_TEXT &&
          keyer->types[0] != GST_ROW_KEY_TYPE_BOOLEAN);

  return key->size < 0 ? 0 : has_values && gst_row_key_is_misfit (key) ? 1 : 2;
}

gboolean
gst_row_unique_prefers (
    const GstRowUnique *self, const GstRowKey *later, const GstRowKey *earlier)
{
  int order = rank (self->latest, later) - rank (self->latest, earlier);

  if (order == 0)
    order = gst_row_key_compare (later, earlier);
  return order > 0 || (order == 0 && self->keep == GST_ROW_KEEP_LAST);
}

static void
warn_of_blank_keys (const GstRowUnique *self)
{
  const GstRowKeyer *keyer = self->keys.keyer;
  g_autofree char *names = gst_row_keyer_describe_names (keyer);
  g_autofree char *skipped = gst_row_count_describe (self->n_skipped_keys, "row");
  g_autofree char *empty = gst_row_count_describe (self->n_empty_keys, "row");

  if (self->n_skipped_keys > 1 && self->warns_of_nulls)
    gst_row_warn (&self->listener.warnings,
        "%s have a blank in the key %s, and all of them are kept.\n"
        "Set {null-keys=match} to treat a blank like any other value.",
        skipped, names);
  if (self->n_empty_keys > 1 && keyer->options.empty_keys == GST_ROW_BLANK_KEYS_AUTO)
    gst_row_warn (&self->listener.warnings,
        "%s have \"\" as the key %s, and only one of them is kept.\n"
        "Set {empty-keys=skip} to keep them all, or {empty-keys=match} if that is meant.",
        empty, names);
}

gboolean
gst_row_unique_finish (GstRowUnique *self, gboolean *has_other_order, GError **error)
{
  *has_other_order = FALSE;
  if (!gst_row_keyer_finish (self->keys.keyer, error) ||
      (self->survey != NULL &&
          !gst_row_order_survey_finish (self->survey, has_other_order, error)))
    return FALSE;
  warn_of_blank_keys (self);
  return TRUE;
}

/* The rows have no origin, since those that have waited on disk could have none. */
static GstRowBatch *
gather (GstRowBatch *batch, const char *is_kept, guint n_rows, char wanted)
{
  GstRowBatch *rows = gst_row_batch_new (batch->schema, NULL, n_rows);
  guint count = 0;

  /* No branch, since the outcome is hard to predict. */
  for (guint row = 0; row < n_rows; row++) {
    rows->records[count] = batch->records[row];
    count += is_kept[row] == wanted;
  }
  rows->n_rows = count;
  rows->never_waits = batch->never_waits;
  gst_row_batch_pin (rows, batch);
  return rows;
}

GstRowBatch *
gst_row_unique_split (GstRowUnique *self, GstRowBatch *batch, const char *is_kept,
    guint n_rows, GError **error)
{
  const gboolean has_new_columns =
      gst_row_schema_replace (&self->given_schema, batch->schema);
  g_autoptr (GstRowBatch) kept = gather (batch, is_kept, n_rows, TRUE);

  self->stats.n_rows_out += kept->n_rows;
  self->stats.n_dropped += n_rows - kept->n_rows;
  if (self->listener.drop != NULL && (kept->n_rows < n_rows || has_new_columns) &&
      !self->listener.drop (
          self->listener.data, gather (batch, is_kept, n_rows, FALSE), error))
    return NULL;
  return kept->n_rows > 0 || has_new_columns ? g_steal_pointer (&kept) : NULL;
}

GstRowBatch *
gst_row_unique_split_log (GstRowUnique *self, GstRowLog **log, GError **error)
{
  g_autoptr (GstRowBlock) is_kept = gst_row_block_new (0);
  g_autoptr (GstRowBatch) batch =
      gst_row_log_read (*log, self->keys.schema, &is_kept, error);

  if (batch == NULL) {
    g_clear_pointer (log, gst_row_log_free);
    if (*error != NULL || self->keys.schema == NULL)
      return NULL;
    batch = gst_row_batch_new (self->keys.schema, NULL, 0);
  }
  batch->never_waits = *log != NULL && (*log)->n_read < (*log)->n_rows;
  return gst_row_unique_split (self, batch, is_kept->data, batch->n_rows, error);
}

void
gst_row_unique_close (GstRowStream *stream)
{
  GstRowUnique *self = (GstRowUnique *) stream;

  gst_row_stream_close (self->input);
  self->listener.report (self->listener.data, &self->stats);
}

void
gst_row_unique_clear (GstRowUnique *self)
{
  gst_row_stream_free (self->input);
  g_clear_pointer (&self->survey, gst_row_order_survey_free);
  gst_row_group_keys_clear (&self->keys);
  g_clear_pointer (&self->given_schema, gst_row_schema_unref);
}

static gboolean
add_latest (GstRowUnique *self, const GstRowGroupOptions *options, GError **error)
{
  g_auto (GStrv) names = gst_row_parse_names (options->latest, "latest", error);

  if (names == NULL)
    return FALSE;
  if (g_strv_length (names) != 1)
    return gst_row_fail (error, SETTINGS, "{latest} takes one column.\nName only one.");
  if (options->on == NULL)
    return gst_row_fail (error, SETTINGS, "{latest} needs a key.\nSet {on}.");
  self->latest = self->keys.keyer->measure_keyers[0] =
      gst_row_keyer_new ((const char *const *) names,
          &(GstRowKeyOptions){
              .empty_keys = GST_ROW_BLANK_KEYS_SKIP, .notation = options->key.notation },
          error);
  if (self->latest == NULL)
    return FALSE;
  self->survey = gst_row_order_survey_new (self->latest);
  return TRUE;
}

GstRowStream *
gst_row_unique_new (GstRowStream *input, const GstRowGroupOptions *options,
    const GstRowGroupListener *listener, GError **error)
{
  GstRowUnique *self =
      options->is_sorted ? gst_row_unique_sorted_new () : gst_row_unique_hash_new ();
  g_autoptr (GstRowStream) stream = &self->parent;
  g_auto (GStrv) names = NULL;

  self->input = gst_row_materialize_new (input, "the input");
  self->keep = options->keep;
  self->listener = *listener;
  self->warns_of_nulls = !options->null_keys_was_set;
  if (!gst_row_budget_parse (&self->budget, &options->memory, error) ||
      (options->on != NULL &&
          (names = gst_row_parse_names (options->on, "on", error)) == NULL) ||
      !gst_row_group_keys_init (
          &self->keys, (const char *const *) names, options, listener->warnings, error) ||
      (options->latest != NULL && !add_latest (self, options, error)))
    return NULL;
  return g_steal_pointer (&stream);
}
