/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The key of a whole row has a part for each column so far. A null part is a zero byte,
 * so the keys from before a new column lack only zeros at their end. */
#include "ops/group/group-keys.h"

#include "ops/join/order-error.h"
#include "spill/packed-row.h"

gboolean
gst_row_group_keys_init (GstRowGroupKeys *self, const char *const *names,
    const GstRowGroupOptions *options, GstRowWarnings warnings, GError **error)
{
  GstRowKeyOptions key = options->key;

  *self = (GstRowGroupKeys){ .is_whole_row = names == NULL,
    .key_type = g_strdup (key.key_type),
    .is_sorted = options->is_sorted };
  if (self->is_whole_row)
    key.key_type = NULL;
  if (self->is_whole_row || gst_row_group_options_give_totals (options))
    key.null_keys = GST_ROW_BLANK_KEYS_MATCH;
  self->keyer =
      gst_row_keyer_new (names != NULL ? names : (const char *[]){ NULL }, &key, error);
  if (self->keyer == NULL)
    return FALSE;
  self->keyer->warnings = warnings;
  return TRUE;
}

void
gst_row_group_keys_clear (GstRowGroupKeys *self)
{
  gst_row_key_order_clear (&self->order);
  g_clear_pointer (&self->keyer, gst_row_keyer_free);
  g_clear_pointer (&self->schema, gst_row_schema_unref);
  g_clear_pointer (&self->key_type, g_free);
  g_clear_pointer (&self->kept, gst_row_owner_unref);
}

static void
keep_group (GstRowGroupKeys *self, const GstRowKey *key)
{
  GstRowBlock *kept = gst_row_block_new (0);
  const GstRowPacked *packed = gst_row_pack (&kept, &self->record, key);

  self->record = gst_row_packed_record (packed);
  self->key = gst_row_packed_key (packed);
  g_clear_pointer (&self->kept, gst_row_owner_unref);
  self->kept = kept;
  self->is_kept = TRUE;
}

void
gst_row_group_keys_leave_batch (GstRowGroupKeys *self)
{
  if (self->has_group && !self->is_kept)
    keep_group (self, &self->key);
}

static void
add_null_parts (GstRowGroupKeys *self, guint count)
{
  const gsize size = (gsize) self->key.size + count;
  g_autoptr (GstRowBlock) bytes = gst_row_block_new (size);
  GstRowKey key;

  memset (mempcpy (bytes->data, self->key.bytes, self->key.size), 0, count);
  key = gst_row_key_make (bytes->data, (gint32) size);
  keep_group (self, &key);
}

static gboolean
key_all_columns (GstRowGroupKeys *self, GError **error)
{
  const guint n_columns = self->schema->n_columns;
  g_autofree const char **names = g_new0 (const char *, n_columns + 1);
  GstRowKeyOptions options = self->keyer->options;
  GstRowKeyer *keyer;

  for (guint i = 0; i < n_columns; i++)
    names[i] = self->schema->columns[i].name;
  options.key_type = self->key_type;
  if ((keyer = gst_row_keyer_new (names, &options, error)) == NULL)
    return FALSE;
  keyer->warnings = self->keyer->warnings;
  keyer->has_only_columns = TRUE;
  memcpy (
      keyer->learned, self->keyer->learned, gst_row_learned_size (self->keyer->n_keys));
  /* With this, even one column is written as a part. */
  keyer->descends = g_new0 (gboolean, n_columns);
  if (self->has_group)
    add_null_parts (self, n_columns - self->keyer->n_keys);
  gst_row_keyer_free (self->keyer);
  self->keyer = keyer;
  return TRUE;
}

/* The first @n_known parts keep what their rows have shown. */
static void
open_order (GstRowGroupKeys *self, guint n_known)
{
  GstRowKeyOrder before = self->order;

  self->keyer->compares_numbers_as_text = TRUE;
  gst_row_key_order_open (&self->order, self->keyer);
  for (guint i = 0; before.parts != NULL && i < n_known; i++)
    self->order.parts[i] = before.parts[i];
  gst_row_key_order_clear (&before);
}

static gboolean
bind (GstRowGroupKeys *self, GError **error)
{
  guint n_known = self->keyer->n_keys;

  self->may_grow |= self->is_whole_row && self->schema->is_open;
  if (self->is_whole_row && self->schema->n_columns > n_known &&
      !key_all_columns (self, error))
    return FALSE;
  if (self->key_type != NULL)
    return TRUE;
  for (guint i = 0; i < self->keyer->n_keys; i++) {
    const GstRowColumn *column =
        gst_row_schema_describe (self->schema, self->keyer->names[i]);
    const GstRowKeyType before = self->keyer->types[i];

    gst_row_key_type_imply (column, column, &self->keyer->types[i], NULL);
    self->keyer->types_are_implied |= self->keyer->types[i] != GST_ROW_KEY_TYPE_TEXT;
    if (self->keyer->types[i] != before)
      n_known = MIN (n_known, i);
  }
  if (self->is_sorted)
    open_order (self, n_known);
  return TRUE;
}

gboolean
gst_row_group_keys_read (GstRowGroupKeys *self, const GstRowBatch *batch, GError **error)
{
  if ((gst_row_schema_replace (&self->schema, batch->schema) && !bind (self, error)) ||
      !gst_row_keyer_read (self->keyer, batch, error))
    return FALSE;
  if (!self->may_grow || self->is_sorted)
    return TRUE;
  for (guint row = 0; row < self->keyer->n_good_rows; row++) {
    GstRowKey *key = &self->keyer->keys[row];

    while (key->size > 0 && key->bytes[key->size - 1] == '\0')
      key->size--;
  }
  return TRUE;
}

gboolean
gst_row_group_keys_fail_on_disorder (
    const GstRowGroupKeys *self, const GstRowBatch *batch, guint row, GError **error)
{
  gst_row_fail_on_disorder (self->keyer, &self->record, batch, row, error);
  return gst_row_error_advise (error, "Leave out {sorted}, or sort the input first.");
}
