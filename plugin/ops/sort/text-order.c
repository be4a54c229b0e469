/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Rows are picked by their position, so that the warning does not depend on the demand.
 */
#include "ops/sort/text-order.h"

#include "value/value-order.h"

#define N_FIRST_ROWS 4096 /* are all looked at */
#define STRIDE 256        /* between later ones */

typedef struct {
  GstRowStream parent;
  GstRowStream *sorted;
  const GstRowKeyer *keyer;
  GstRowWarnings warnings;
  gboolean has_warned;
  guint64 n_passed;
  guint64 next_pick;
  GstRowRecord previous; /* the row that was picked last */
  GstRowBatch *previous_batch;
  GstRowBlock *unescaped[2];
  GstRowBlock *scratch;
} Watch;

static void
warn (Watch *self, guint part, const GstRowCell cells[2], GstRowKeyType type)
{
  g_autofree char *first = gst_row_cell_describe (cells[0]);
  g_autofree char *second = gst_row_cell_describe (cells[1]);
  g_autofree char *name = gst_row_quote (self->keyer->names[part], -1);
  g_autoptr (GString) types = g_string_new (NULL);

  for (guint i = 0; i < self->keyer->n_keys; i++)
    g_string_append_printf (types, "%s%s", i > 0 ? "," : "",
        i == part ? gst_row_key_type_get_name (type) : "text");
  gst_row_warn (&self->warnings,
      "%s is sorted as text, which puts %s before %s.\n"
      "Set {key-type=%s} to sort by value, or {key-type=text} if text is meant.",
      name, first, second, types->str);
  self->has_warned = TRUE;
}

/* The first key that differs has decided the order. */
static void
examine (Watch *self, const GstRowRecord *record)
{
  const GstRowNotation *notation = &self->keyer->options.notation;

  for (guint part = 0; part < self->keyer->n_keys; part++) {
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
    if (!gst_row_starts_like_value (cells[0].bytes, cells[0].size))
      return;
    type = gst_row_value_guess_order (
        cells, (const GstRowNotation *[]){ notation, notation }, &self->scratch, &order);
    if (type != GST_ROW_KEY_TYPE_TEXT &&
        (self->keyer->descends != NULL && self->keyer->descends[part] ? order < 0
                                                                      : order > 0))
      warn (self, part, cells, type);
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
    return NULL;
  while (!self->has_warned && self->next_pick < self->n_passed + batch->n_rows) {
    const GstRowRecord *record = &batch->records[self->next_pick - self->n_passed];

    if (self->previous_batch != NULL)
      examine (self, record);
    self->previous = *record;
    if (self->previous_batch != batch) {
      g_clear_pointer (&self->previous_batch, gst_row_batch_unref);
      self->previous_batch = gst_row_batch_ref (batch);
    }
    self->next_pick += self->next_pick < N_FIRST_ROWS ? 1 : STRIDE;
  }
  if (self->has_warned)
    g_clear_pointer (&self->previous_batch, gst_row_batch_unref);
  self->n_passed += batch->n_rows;
  return batch;
}

static void
watch_close (GstRowStream *stream)
{
  gst_row_stream_close (((Watch *) stream)->sorted);
}

static void
watch_clear (GstRowStream *stream)
{
  Watch *self = (Watch *) stream;

  g_clear_pointer (&self->previous_batch, gst_row_batch_unref);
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
  self->warnings = warnings;
  self->unescaped[0] = gst_row_block_new (0);
  self->unescaped[1] = gst_row_block_new (0);
  self->scratch = gst_row_block_new (0);
  return &self->parent;
}
