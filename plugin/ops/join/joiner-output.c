/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/joiner-output.h"

#include "ops/join/similar/reviewer.h"
#include "ops/select/compute.h"
#include "row/batch-builder.h"

/* Limits the memory that one output batch keeps alive. Otherwise a batch could pin all
 * blocks that were read back from disk. */
#define MAX_PINNED_WEIGHT ((gsize) 4 << 20)

#define MAX_UNMATCHED_ROWS 1024

static GstRowBatch *
make_indicators (gboolean has_scores)
{
  static const char *const words[] = { "left_only", "right_only", "both" };
  g_autoptr (GstRowBuilder) builder = gst_row_builder_new ();
  g_autoptr (GstRowSchema) schema = gst_row_schema_new (FALSE);

  for (guint i = 0; i <= GST_ROW_INDICATE_BOTH + (has_scores ? GST_ROW_FULL_SCORE : 0U);
       i++) {
    const char *word = words[MIN (i, GST_ROW_INDICATE_BOTH)];
    char score[GST_ROW_PADDING] = "";

    gst_row_builder_set (
        builder, 0, (GstRowCell){ word, strlen (word), GST_ROW_SPELLING_TEXT });
    if (has_scores)
      gst_row_builder_set (builder, GST_ROW_SCORE_CELL,
          i < GST_ROW_INDICATE_BOTH
              ? GST_ROW_CELL_NULL
              : gst_row_score_spell (i - GST_ROW_INDICATE_BOTH, score));
    gst_row_builder_end_row (builder);
  }
  return gst_row_builder_finish (builder, schema);
}

void
gst_row_joiner_init_output (GstRowJoiner *self, gboolean has_indicator)
{
  const gboolean has_third_part = has_indicator || self->rules.is_similar;

  self->output = (GstRowJoinOutput){ .n_parts = has_third_part ? 3 : 2,
    .indicators = has_third_part ? make_indicators (self->rules.is_similar) : NULL,
    .stages = gst_row_stage_list_new (),
    .pins = g_ptr_array_new_with_free_func (gst_row_owner_unref) };
}

void
gst_row_joiner_clear_output (GstRowJoiner *self)
{
  g_clear_pointer (&self->output.layout, gst_row_owner_unref);
  g_clear_pointer (&self->output.indicators, gst_row_batch_unref);
  g_clear_pointer (&self->output.records, gst_row_owner_unref);
  g_clear_pointer (&self->output.given, gst_row_batch_unref);
  gst_row_owner_unref (self->output.stages);
  g_ptr_array_unref (self->output.pins);
}

static void
free_layout (GstRowOwner *owner)
{
  GstRowJoinLayout *self = (GstRowJoinLayout *) owner;

  gst_row_view_unref (self->view);
  g_clear_pointer (&self->indicators, gst_row_batch_unref);
  gst_row_owner_unref (self->stages);
  g_free (self);
}

void
gst_row_joiner_set_view (GstRowJoiner *self, GstRowView *view)
{
  GstRowJoinOutput *output = &self->output;
  GstRowJoinLayout *layout = g_new (GstRowJoinLayout, 1);

  *layout = (GstRowJoinLayout){ .view = gst_row_compute_input_view (
                                    gst_row_view_ref (view), output->n_parts),
    output->indicators != NULL ? gst_row_batch_ref (output->indicators) : NULL,
    gst_row_owner_ref (output->stages),
    self->rules.gives_pairs };
  gst_row_owner_init (&layout->owner, 0, free_layout);
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    layout->gives_matched[side] = self->sides[side].gives_matched;
    layout->gives_unmatched[side] = self->sides[side].gives_unmatched;
  }
  g_clear_pointer (&output->layout, gst_row_owner_unref);
  output->layout = layout;
}

static void
drop_pins (GstRowJoiner *self)
{
  g_ptr_array_set_size (self->output.pins, 0);
  self->output.pinned_weight = 0;
  self->sides[GST_ROW_LEFT].pin = self->sides[GST_ROW_RIGHT].pin = NULL;
}

void
gst_row_joiner_start_output (GstRowJoiner *self, guint room)
{
  g_clear_pointer (&self->output.records, gst_row_owner_unref);
  self->output.records =
      gst_row_block_new (sizeof (GstRowRecord) * self->output.n_parts * room);
  self->output.next_record = (GstRowRecord *) self->output.records->data;
  self->output.room = room;
  drop_pins (self);
}

guint
gst_row_joiner_count_output (const GstRowJoiner *self)
{
  if (self->output.given != NULL)
    return self->output.given->n_rows;
  return (self->output.next_record - (GstRowRecord *) self->output.records->data) /
      self->output.n_parts;
}

void
gst_row_joiner_add_pin (GstRowJoiner *self, GstRowSide side, gpointer owner)
{
  self->sides[side].pin = owner;
  g_ptr_array_add (self->output.pins, gst_row_owner_ref (owner));
  self->output.pinned_weight += ((GstRowOwner *) owner)->weight;
  if (self->output.pinned_weight > MAX_PINNED_WEIGHT && self->output.pins->len > 4)
    self->output.room = MIN (self->output.room, 1);
}

void
gst_row_joiner_give_batch (GstRowJoiner *self, GstRowBatch *batch)
{
  self->output.given = batch;
  self->output.room = 0;
}

static GstRowBatch *
make_batch (GstRowJoiner *self)
{
  GstRowView *view = self->output.layout->view;
  GstRowBatch *batch = gst_row_batch_new (view->schema, view, 0);

  batch->records = (GstRowRecord *) self->output.records->data;
  batch->n_rows = gst_row_joiner_count_output (self);
  batch->never_waits =
      self->sides[GST_ROW_LEFT].never_waits && self->sides[GST_ROW_RIGHT].never_waits;
  gst_row_batch_pin (batch, self->output.records);
  if (self->output.indicators != NULL)
    gst_row_batch_pin (batch, self->output.indicators);
  for (guint i = 0; i < self->output.pins->len; i++)
    gst_row_batch_pin (batch, self->output.pins->pdata[i]);
  drop_pins (self);
  return batch;
}

GstRowBatch *
gst_row_joiner_take_output (GstRowJoiner *self)
{
  GstRowBatch *batch = self->output.given != NULL ? g_steal_pointer (&self->output.given)
                                                  : make_batch (self);

  if (!gst_row_batch_has_stage_list (batch))
    gst_row_stage_list_attach (self->output.stages, batch);
  return batch;
}

static gboolean
pass_side (GstRowJoiner *self, GstRowSide side, GError **error)
{
  GstRowJoinSide *own = &self->sides[side];

  /* Send one empty batch, so that the output gets its columns even without rows. */
  if (own->unmatched == NULL && !own->has_passed_unmatched && own->schema != NULL &&
      self->listener.take_unmatched[side] != NULL)
    own->unmatched = gst_row_batch_new (own->schema, NULL, 0);
  if (own->unmatched == NULL)
    return TRUE;

  own->has_passed_unmatched = TRUE;
  own->unmatched_pin = NULL;
  return self->listener.take_unmatched[side](
      self->listener.data, g_steal_pointer (&own->unmatched), error);
}

gboolean
gst_row_joiner_pass_unmatched (GstRowJoiner *self, GError **error)
{
  return pass_side (self, GST_ROW_LEFT, error) && pass_side (self, GST_ROW_RIGHT, error);
}

gboolean
gst_row_joiner_list_unmatched (GstRowJoiner *self, GstRowSide side,
    const GstRowRecord *record, GstRowSchema *schema, gpointer owner, GError **error)
{
  GstRowJoinSide *own = &self->sides[side];

  if (self->listener.take_unmatched[side] == NULL)
    return TRUE;
  if (own->unmatched != NULL && own->unmatched->schema != schema &&
      !pass_side (self, side, error))
    return FALSE;
  if (own->unmatched == NULL)
    own->unmatched = gst_row_batch_new (schema, NULL, MAX_UNMATCHED_ROWS);
  if (own->unmatched_pin != owner)
    gst_row_batch_pin (own->unmatched, own->unmatched_pin = owner);
  own->unmatched->records[own->unmatched->n_rows++] = *record;

  return (own->unmatched->n_rows < MAX_UNMATCHED_ROWS &&
             own->unmatched->owner.weight < MAX_PINNED_WEIGHT) ||
      pass_side (self, side, error);
}

gboolean
gst_row_joiner_emit_alone (GstRowJoiner *self, GstRowSide side,
    const GstRowRecord *record, gboolean is_matched, gpointer owner, GError **error)
{
  const GstRowJoinSide *own = &self->sides[side];

  if (is_matched ? own->gives_matched : own->gives_unmatched) {
    gst_row_joiner_pin (self, side, owner);
    gst_row_joiner_give (self, side == GST_ROW_LEFT ? record : &gst_row_padding,
        side == GST_ROW_RIGHT ? record : &gst_row_padding,
        is_matched ? GST_ROW_INDICATE_BOTH : side);
  }
  return is_matched ||
      gst_row_joiner_list_unmatched (self, side, record, own->schema, owner, error);
}
