/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The joiner's output: the batch that it is filling, and the unmatched rows beside it. */
#include "ops/join/joiner.h"
#include "row/batch-builder.h"

/* Limits the memory that one output batch keeps alive. Otherwise a batch could pin all
 * blocks that were read back from disk. */
#define MAX_PINNED_WEIGHT ((gsize) 4 << 20)

#define MAX_UNMATCHED_ROWS 1024

/* A cell that is kept alone takes more room, and more time to write, than one in its
 * line. */
#define FEW_COLUMNS_RATIO 4

GstRowBatch *
gst_row_joiner_make_indicators (void)
{
  static const char *const words[] = { "left_only", "right_only", "both" };
  g_autoptr (GstRowBuilder) builder = gst_row_builder_new ();
  g_autoptr (GstRowSchema) schema = gst_row_schema_new (FALSE);

  for (guint i = 0; i < G_N_ELEMENTS (words); i++) {
    gst_row_builder_set (
        builder, 0, (GstRowCell){ words[i], strlen (words[i]), GST_ROW_SPELLING_TEXT });
    gst_row_builder_end_row (builder);
  }
  return gst_row_builder_finish (builder, schema);
}

static void
mark_column (guint8 *is_used, guint n_columns, guint column)
{
  if (column < n_columns)
    is_used[column] = TRUE;
}

GArray *
gst_row_joiner_list_few_used_columns (const GstRowJoiner *self, GstRowSide side)
{
  const GstRowJoinSide *own = &self->sides[side];
  const guint n_columns = own->schema->n_columns;
  g_autofree guint8 *is_used = g_malloc0 (n_columns);
  g_autoptr (GArray) used = g_array_new (FALSE, FALSE, sizeof (guint));

  if (self->view == NULL || self->view->schema->is_open || own->schema->is_open ||
      own->keyer->computed != NULL || self->view->n_parts > self->n_parts ||
      self->condition != NULL || self->is_asof ||
      self->listener.take_unmatched[side] != NULL)
    return NULL;

  for (guint i = 0; i < own->keyer->n_keys; i++)
    mark_column (is_used, n_columns, own->keyer->columns[i]);
  for (guint i = 0; i < self->view->schema->n_columns; i++) {
    const GstRowPick *pick = &self->view->picks[i];

    if (pick->first.part == side)
      mark_column (is_used, n_columns, pick->first.cell);
    if (pick->fallback.part == side)
      mark_column (is_used, n_columns, pick->fallback.cell);
  }
  for (guint i = 0; i < n_columns; i++)
    if (is_used[i])
      g_array_append_val (used, i);
  return used->len > 0 &&
          used->len <= MIN (n_columns / FEW_COLUMNS_RATIO, GST_ROW_MAX_SPARSE_CELLS)
      ? g_steal_pointer (&used)
      : NULL;
}

static void
drop_pins (GstRowJoiner *self)
{
  g_ptr_array_set_size (self->pins, 0);
  self->pinned_weight = 0;
  self->sides[GST_ROW_LEFT].pin = self->sides[GST_ROW_RIGHT].pin = NULL;
}

void
gst_row_joiner_start_output (GstRowJoiner *self, guint room)
{
  g_clear_pointer (&self->records, gst_row_owner_unref);
  self->records = gst_row_block_new (sizeof (GstRowRecord) * self->n_parts * room);
  self->next_record = (GstRowRecord *) self->records->data;
  self->room = room;
  drop_pins (self);
}

guint
gst_row_joiner_count_output (const GstRowJoiner *self)
{
  return (self->next_record - (GstRowRecord *) self->records->data) / self->n_parts;
}

void
gst_row_joiner_add_pin (GstRowJoiner *self, GstRowSide side, gpointer owner)
{
  self->sides[side].pin = owner;
  g_ptr_array_add (self->pins, gst_row_owner_ref (owner));
  self->pinned_weight += ((GstRowOwner *) owner)->weight;
  if (self->pinned_weight > MAX_PINNED_WEIGHT && self->pins->len > 4)
    self->room = MIN (self->room, 1);
}

GstRowBatch *
gst_row_joiner_take_output (GstRowJoiner *self)
{
  GstRowBatch *batch = gst_row_batch_new (self->view->schema, self->view, 0);
  GError *error = NULL;

  batch->records = (GstRowRecord *) self->records->data;
  batch->n_rows = gst_row_joiner_count_output (self);
  batch->never_waits =
      self->sides[GST_ROW_LEFT].never_waits && self->sides[GST_ROW_RIGHT].never_waits;
  gst_row_batch_pin (batch, self->records);
  if (self->indicators != NULL)
    gst_row_batch_pin (batch, self->indicators);
  for (guint i = 0; i < self->pins->len; i++)
    gst_row_batch_pin (batch, self->pins->pdata[i]);
  drop_pins (self);
  if (!gst_row_join_columns_compute (self->columns, batch, &error))
    gst_row_stream_fail_later (&self->parent, error);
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

static gboolean
collect_unmatched (GstRowJoiner *self, GstRowSide side, const GstRowRecord *record,
    gpointer owner, GError **error)
{
  GstRowJoinSide *own = &self->sides[side];

  if (own->unmatched == NULL)
    own->unmatched = gst_row_batch_new (own->schema, NULL, MAX_UNMATCHED_ROWS);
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
  return is_matched || self->listener.take_unmatched[side] == NULL ||
      collect_unmatched (self, side, record, owner, error);
}
