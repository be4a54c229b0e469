/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The stage that makes keys, with a copy of the keyer. They count only if the copy had
 * nothing to report or learn, and the keyer has learned nothing since. */
#include "row/keyer-private.h"

typedef struct {
  GstRowStage parent;
  GstRowKeyer *model;
} KeyStage;

typedef struct {
  GstRowKeys parent;
  gboolean measures_have_skipped[2];
  GPtrArray *blocks;
} StagedKeys;

static void
free_keys (GstRowOwner *owner)
{
  g_ptr_array_unref (((StagedKeys *) owner)->blocks);
  g_free (owner);
}

static gboolean
has_learned_same (const GstRowKeyer *one, const GstRowKeyer *other)
{
  return memcmp (one->learned, other->learned,
             gst_row_learned_size (one->n_conventions)) == 0;
}

/* Returns NULL to decline. */
static const GstRowKey *
make_keys (const GstRowKeyer *model, const GstRowBatch *batch, StagedKeys *result,
    gboolean *has_skipped)
{
  g_autofree GstRowLearned *learned =
      g_memdup2 (model->learned, gst_row_learned_size (model->n_conventions));
  GstRowKeyer keyer = *model;

  keyer.learned = learned;
  keyer.key_array = gst_row_block_new (batch->n_rows * sizeof (GstRowKey));
  keyer.key_bytes = gst_row_block_new (0);
  keyer.scratch = gst_row_block_new (0);
  keyer.computed = gst_row_keyer_copy_formulas (model);
  gst_row_keyer_make_keys (&keyer, batch);
  gst_row_keyer_drop_formulas (&keyer);
  gst_row_owner_unref (keyer.scratch);

  g_ptr_array_add (result->blocks, keyer.key_array);
  g_ptr_array_add (result->blocks, keyer.key_bytes);
  result->parent.owner.weight += keyer.key_array->capacity + keyer.key_bytes->capacity;
  *has_skipped = keyer.has_skipped;
  if (keyer.error == NULL && has_learned_same (&keyer, model))
    return keyer.keys;
  g_clear_error (&keyer.error);
  return NULL;
}

static void
set_measure_types (GstRowKeys *keys, const GstRowKeyer *keyer)
{
  for (guint i = 0; i < G_N_ELEMENTS (keys->measures); i++)
    keys->measures_are_text[i] = keyer->measure_keyers[i] != NULL &&
        keyer->measure_keyers[i]->types[0] == GST_ROW_KEY_TYPE_TEXT;
}

static gpointer
run (const GstRowStage *stage, const GstRowBatch *batch, gconstpointer unused)
{
  const GstRowKeyer *model = ((const KeyStage *) stage)->model;
  StagedKeys *result;
  GstRowKeys *keys;
  gboolean is_made;

  if (batch->schema != model->schema && batch->schema != model->schema->original)
    return NULL;
  result = g_new0 (StagedKeys, 1);
  result->blocks = g_ptr_array_new_with_free_func (gst_row_owner_unref);
  keys = &result->parent;
  gst_row_owner_init (&keys->owner, 0, free_keys);
  keys->n_rows = batch->n_rows;
  set_measure_types (keys, model);

  is_made = (keys->keys = make_keys (model, batch, result, &keys->has_skipped)) != NULL;
  for (guint i = 0; i < G_N_ELEMENTS (keys->measures) && is_made; i++)
    if (model->measure_keyers[i] != NULL)
      is_made = (keys->measures[i] = make_keys (model->measure_keyers[i], batch, result,
                     &result->measures_have_skipped[i])) != NULL;
  if (!is_made)
    g_clear_pointer (&result, gst_row_owner_unref);
  return result;
}

static void
clear_stage (gpointer stage)
{
  gst_row_keyer_free (((KeyStage *) stage)->model);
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
has_current_stage (const GstRowKeyer *self)
{
  return self->stage != NULL && is_current (((KeyStage *) self->stage)->model, self);
}

static void
set_keys (GstRowKeyer *self, const GstRowKey *keys, guint n_rows, gboolean has_skipped)
{
  self->keys = (GstRowKey *) keys;
  self->n_good_rows = n_rows;
  self->has_skipped = has_skipped;
}

gboolean
gst_row_keyer_take_staged (GstRowKeyer *self, const GstRowBatch *batch)
{
  const GstRowKeys *keys;

  g_clear_pointer (&self->staged, gst_row_owner_unref);
  if (has_current_stage (self))
    self->staged = gst_row_batch_take_result (batch, self->stage);
  if ((keys = self->staged) == NULL)
    return FALSE;
  set_keys (self, keys->keys, keys->n_rows, keys->has_skipped);
  for (guint i = 0; i < G_N_ELEMENTS (self->measure_keyers); i++)
    if (self->measure_keyers[i] != NULL)
      set_keys (self->measure_keyers[i], keys->measures[i], keys->n_rows,
          ((const StagedKeys *) keys)->measures_have_skipped[i]);
  return TRUE;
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
  for (guint i = 0; i < self->n_keys; i++)
    gst_row_keyer_set_field (model, i, gst_row_keyer_get_field (self, i));
  for (guint i = 0; i < G_N_ELEMENTS (self->measure_keyers); i++)
    if (self->measure_keyers[i] != NULL)
      bind_model (model->measure_keyers[i], self->measure_keyers[i]);
}

GstRowStage *
gst_row_keyer_get_stage (GstRowKeyer *self)
{
  if (!has_current_stage (self)) {
    KeyStage *stage =
        gst_row_stage_new ((GstRowStage){ .run = run }, sizeof *stage, clear_stage);

    stage->model = gst_row_keyer_copy (self);
    gst_row_keyer_learn_from (stage->model, self);
    bind_model (stage->model, self);
    g_clear_pointer (&self->stage, gst_row_owner_unref);
    self->stage = &stage->parent;
  }
  return self->stage;
}

void
gst_row_keyer_add_stage (GstRowKeyer *self, const GstRowBatch *batch)
{
  if (gst_row_batch_has_stage_list (batch))
    gst_row_batch_add_stage (batch, NULL, gst_row_keyer_get_stage (self));
}

GstRowKeys
gst_row_keyer_get_keys (const GstRowKeyer *self)
{
  GstRowKeys keys = { .keys = self->keys, self->n_good_rows, self->has_skipped };

  for (guint i = 0; i < G_N_ELEMENTS (keys.measures); i++)
    if (self->measure_keyers[i] != NULL)
      keys.measures[i] = self->measure_keyers[i]->keys;
  set_measure_types (&keys, self);
  return keys;
}

gpointer
gst_row_keyer_take_result (
    const GstRowKeyer *self, const GstRowBatch *batch, GstRowStage *stage)
{
  gpointer result =
      self->staged != NULL ? gst_row_batch_take_result (batch, stage) : NULL;

  if (result == NULL && self->stage != NULL)
    gst_row_batch_add_stage (batch, self->stage, stage);
  return result;
}

gpointer
gst_row_keyer_run_stage (
    const GstRowKeyer *self, const GstRowBatch *batch, GstRowStage *stage)
{
  const GstRowKeys keys = gst_row_keyer_get_keys (self);
  gpointer result = gst_row_keyer_take_result (self, batch, stage);

  return result != NULL ? result : stage->run (stage, batch, &keys);
}
