/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The stage that finds a batch's clues on the pool, so that a watch reads only the
 * batches that show something new. */
#include "stream/evidence-watch-private.h"
#include "value/fixed-parse.h"

static void
free_clues (GstRowOwner *owner)
{
  gst_row_batch_unref (((Clues *) owner)->rows);
  g_free (owner);
}

/* Those of all its cells. Most are plain numbers, which need no call. */
static guint
inspect_column (const GstRowBatch *batch, Source source, GstRowBlock **scratch)
{
  const GstRowRecord *const records = batch->records;
  guint clues = 0;

  for (guint row = 0, n_rows = batch->n_rows; row < n_rows; row++) {
    GstRowFixed number;
    const GstRowCell cell = G_LIKELY (source.field == NULL)
        ? gst_row_record_cell (&records[row], source.column)
        : gst_row_field_peek (source.field, source.column, batch, row, scratch);

    if (gst_row_fixed_parse_plain (&number, cell, (GstRowPlainForm){ '.' }) &&
        number.scale != 3)
      clues |= number.scale > 0 ? GST_ROW_CLUE_POINT : 0;
    else
      clues |= inspect_cell (cell, scratch);
  }
  return clues;
}

static gpointer
run_stage (const GstRowStage *stage, const GstRowBatch *batch, gconstpointer unused)
{
  const GArray *columns = ((const Stage *) stage)->columns;
  g_autoptr (GstRowBlock) scratch = gst_row_block_new (0);
  Clues *result = g_malloc0 (sizeof *result + columns->len * sizeof *result->clues);

  for (guint i = 0; i < columns->len; i++)
    result->clues[i] =
        inspect_column (batch, g_array_index (columns, Source, i), &scratch);
  result->rows = gst_row_stage_list_run_on_twin (stage->results_list, batch);
  gst_row_owner_init (&result->owner, result->rows->owner.weight, free_clues);
  return result;
}

static void
clear_stage (gpointer stage)
{
  GArray *columns = ((Stage *) stage)->columns;

  for (guint i = 0; i < columns->len; i++)
    g_clear_pointer (&g_array_index (columns, Source, i).field, gst_row_owner_unref);
  g_array_unref (columns);
}

Clues *
gst_row_evidence_watch_take_clues (Watch *self, GstRowBatch *batch)
{
  g_autoptr (GArray) columns = g_array_new (FALSE, FALSE, sizeof (Source));
  Clues *clues;

  for (guint i = 0; i < self->columns->len; i++)
    if (watches_all_rows (&g_array_index (self->columns, Column, i)))
      g_array_append_val (columns, g_array_index (self->columns, Column, i).source);
  if (columns->len == 0)
    return NULL;
  /* Columns are only ever added. */
  if (self->stage == NULL || self->stage->columns->len != columns->len) {
    g_clear_pointer (&self->stage, gst_row_owner_unref);
    self->stage = gst_row_stage_new (
        (GstRowStage){ .run = run_stage, .results_list = self->stages }, sizeof (Stage),
        clear_stage);
    for (guint i = 0; i < columns->len; i++)
      if (g_array_index (columns, Source, i).field != NULL)
        gst_row_owner_ref (g_array_index (columns, Source, i).field);
    self->stage->columns = g_steal_pointer (&columns);
  }

  if ((clues = gst_row_batch_use_stage (batch, &self->stage->parent)) == NULL) {
    gst_row_stage_list_attach (self->stages, batch);
    return NULL;
  }
  gst_row_batch_adopt_results (batch, clues->rows);
  return clues;
}
