/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Rows are picked by their position, so that the warning does not depend on the demand.
 * It waits for the end, since letters sort after digits and show a column to be codes. */
#include "ops/sort/text-order.h"

#include "value/value-order.h"

#define N_FIRST_ROWS 4096 /* are all looked at */
#define STRIDE 256        /* between later ones */

typedef struct {
  gboolean has_codes; /* which are meant to sort as text */
  GstRowKeyType type; /* of the first two cells that are out of order, if there are any */
  char *cells[2];
} Part;

typedef struct {
  GstRowStream parent;
  GstRowStream *sorted;
  const GstRowKeyer *keyer;
  GstRowWarnings warnings;
  Part *parts; /* for each key */
  guint n_parts;
  guint64 n_passed;
  guint64 next_pick;
  GstRowRecord previous; /* the row that was picked last */
  GstRowBatch *previous_batch;
  GstRowBatch *last_batch; /* that had rows */
  GstRowBlock *unescaped[2];
  GstRowBlock *scratch;
} Watch;

static void
warn (const Watch *self, guint part)
{
  const Part *own = &self->parts[part];
  g_autofree char *name = gst_row_quote (self->keyer->names[part], -1);
  g_autoptr (GString) types = g_string_new (NULL);

  for (guint i = 0; i < self->keyer->n_keys; i++)
    g_string_append_printf (types, "%s%s", i > 0 ? "," : "",
        i == part ? gst_row_key_type_get_name (own->type) : "text");
  gst_row_warn (&self->warnings,
      "%s is sorted as text, which puts %s before %s.\n"
      "Set {key-type=%s} to sort by value, or {key-type=text} if text is meant.",
      name, own->cells[0], own->cells[1], types->str);
}

static gboolean
is_code (Watch *self, GstRowCell cell)
{
  const GstRowNotation *notation = &self->keyer->options.notation;
  GstRowKeyType type;
  int order;

  cell = gst_row_cell_trim (cell);
  if (cell.size == 0)
    return FALSE;
  type = gst_row_value_guess_order ((GstRowCell[]){ cell, cell },
      (const GstRowNotation *[]){ notation, notation }, &self->scratch, &order);
  return type == GST_ROW_KEY_TYPE_TEXT ||
      (type == GST_ROW_KEY_TYPE_NUMBER && cell.size > 1 && cell.bytes[0] == '0' &&
          gst_row_is_digit (cell.bytes[1]));
}

static void
look_for_codes (Watch *self, const GstRowRecord *record)
{
  for (guint part = 0; part < self->n_parts; part++)
    if (!self->parts[part].has_codes)
      self->parts[part].has_codes = is_code (self,
          gst_row_cell_plain (gst_row_record_cell (record, self->keyer->columns[part]),
              &self->unescaped[0]));
}

/* The first key that differs has decided the order. */
static void
examine (Watch *self, const GstRowRecord *record)
{
  const GstRowNotation *notation = &self->keyer->options.notation;

  for (guint part = 0; part < self->keyer->n_keys; part++) {
    Part *own = &self->parts[part];
    guint column = self->keyer->columns[part];
    const GstRowCell cells[2] = {
      gst_row_cell_plain (
          gst_row_record_cell (&self->previous, column), &self->unescaped[0]),
      gst_row_cell_plain (gst_row_record_cell (record, column), &self->unescaped[1]),
    };
    GstRowKeyType type;
    int order;

    if (cells[0].size == cells[1].size &&
        memcmp (cells[0].bytes, cells[1].bytes, cells[0].size) == 0)
      continue;
    if (own->has_codes || own->cells[0] != NULL)
      return;
    type = gst_row_value_guess_order (
        cells, (const GstRowNotation *[]){ notation, notation }, &self->scratch, &order);
    if (type != GST_ROW_KEY_TYPE_TEXT &&
        (self->keyer->descends != NULL && self->keyer->descends[part] ? order < 0
                                                                      : order > 0))
      *own = (Part){ FALSE, type,
        { gst_row_cell_describe (cells[0]), gst_row_cell_describe (cells[1]) } };
    return;
  }
}

static void
conclude (Watch *self)
{
  g_autoptr (GstRowBatch) last = g_steal_pointer (&self->last_batch);

  g_clear_pointer (&self->previous_batch, gst_row_batch_unref);
  if (last == NULL)
    return;
  look_for_codes (self, &last->records[last->n_rows - 1]);
  for (guint part = 0; part < self->n_parts; part++)
    if (!self->parts[part].has_codes && self->parts[part].cells[0] != NULL) {
      warn (self, part);
      return;
    }
}

static GstRowBatch *
watch_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Watch *self = (Watch *) stream;
  GstRowBatch *batch = gst_row_stream_next (self->sorted, max_rows, cancellable, error);

  if (batch == NULL)
    conclude (self);
  if (batch == NULL || batch->n_rows == 0)
    return batch;
  while (self->next_pick < self->n_passed + batch->n_rows) {
    const GstRowRecord *record = &batch->records[self->next_pick - self->n_passed];

    look_for_codes (self, record);
    if (self->previous_batch != NULL)
      examine (self, record);
    self->previous = *record;
    if (self->previous_batch != batch) {
      g_clear_pointer (&self->previous_batch, gst_row_batch_unref);
      self->previous_batch = gst_row_batch_ref (batch);
    }
    self->next_pick += self->next_pick < N_FIRST_ROWS ? 1 : STRIDE;
  }
  g_clear_pointer (&self->last_batch, gst_row_batch_unref);
  self->last_batch = gst_row_batch_ref (batch);
  self->n_passed += batch->n_rows;
  return batch;
}

static void
watch_close (GstRowStream *stream)
{
  conclude ((Watch *) stream);
  gst_row_stream_close (((Watch *) stream)->sorted);
}

static void
watch_clear (GstRowStream *stream)
{
  Watch *self = (Watch *) stream;

  conclude (self);
  for (guint part = 0; part < self->n_parts; part++) {
    g_free (self->parts[part].cells[0]);
    g_free (self->parts[part].cells[1]);
  }
  g_free (self->parts);
  gst_row_stream_free (self->sorted);
  gst_row_owner_unref (self->unescaped[0]);
  gst_row_owner_unref (self->unescaped[1]);
  gst_row_owner_unref (self->scratch);
}

GstRowStream *
gst_row_text_order_watch (
    GstRowStream *sorted, const GstRowKeyer *keyer, GstRowWarnings warnings)
{
  static const GstRowStreamClass klass = { watch_next, watch_close, watch_clear };
  Watch *self = gst_row_stream_new (&klass, sizeof *self);

  self->sorted = sorted;
  self->keyer = keyer;
  self->n_parts = keyer->n_keys;
  self->parts = g_new0 (Part, self->n_parts);
  self->warnings = warnings;
  self->unescaped[0] = gst_row_block_new (0);
  self->unescaped[1] = gst_row_block_new (0);
  self->scratch = gst_row_block_new (0);
  return &self->parent;
}
