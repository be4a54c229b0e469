/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The sorter as a stream. */
#include "ops/sort/sort.h"

#include "ops/sort/order-survey.h"
#include "spill/sorter.h"
#include "stream/materialize.h"

typedef struct {
  GstRowStream parent;
  GstRowStream *input;
  GstRowKeyer *keyer;
  GstRowOrderSurvey *survey; /* or NULL */
  GstRowBudget budget;
  GstRowSorter *sorter;
  GstRowSchema *schema;
  gboolean has_read_input;
} Sort;

/* Each key is made so that none starts another, and is followed by the row's as-of value.
 */
static const GstRowKey *
append_measures (const GstRowKeyer *keyer, GstRowBlock **array, GstRowBlock **bytes)
{
  GstRowKey *keys =
      (GstRowKey *) gst_row_block_reserve (array, keyer->n_good_rows * sizeof *keys);
  gsize total = 0;
  char *at;

  for (guint row = 0; row < keyer->n_good_rows; row++)
    total += 2 * (gsize) MAX (keyer->keys[row].size, 0) + 3 + GST_ROW_KEY_HEAD_SIZE;
  at = gst_row_block_reserve (bytes, total);
  for (guint row = 0; row < keyer->n_good_rows; row++) {
    const GstRowKey *key = &keyer->keys[row],
                    *measure = &keyer->measure_keyers[0]->keys[row];
    const char *start = at;

    *at++ = key->size != GST_ROW_KEY_SIZE_NULL;
    for (gint32 i = 0; i < key->size; i++)
      if ((*at++ = key->bytes[i]) == '\0')
        *at++ = '\xff';
    at = mempcpy (at, "\0\0", 2);
    at = mempcpy (at, measure->bytes, MAX (measure->size, 0));
    keys[row] = gst_row_key_make (start, at - start);
  }
  return keys;
}

static gboolean
add_rows (Sort *self, const GstRowBatch *batch, GCancellable *cancellable, GError **error)
{
  const GstRowKeyer *measure = self->keyer->measure_keyers[0];
  g_autoptr (GstRowBlock) array = gst_row_block_new (0);
  g_autoptr (GstRowBlock) bytes = gst_row_block_new (0);

  return gst_row_keyer_read (self->keyer, batch, error) &&
      gst_row_keyer_check_rows (self->keyer, error) &&
      gst_row_sorter_add (self->sorter, batch->records,
          measure != NULL && measure->scale.is_used
              ? append_measures (self->keyer, &array, &bytes)
              : self->keyer->keys,
          batch->n_rows, cancellable, error);
}

static gboolean
read_input (Sort *self, GCancellable *cancellable, GError **error)
{
  for (;;) {
    g_autoptr (GstRowBatch) batch =
        gst_row_stream_next (self->input, GST_ROW_BULK_DEMAND, cancellable, error);

    if (batch == NULL)
      return *error == NULL && gst_row_keyer_finish (self->keyer, error);
    gst_row_schema_replace (&self->schema, batch->schema);
    if (self->survey != NULL)
      gst_row_order_survey_add (self->survey, batch);
    if (!add_rows (self, batch, cancellable, error))
      return FALSE;
  }
}

/* Sorts the rows again if the later ones have changed the order. That is stable too,
 * since the same keys are equal in every order. */
static gboolean
settle_order (Sort *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GstRowSorter) first = NULL;
  gboolean has_changed = FALSE;

  if (self->survey != NULL &&
      !gst_row_order_survey_finish (self->survey, &has_changed, error))
    return FALSE;
  if (!has_changed)
    return TRUE;

  first = g_steal_pointer (&self->sorter);
  self->sorter = gst_row_sorter_new (self->budget);
  if (!gst_row_sorter_make_room (first, cancellable, error))
    return FALSE;
  for (;;) {
    g_autoptr (GstRowBatch) batch = gst_row_sorter_read (
        first, self->schema, GST_ROW_BULK_DEMAND, cancellable, error);

    if (batch == NULL || !add_rows (self, batch, cancellable, error))
      return *error == NULL;
  }
}

static GstRowBatch *
sort_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Sort *self = (Sort *) stream;

  if (self->has_read_input)
    return gst_row_sorter_read (self->sorter, self->schema, max_rows, cancellable, error);

  self->has_read_input = TRUE;
  if (!read_input (self, cancellable, error) || self->schema == NULL ||
      !settle_order (self, cancellable, error))
    return NULL;
  return gst_row_batch_new (self->schema, NULL, 0);
}

static void
sort_close (GstRowStream *stream)
{
  Sort *self = (Sort *) stream;

  gst_row_stream_close (self->input);
  g_clear_pointer (&self->sorter, gst_row_sorter_free);
}

static void
sort_clear (GstRowStream *stream)
{
  Sort *self = (Sort *) stream;

  gst_row_stream_free (self->input);
  g_clear_pointer (&self->survey, gst_row_order_survey_free);
  gst_row_keyer_free (self->keyer);
  g_clear_pointer (&self->sorter, gst_row_sorter_free);
  g_clear_pointer (&self->schema, gst_row_schema_unref);
}

GstRowStream *
gst_row_sort_new (GstRowStream *input, GstRowKeyer *keyer, GstRowBudget budget)
{
  static const GstRowStreamClass klass = { sort_next, sort_close, sort_clear };
  Sort *self = gst_row_stream_new (&klass, sizeof *self);

  self->input = gst_row_materialize_new (input, "the input");
  self->keyer = keyer;
  self->budget = budget;
  self->sorter = gst_row_sorter_new (budget);
  return &self->parent;
}

GstRowStream *
gst_row_sort_by_value_new (GstRowStream *input, GstRowKeyer *keyer, GstRowBudget budget)
{
  Sort *self = (Sort *) gst_row_sort_new (input, keyer, budget);

  self->survey = gst_row_order_survey_new (keyer);
  return &self->parent;
}
