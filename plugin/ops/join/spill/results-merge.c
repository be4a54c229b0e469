/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/spill/partition-join.h"

typedef struct {
  GstRowFrameReader reader;
  const char *at; /* in its frame */
} Part;

typedef struct {
  const GstRowPartitionJoin *join;
  Part parts[GST_ROW_MAX_PARTITIONS];
  guint n_parts;
  GstRowResultFormat from, to;
  GstRowFrames *results;
  gboolean has_enough; /* a part has ended early, at the join's limit */
  GstRowBoundsRoom
      rooms[2]; /* for the parts' first results of a row, and for the others */
} Merge;

static void
clear_merge (Merge *self)
{
  for (guint i = 0; i < self->n_parts; i++)
    gst_row_frame_reader_clear (&self->parts[i].reader);
  for (guint i = 0; i < G_N_ELEMENTS (self->rooms); i++)
    g_clear_pointer (&self->rooms[i].keeper, gst_row_batch_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Merge, clear_merge)

/* Moves to the next result, if there is one. The latest is then gone. */
static gboolean
find_result (Part *self, GError **error)
{
  if (self->at != self->reader.frame.end)
    return TRUE;
  if (!gst_row_frame_reader_advance (&self->reader, error))
    return FALSE;
  self->at = self->reader.frame.block != NULL ? self->reader.frame.start
                                              : self->reader.frame.end;
  return TRUE;
}

static gboolean
continues_row (const Part *self)
{
  return self->reader.frame.block != NULL && !gst_row_result_begins_row (self->at);
}

/* One probe row, on its way to the merged results. */
typedef struct {
  const GstRowPartitionRows *rows;
  guint index;
  GstRowOutcome key; /* what the parts have said of it */
  gboolean is_begun;
} Row;

static gboolean
write_result (Merge *self, Row *row, GstRowResult result, GError **error)
{
  result.outcome.flags = (result.outcome.flags & GST_ROW_OUTCOME_NAMES_PARTNER) |
      (row->key.flags & ~(GST_ROW_OUTCOME_NAMES_PARTNER | GST_ROW_OUTCOME_BEGINS_ROW)) |
      (row->is_begun ? 0 : GST_ROW_OUTCOME_BEGINS_ROW);
  if (!(result.outcome.flags & GST_ROW_OUTCOME_NAMES_PARTNER))
    result.outcome.partner = row->key.key;
  result.outcome.key =
      self->join->joiner->rules.counts_keys ? row->key.key : result.outcome.partner;
  row->is_begun = TRUE;
  return gst_row_result_write (
      &result, self->to, row->rows->tags[row->index], self->results, error);
}

static gboolean
prefers_later (const Merge *self, const Row *row, const GstRowResult *earlier,
    const GstRowResult *later)
{
  const GstRowSearch *search = self->join->search;

  if (!(earlier->outcome.flags & GST_ROW_OUTCOME_NAMES_PARTNER))
    return TRUE;
  if (!(later->outcome.flags & GST_ROW_OUTCOME_NAMES_PARTNER))
    return FALSE;
  return search->kind->prefers_later != NULL
      ? search->kind->prefers_later (search,
            gst_row_key_measure (&row->rows->keys.measures[0][row->index]),
            earlier->value, later->value)
      : search->match == GST_ROW_MATCH_LAST;
}

/* Copies a part's first @result for the row, and its others. */
static gboolean
copy_partners (Merge *self, Row *row, Part *part, GstRowResult result, GError **error)
{
  while (write_result (self, row, result, error) && find_result (part, error)) {
    if (!continues_row (part))
      return TRUE;
    result = gst_row_result_read (&part->at, self->from,
        gst_row_bounds_room_reuse (&self->rooms[1], row->rows->batch->schema));
  }
  return FALSE;
}

/* Puts together what the parts from @first up to @end have for the row. */
static gboolean
merge_row (Merge *self, Row *row, Part *first, Part *end, GError **error)
{
  const GstRowJoinRules *rules = &self->join->joiner->rules;
  GstRowResult results[GST_ROW_MAX_PARTITIONS];
  const GstRowResult *best = results;
  GstRowBoundsRoom *room =
      gst_row_bounds_room_reuse (&self->rooms[0], row->rows->batch->schema);

  g_assert (first < end);
  for (Part *part = first; part < end; part++) {
    GstRowResult *own = &results[part - first];

    if (!find_result (part, error))
      return FALSE;
    if ((self->has_enough = part->reader.frame.block == NULL))
      return TRUE;
    *own = gst_row_result_read (&part->at, self->from, room);
    if (part == first || !(row->key.flags & GST_ROW_OUTCOME_HAS_KEY))
      row->key = own->outcome;
    else if (rules->counts_keys && (own->outcome.flags & GST_ROW_OUTCOME_HAS_KEY))
      row->key.flags |= GST_ROW_OUTCOME_KEY_REPEATS;
    if (part > first && prefers_later (self, row, best, own))
      best = own;
  }
  if (rules->keeps_one_partner || !(best->outcome.flags & GST_ROW_OUTCOME_NAMES_PARTNER))
    return write_result (self, row, *best, error);

  for (Part *part = first; part < end; part++)
    if ((results[part - first].outcome.flags & GST_ROW_OUTCOME_NAMES_PARTNER) &&
        !copy_partners (self, row, part, results[part - first], error))
      return FALSE;
  return TRUE;
}

gboolean
gst_row_results_merge (const GstRowPartitionJoin *join, const GstRowPartition *probes,
    const GstRowSplit *split, const GstRowFrames *parts, guint n_parts,
    GstRowResultFormat from, GstRowResultFormat to, GstRowFrames *results, GError **error)
{
  g_auto (Merge) self = { join, .n_parts = n_parts, from, to, results };

  for (guint i = 0; i < n_parts; i++)
    self.parts[i].reader.frames = &parts[i];
  for (guint extent = 0; extent < probes->frames.extents->len && !self.has_enough;
       extent++) {
    g_auto (GstRowPartitionRows) rows = { NULL };
    g_autofree guint8 *routes = NULL;

    if (g_cancellable_set_error_if_cancelled (join->joiner->cancellable, error) ||
        !gst_row_partition_read (
            probes, &join->formats[join->probe], extent, &rows, error))
      return FALSE;
    routes = g_malloc0 (rows.keys.n_rows);
    if (split != NULL)
      gst_row_split_route (split, &rows.keys, routes);
    for (guint i = 0; i < rows.keys.n_rows && !self.has_enough; i++)
      if (!merge_row (&self, &(Row){ &rows, i }, &self.parts[routes[i]],
              &self.parts[split != NULL ? routes[i] + 1U : n_parts], error))
        return FALSE;
  }
  return gst_row_frames_flush (results, error);
}
