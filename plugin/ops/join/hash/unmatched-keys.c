/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A stored row has the key's cells, and then the row's number in hexadecimal, lowest
 * digit first. */
#include "ops/join/hash/unmatched-keys.h"

#include "row/batch-builder.h"
#include "spill/sorter.h"

#define ROWS_AT_ONCE 1024

struct _GstRowUnmatchedKeys {
  const GstRowKeyer *keyer;
  GstRowSchema *schema;
  GstRowBuilder *builder;
  guint n_built; /* the rows in the builder */
  GstRowSorter *sorter;
};

GstRowUnmatchedKeys *
gst_row_unmatched_keys_new (const GstRowKeyer *keyer, GstRowBudget budget)
{
  GstRowUnmatchedKeys *self = g_new0 (GstRowUnmatchedKeys, 1);

  self->keyer = keyer;
  self->schema = gst_row_schema_new (FALSE);
  for (guint i = 0; i < keyer->n_keys; i++)
    gst_row_schema_add (self->schema, (GstRowColumn){ keyer->names[i] }, NULL);
  gst_row_schema_add (self->schema, (GstRowColumn){ "number" }, NULL);
  self->builder = gst_row_builder_new ();
  self->sorter = gst_row_sorter_new (budget);
  return self;
}

void
gst_row_unmatched_keys_free (GstRowUnmatchedKeys *self)
{
  gst_row_schema_unref (self->schema);
  gst_row_builder_free (self->builder);
  gst_row_sorter_free (self->sorter);
  g_free (self);
}

static void
build_row (GstRowUnmatchedKeys *self, const GstRowRecord *record, guint64 number)
{
  char digits[2 * sizeof number];
  guint size = 0;

  for (guint i = 0; i < self->keyer->n_keys; i++)
    gst_row_builder_set (
        self->builder, i, gst_row_keyer_get_cell (self->keyer, record, i));
  for (; number > 0; number /= 16)
    digits[size++] = "0123456789abcdef"[number % 16];
  gst_row_builder_set (self->builder, self->keyer->n_keys,
      (GstRowCell){ digits, size, GST_ROW_SPELLING_TEXT });
  gst_row_builder_end_row (self->builder);
}

static guint64
read_number (const GstRowUnmatchedKeys *self, const GstRowRecord *record)
{
  GstRowCell digits = gst_row_record_cell (record, self->keyer->n_keys);
  guint64 number = 0;

  for (guint i = digits.size; i-- > 0;)
    number = number * 16 + g_ascii_xdigit_value (digits.bytes[i]);
  return number;
}

/* A keyer for the stored rows. */
static GstRowKeyer *
copy_keyer (const GstRowUnmatchedKeys *self)
{
  GstRowKeyer *keyer = gst_row_keyer_copy (self->keyer);

  gst_row_keyer_learn_from (keyer, self->keyer);
  gst_row_keyer_drop_formulas (keyer);
  return keyer;
}

static gboolean
sort_built_rows (GstRowUnmatchedKeys *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GstRowKeyer) keyer = copy_keyer (self);
  g_autoptr (GstRowBatch) built = gst_row_builder_finish (self->builder, self->schema);

  self->n_built = 0;
  return gst_row_keyer_read (keyer, built, error) &&
      gst_row_keyer_check_rows (keyer, error) &&
      gst_row_sorter_add (
          self->sorter, built->records, keyer->keys, built->n_rows, cancellable, error);
}

gboolean
gst_row_unmatched_keys_add (GstRowUnmatchedKeys *self, const GstRowRecord *record,
    guint64 number, GCancellable *cancellable, GError **error)
{
  build_row (self, record, number);
  return ++self->n_built < ROWS_AT_ONCE || sort_built_rows (self, cancellable, error);
}

gboolean
gst_row_unmatched_keys_check (GstRowUnmatchedKeys *self, GstRowJoiner *joiner,
    GstRowSide side, const GstRowLineMap *lines, GError **error)
{
  const char *input = joiner->sides[side].name;
  g_autoptr (GstRowKeyer) keyer = copy_keyer (self);
  g_autoptr (GstRowBlock) held = gst_row_block_new (0);
  g_autoptr (GstRowBatch) batch = NULL, earlier = NULL;
  const GstRowRecord *previous = NULL;
  GstRowKey key = { 0 }; /* of @previous */

  if (self->n_built > 0 && !sort_built_rows (self, joiner->cancellable, error))
    return FALSE;
  while ((batch = gst_row_sorter_read (self->sorter, self->schema, G_MAXUINT,
              joiner->cancellable, error)) != NULL) {
    if (g_cancellable_set_error_if_cancelled (joiner->cancellable, error) ||
        !gst_row_keyer_read (keyer, batch, error) ||
        !gst_row_keyer_check_rows (keyer, error))
      return FALSE;
    for (guint row = 0; row < batch->n_rows; row++) {
      if (previous != NULL && gst_row_key_equal (&key, &keyer->keys[row]))
        return gst_row_joiner_fail_on_key (joiner, side, keyer, previous,
            (GstRowPlace[]){
                gst_row_line_map_locate (lines, input, read_number (self, previous)),
                gst_row_line_map_locate (
                    lines, input, read_number (self, &batch->records[row])) },
            error);
      previous = &batch->records[row];
      key = keyer->keys[row];
    }
    if (key.size > 0)
      key.bytes = memcpy (gst_row_block_reserve (&held, key.size), key.bytes, key.size);
    g_clear_pointer (&earlier, gst_row_batch_unref);
    earlier = g_steal_pointer (&batch);
  }
  return *error == NULL;
}
