/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keys that the maker of a batch has made, with a copy of the keyer. They count only if
 * the copy had nothing to report or learn, and the keyer has learned nothing since. All
 * else is left to the keyer itself, so that it happens in the order of the rows. */
#include "row/keyer-private.h"

typedef struct {
  GstRowPreparer parent;
  GstRowKeyer *model;
} Preparer;

typedef struct _Keys Keys;
struct _Keys {
  GstRowOwner owner;
  GstRowBlock *array;
  GstRowBlock *bytes;
  gboolean has_skipped;
  Keys *measure_keyers[2];
  gpointer followed;
};

static void
free_keys (GstRowOwner *owner)
{
  Keys *self = (Keys *) owner;

  gst_row_owner_unref (self->array);
  gst_row_owner_unref (self->bytes);
  for (guint i = 0; i < G_N_ELEMENTS (self->measure_keyers); i++)
    g_clear_pointer (&self->measure_keyers[i], gst_row_owner_unref);
  g_clear_pointer (&self->followed, gst_row_owner_unref);
  g_free (self);
}

static gboolean
has_learned_same (const GstRowKeyer *one, const GstRowKeyer *other)
{
  return memcmp (one->learned, other->learned,
             gst_row_learned_size (one->n_conventions)) == 0;
}

/* Leaves in @keyer a copy of @model whose keys are the result's. */
static Keys *
make_keys (const GstRowKeyer *model, const GstRowBatch *batch, GstRowKeyer *keyer)
{
  g_autofree GstRowLearned *learned =
      g_memdup2 (model->learned, gst_row_learned_size (model->n_conventions));
  Keys *keys = g_new (Keys, 1);

  *keyer = *model;
  keyer->learned = learned;
  keyer->key_array = gst_row_block_new (batch->n_rows * sizeof (GstRowKey));
  keyer->key_bytes = gst_row_block_new (0);
  keyer->scratch = gst_row_block_new (0);
  keyer->computed = gst_row_keyer_copy_formulas (model);
  gst_row_keyer_make_keys (keyer, batch);
  gst_row_keyer_drop_formulas (keyer);
  gst_row_owner_unref (keyer->scratch);

  *keys = (Keys){ .array = keyer->key_array, keyer->key_bytes, keyer->has_skipped };
  gst_row_owner_init (
      &keys->owner, keys->array->capacity + keys->bytes->capacity, free_keys);
  if (keyer->error != NULL || !has_learned_same (keyer, model))
    g_clear_pointer (&keys, gst_row_owner_unref);
  g_clear_error (&keyer->error);
  keyer->learned = NULL;
  return keys;
}

static gpointer
prepare (const GstRowPreparer *preparer, const GstRowBatch *batch)
{
  const GstRowKeyer *model = ((const Preparer *) preparer)->model;
  GstRowKeyer keyer, measure_keyers[2];
  Keys *keys = batch->schema == model->schema || batch->schema == model->schema->original
      ? make_keys (model, batch, &keyer)
      : NULL;

  for (guint i = 0; i < G_N_ELEMENTS (measure_keyers) && keys != NULL; i++) {
    if (model->measure_keyers[i] == NULL)
      continue;
    keyer.measure_keyers[i] = &measure_keyers[i];
    keys->measure_keyers[i] =
        make_keys (model->measure_keyers[i], batch, &measure_keyers[i]);
    if (keys->measure_keyers[i] == NULL)
      g_clear_pointer (&keys, gst_row_owner_unref);
  }
  if (keys != NULL && keyer.follow_up != NULL)
    keys->followed = gst_row_keyer_follow_up (&keyer, batch);
  return keys;
}

static void
free_preparer (GstRowOwner *owner)
{
  gst_row_keyer_free (((Preparer *) owner)->model);
  g_free (owner);
}

static gboolean
is_current (const GstRowKeyer *model, const GstRowKeyer *self)
{
  if (model == NULL || self == NULL)
    return model == self;
  return model->schema == self->schema && gst_row_keyer_equal (model, self) &&
      model->types_are_implied == self->types_are_implied &&
      model->compares_numbers_as_text == self->compares_numbers_as_text &&
      has_learned_same (model, self) && model->scale.has_value == self->scale.has_value &&
      is_current (model->measure_keyers[0], self->measure_keyers[0]) &&
      is_current (model->measure_keyers[1], self->measure_keyers[1]);
}

static gboolean
has_current_preparer (const GstRowKeyer *self)
{
  return self->preparer != NULL &&
      is_current (((Preparer *) self->preparer)->model, self);
}

static void
take_keys (GstRowKeyer *self, const Keys *keys, guint n_rows)
{
  self->keys = (GstRowKey *) keys->array->data;
  self->n_good_rows = n_rows;
  self->has_skipped = keys->has_skipped;
  self->followed = keys->followed;
  for (guint i = 0; i < G_N_ELEMENTS (self->measure_keyers); i++)
    if (self->measure_keyers[i] != NULL)
      take_keys (self->measure_keyers[i], keys->measure_keyers[i], n_rows);
}

gboolean
gst_row_keyer_take_prepared (GstRowKeyer *self, const GstRowBatch *batch)
{
  const Keys *keys = has_current_preparer (self)
      ? gst_row_batch_get_prepared (batch, self->preparer)
      : NULL;

  self->followed = NULL;
  if (keys != NULL)
    take_keys (self, keys, batch->n_rows);
  return keys != NULL;
}

static void
drop_warning (gpointer unused, const GError *warning)
{
}

static void
bind_model (GstRowKeyer *model, const GstRowKeyer *self)
{
  model->compares_numbers_as_text = self->compares_numbers_as_text;
  model->warnings.warn = self->warnings.warn != NULL ? drop_warning : NULL;
  model->schema = gst_row_schema_ref (self->schema);
  memcpy (model->columns, self->columns, self->n_keys * sizeof *self->columns);
  for (guint i = 0; i < G_N_ELEMENTS (self->measure_keyers); i++)
    if (self->measure_keyers[i] != NULL)
      bind_model (model->measure_keyers[i], self->measure_keyers[i]);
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
  bind_model (model, self);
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
  return self->follow_up->run (self->follow_up, batch->records, self);
}
