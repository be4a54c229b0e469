/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/hash/passes.h"

#include "spill/spool.h"

/* What an index needs for a row beside its packed bytes, at most. */
#define ROW_OVERHEAD 176

typedef struct {
  GstRowSpoolCursor start;
  guint64 n_blocks;
  GstRowBlock *first; /* its first row, packed with its key */
} Part;

struct _GstRowPasses {
  GstRowSide build;
  GstRowSpool *spools[2];
  gboolean is_by_key;
  guint64 n_done;  /* the first probe rows, which can have no more partners */
  guint8 *matched; /* a bit for each probe row */
  GArray *parts;   /* of the build side, that are still to come */
};

typedef struct {
  GstRowStream parent;
  GstRowSpool *spool;
  GstRowSchema *schema;
  Part rest;
} PartStream;

static GstRowBatch *
part_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  PartStream *self = (PartStream *) stream;

  return self->rest.n_blocks-- > 0
      ? gst_row_spool_read (self->spool, &self->rest.start, self->schema, error)
      : NULL;
}

static void
part_clear (GstRowStream *stream)
{
  gst_row_schema_unref (((PartStream *) stream)->schema);
}

static void
replace_input (GstRowJoinSide *side, GstRowSpool *spool, Part part)
{
  static const GstRowStreamClass klass = { part_next, NULL, part_clear };
  PartStream *stream = gst_row_stream_new (&klass, sizeof *stream);

  stream->spool = spool;
  stream->schema = gst_row_schema_ref (side->schema);
  stream->rest = part;
  side->sorting_keyer = NULL;
  gst_row_stream_free (side->input);
  side->input = &stream->parent;
}

static void
clear_part (gpointer part)
{
  g_clear_pointer (&((Part *) part)->first, gst_row_owner_unref);
}

void
gst_row_passes_next (GstRowPasses *self, GstRowJoiner *joiner)
{
  guint index = joiner->match == GST_ROW_MATCH_LAST ? self->parts->len - 1 : 0;

  replace_input (&joiner->sides[self->build], self->spools[self->build],
      g_array_index (self->parts, Part, index));
  replace_input (&joiner->sides[!self->build], self->spools[!self->build],
      (Part){ .n_blocks = G_MAXUINT64 });
  g_array_remove_index (self->parts, index);
}

/* Bad keys fail here, while the rows have their lines. */
static gboolean
spool_side (GstRowPasses *self, GstRowJoiner *joiner, GstRowSide side, guint64 *n_rows,
    GError **error)
{
  self->spools[side] = gst_row_spool_new (gst_row_budget_divide (joiner->budget, 16));
  for (*n_rows = 0;;) {
    g_autoptr (GstRowBatch) batch = NULL;

    if (gst_row_joiner_read (joiner, side, GST_ROW_BULK_DEMAND, &batch, error) !=
        GST_ROW_STEP_GO_ON)
      return FALSE;
    if (batch == NULL)
      return TRUE;
    if (!gst_row_keyer_check_rows (joiner->sides[side].keyer, error) ||
        !gst_row_spool_add (self->spools[side], batch->records, batch->n_rows, error))
      return FALSE;
    *n_rows += batch->n_rows;
  }
}

static GstRowBlock *
pack_first_row (GstRowKeyer *keyer, const GstRowBatch *batch, GError **error)
{
  GstRowBlock *packed;

  if (!gst_row_keyer_read (keyer, batch, error) ||
      !gst_row_keyer_check_rows (keyer, error))
    return NULL;
  packed = gst_row_block_new (0);
  gst_row_pack (&packed, batch->records, keyer->keys);
  return packed;
}

/* A part takes half the budget, since rows of the last may still be on their way out. */
static gboolean
cut_parts (GstRowPasses *self, const GstRowJoiner *joiner, GError **error)
{
  const GstRowJoinSide *side = &joiner->sides[self->build];
  GstRowSpoolCursor cursor = { 0 };
  guint64 size = G_MAXUINT64;

  while (!g_cancellable_set_error_if_cancelled (joiner->cancellable, error)) {
    Part part = { cursor };
    g_autoptr (GstRowBatch) batch =
        gst_row_spool_read (self->spools[self->build], &cursor, side->schema, error);

    if (batch == NULL)
      return *error == NULL;
    if (size >= joiner->budget.limit / 2) {
      if ((part.first = pack_first_row (side->keyer, batch, error)) == NULL)
        return FALSE;
      g_array_append_val (self->parts, part);
      size = 0;
    }
    g_array_index (self->parts, Part, self->parts->len - 1).n_blocks++;
    for (guint row = 0; row < batch->n_rows; row++) {
      GstRowPacked plan = gst_row_packed_plan (&batch->records[row], NULL);

      size += gst_row_packed_size (&plan) + ROW_OVERHEAD;
    }
  }
  return FALSE;
}

GstRowPasses *
gst_row_passes_new (GstRowJoiner *joiner, GstRowSide build, GError **error)
{
  GstRowPasses *self = g_new0 (GstRowPasses, 1);
  guint64 n_rows;

  self->build = build;
  self->parts = g_array_new (FALSE, FALSE, sizeof (Part));
  g_array_set_clear_func (self->parts, clear_part);
  self->is_by_key = joiner->sides[build].keyer->n_keys > 0 && !joiner->keeps_one_partner;
  if (self->is_by_key)
    gst_row_joiner_sort_inputs (joiner);
  if (!spool_side (self, joiner, build, &n_rows, error) ||
      !spool_side (self, joiner, !build, &n_rows, error) ||
      !cut_parts (self, joiner, error)) {
    gst_row_passes_free (self);
    return NULL;
  }
  self->matched = g_malloc0 (n_rows / 8 + 1);
  gst_row_passes_next (self, joiner);
  return self;
}

void
gst_row_passes_free (GstRowPasses *self)
{
  g_clear_pointer (&self->spools[GST_ROW_LEFT], gst_row_spool_free);
  g_clear_pointer (&self->spools[GST_ROW_RIGHT], gst_row_spool_free);
  g_array_unref (self->parts);
  g_free (self->matched);
  g_free (self);
}

gboolean
gst_row_passes_is_last (const GstRowPasses *self)
{
  return self->parts->len == 0;
}

gboolean
gst_row_passes_is_matched (const GstRowPasses *self, guint64 row)
{
  return self->matched[row / 8] >> row % 8 & 1;
}

static gboolean
precedes_next_part (const GstRowPasses *self, const GstRowKey *key)
{
  GstRowKey first = gst_row_packed_key (
      (const GstRowPacked *) g_array_index (self->parts, Part, 0).first->data);

  return self->is_by_key && gst_row_key_compare (key, &first) < 0;
}

gboolean
gst_row_passes_note_row (
    GstRowPasses *self, guint64 row, const GstRowKey *key, gboolean is_matched)
{
  self->matched[row / 8] |= is_matched << row % 8;
  if (row < self->n_done ||
      (!gst_row_passes_is_last (self) && !precedes_next_part (self, key)))
    return FALSE;
  self->n_done = row + 1;
  return TRUE;
}
