/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keys that the maker of a batch has made, with a copy of the keyer. They count only if
 * the copy had nothing to report or learn, and the keyer has learned nothing since. All
 * else is left to the keyer itself, so that it happens in the order of the rows. */
#include "row/keyer-private.h"

typedef struct {
  GstRowPreparer parent;
  GstRowKeyer *model;
} Preparer;

typedef struct {
  GstRowOwner owner;
  GstRowBlock *array;
  GstRowBlock *bytes;
  gboolean has_skipped;
  gpointer followed;
} Keys;

static void
free_keys (GstRowOwner *owner)
{
  Keys *self = (Keys *) owner;

  gst_row_owner_unref (self->array);
  gst_row_owner_unref (self->bytes);
  g_clear_pointer (&self->followed, gst_row_owner_unref);
  g_free (self);
}

static gboolean
has_learned_same (const GstRowKeyer *one, const GstRowKeyer *other)
{
  return memcmp (one->learned, other->learned,
             gst_row_learned_size (one->n_conventions)) == 0;
}

static gpointer
prepare (const GstRowPreparer *preparer, const GstRowBatch *batch)
{
  const GstRowKeyer *model = ((const Preparer *) preparer)->model;
  g_autofree GstRowLearned *learned = NULL;
  GstRowKeyer keyer = *model;
  Keys *keys;

  if (batch->schema != model->schema)
    return NULL;
  keyer.learned = learned =
      g_memdup2 (model->learned, gst_row_learned_size (model->n_conventions));
  keyer.key_array = gst_row_block_new (batch->n_rows * sizeof (GstRowKey));
  keyer.key_bytes = gst_row_block_new (0);
  keyer.scratch = gst_row_block_new (0);
  keyer.computed = gst_row_keyer_copy_formulas (model);
  gst_row_keyer_make_keys (&keyer, batch);
  gst_row_keyer_drop_formulas (&keyer);
  gst_row_owner_unref (keyer.scratch);

  keys = g_new (Keys, 1);
  *keys = (Keys){ .array = keyer.key_array, keyer.key_bytes, keyer.has_skipped };
  gst_row_owner_init (
      &keys->owner, keys->array->capacity + keys->bytes->capacity, free_keys);
  if (keyer.error != NULL || !has_learned_same (&keyer, model))
    g_clear_pointer (&keys, gst_row_owner_unref);
  else if (keyer.follow_up != NULL)
    keys->followed = gst_row_keyer_follow_up (&keyer, batch);
  g_clear_error (&keyer.error);
  return keys;
}

static void
free_preparer (GstRowOwner *owner)
{
  gst_row_keyer_free (((Preparer *) owner)->model);
  g_free (owner);
}

static gboolean
has_current_preparer (const GstRowKeyer *self)
{
  const GstRowKeyer *model =
      self->preparer != NULL ? ((Preparer *) self->preparer)->model : NULL;

  return model != NULL && model->schema == self->schema &&
      gst_row_keyer_equal (model, self) &&
      model->types_are_implied == self->types_are_implied &&
      model->compares_numbers_as_text == self->compares_numbers_as_text &&
      has_learned_same (model, self);
}

gboolean
gst_row_keyer_take_prepared (GstRowKeyer *self, const GstRowBatch *batch)
{
  const Keys *keys = has_current_preparer (self)
      ? gst_row_batch_get_prepared (batch, self->preparer)
      : NULL;

  self->followed = NULL;
  if (keys == NULL)
    return FALSE;
  self->keys = (GstRowKey *) keys->array->data;
  self->n_good_rows = batch->n_rows;
  self->has_skipped = keys->has_skipped;
  self->followed = keys->followed;
  return TRUE;
}

static void
drop_warning (gpointer unused, const GError *warning)
{
}

void
gst_row_keyer_post_preparer (GstRowKeyer *self, const GstRowBatch *batch)
{
  Preparer *preparer;
  GstRowKeyer *model;

  if (!gst_row_batch_has_mailbox (batch) || has_current_preparer (self))
    return;

  model = gst_row_keyer_copy (self);
  gst_row_keyer_learn_from (model, self);
  model->compares_numbers_as_text = self->compares_numbers_as_text;
  model->warnings.warn = self->warnings.warn != NULL ? drop_warning : NULL;
  model->schema = gst_row_schema_ref (self->schema);
  memcpy (model->columns, self->columns, self->n_keys * sizeof *self->columns);
  model->follow_up = self->follow_up != NULL ? gst_row_owner_ref (self->follow_up) : NULL;

  preparer = g_new (Preparer, 1);
  *preparer = (Preparer){ { .prepare = prepare }, model };
  gst_row_owner_init (&preparer->parent.owner, 0, free_preparer);
  g_clear_pointer (&self->preparer, gst_row_owner_unref);
  self->preparer = &preparer->parent;
  gst_row_batch_post_preparer (batch, self->preparer);
}

void
gst_row_keyer_set_follow_up (GstRowKeyer *self, GstRowFollowUp *follow_up)
{
  g_clear_pointer (&self->preparer, gst_row_owner_unref);
  g_clear_pointer (&self->follow_up, gst_row_owner_unref);
  self->follow_up = follow_up;
  self->followed = NULL;
}

gpointer
gst_row_keyer_follow_up (const GstRowKeyer *self, const GstRowBatch *batch)
{
  if (self->followed != NULL)
    return gst_row_owner_ref (self->followed);
  return self->follow_up->run (
      self->follow_up, batch->records, self->keys, self->n_good_rows);
}
