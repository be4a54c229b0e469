/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "row/batch.h"

G_DEFINE_BOXED_TYPE (GstRowBatch, gst_row_batch, gst_row_batch_ref, gst_row_batch_unref)

const GstRowRecord gst_row_padding = { gst_row_no_bytes };

static void
free_batch (GstRowOwner *owner)
{
  GstRowBatch *self = (GstRowBatch *) owner;

  gst_row_schema_unref (self->schema);
  g_clear_pointer (&self->view, gst_row_view_unref);
  g_clear_pointer (&self->origin.name, g_ref_string_release);
  g_clear_error (&self->fault);
  g_ptr_array_unref (self->pins);
  g_free (self);
}

GstRowBatch *
gst_row_batch_new (GstRowSchema *schema, GstRowView *view, guint capacity)
{
  GstRowBatch *self = g_new0 (GstRowBatch, 1);

  gst_row_owner_init (&self->owner, sizeof *self, free_batch);
  self->schema = gst_row_schema_ref (schema);
  self->view = view != NULL ? gst_row_view_ref (view) : NULL;
  self->pins = g_ptr_array_new_with_free_func (gst_row_owner_unref);

  if (capacity > 0) {
    g_autoptr (GstRowBlock) records = gst_row_block_new (
        sizeof (GstRowRecord) * capacity * gst_row_batch_count_parts (self));

    self->records = (GstRowRecord *) records->data;
    gst_row_batch_pin (self, records);
  }
  return self;
}

void
gst_row_batch_pin (GstRowBatch *self, gpointer owner)
{
  self->owner.weight += ((GstRowOwner *) owner)->weight;
  g_ptr_array_add (self->pins, gst_row_owner_ref (owner));
}

void
gst_row_batch_set_origin (GstRowBatch *self, const GstRowOrigin *origin)
{
  g_clear_pointer (&self->origin.name, g_ref_string_release);
  self->origin = *origin;
  if (origin->name != NULL)
    g_ref_string_acquire (origin->name);
}

void
gst_row_batch_inherit (GstRowBatch *self, GstRowBatch *source, guint start)
{
  self->never_waits = source->never_waits;
  self->n_expected_rows = source->n_expected_rows;
  self->merged_columns = self->view == source->view ? source->merged_columns : 0;
  self->summary = source->summary;
  gst_row_batch_pin (self, source);
  gst_row_batch_set_origin (self, &source->origin);
  if (source->origin.text == NULL && !source->origin.has_numbered_records)
    self->origin.first += start;
  if (start == 0) {
    self->skipped = source->skipped;
    self->short_rows = source->short_rows;
  }
}

static GstRowBatch *
share_rows (GstRowBatch *self, GstRowView *view, guint start, guint n_rows)
{
  GstRowBatch *shared = gst_row_batch_new (view ? view->schema : self->schema, view, 0);

  if (n_rows > 0)
    shared->records = self->records + (gsize) start * gst_row_batch_count_parts (self);
  shared->n_rows = n_rows;
  shared->staged = n_rows == self->n_rows ? self->staged : NULL;
  gst_row_batch_inherit (shared, self, start);
  if (n_rows == 0 && self->n_rows > 0) {
    shared->skipped = (GstRowSkipped){ 0 };
    shared->short_rows = (GstRowShortRows){ 0 };
  }
  return shared;
}

GstRowBatch *
gst_row_batch_slice (GstRowBatch *self, guint start, guint n_rows)
{
  return share_rows (self, self->view, start, n_rows);
}

GstRowBatch *
gst_row_batch_new_viewing (GstRowBatch *self, GstRowView *view)
{
  return share_rows (self, view, 0, self->n_rows);
}

GstRowBatch *
gst_row_batch_number (GstRowBatch *self, GstRowOrigin *next)
{
  GstRowBatch *numbered = self->origin.name != NULL
      ? gst_row_batch_ref (self)
      : gst_row_batch_slice (self, 0, self->n_rows);

  if (numbered != self)
    gst_row_batch_set_origin (numbered, next);
  next->first += self->n_rows;
  return numbered;
}

GstRowPlace
gst_row_batch_locate (const GstRowBatch *self, guint row)
{
  const GstRowOrigin *origin = &self->origin;
  GstRowPlace place = { origin->name, origin->first, origin->line_end != 0 };
  gsize size;

  if (origin->has_numbered_records) {
    place.number +=
        self->records[(gsize) row * gst_row_batch_count_parts (self)].bounds[-1];
  } else if (origin->text == NULL) {
    place.number += row;
  } else {
    const char *start = gst_row_record_extent (
        &self->records[(gsize) row * gst_row_batch_count_parts (self)], &size);

    for (const char *byte = origin->text; byte < start; byte++)
      place.number += *byte == origin->line_end;
  }
  return place;
}

static gboolean
is_same_record (const GstRowRecord *a, const GstRowRecord *b, gboolean may_be_copy)
{
  gsize a_size, b_size;
  const char *a_text = gst_row_record_extent (a, &a_size),
             *b_text = gst_row_record_extent (b, &b_size);

  return a->shape.form == b->shape.form && a_size == b_size &&
      (may_be_copy ? memcmp (a_text, b_text, a_size) == 0 : a_text == b_text);
}

static gboolean
trace (const GstRowBatch *self, const GstRowRecord *parts, guint n_parts,
    gboolean may_be_copy, GstRowPlace *place)
{
  const gboolean may_have_it =
      gst_row_batch_count_parts (self) == n_parts && self->origin.name != NULL;

  for (guint row = 0; may_have_it && row < self->n_rows; row++) {
    const GstRowRecord *own = &self->records[(gsize) row * n_parts];
    guint part = 0;

    while (part < n_parts && is_same_record (&own[part], &parts[part], may_be_copy))
      part++;
    if (part == n_parts) {
      *place = gst_row_batch_locate (self, row);
      return TRUE;
    }
  }
  for (guint i = 0; i < self->pins->len; i++) {
    const GstRowOwner *pin = self->pins->pdata[i];

    if (pin->free == free_batch &&
        trace ((const GstRowBatch *) pin, parts, n_parts, may_be_copy, place))
      return TRUE;
  }
  return FALSE;
}

gboolean
gst_row_batch_trace (
    const GstRowBatch *self, const GstRowRecord *parts, guint n_parts, GstRowPlace *place)
{
  return trace (self, parts, n_parts, FALSE, place) ||
      trace (self, parts, n_parts, TRUE, place);
}

/**
 * gst_row_batch_ref:
 * @self: a #GstRowBatch
 *
 * Adds a reference.
 *
 * Returns: (transfer full): @self
 */
GstRowBatch *
gst_row_batch_ref (GstRowBatch *self)
{
  return gst_row_owner_ref (self);
}

/**
 * gst_row_batch_unref:
 * @self: (transfer full): a #GstRowBatch
 *
 * Drops a reference.
 */
void
gst_row_batch_unref (GstRowBatch *self)
{
  gst_row_owner_unref (self);
}
