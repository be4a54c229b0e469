/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rows that are read again are those without a partner, and the first ones, which are
 * sampled for near misses. */
#include "ops/join/spill/partition-join.h"

/* Kept rows of one batch. */
typedef struct {
  guint batch;
  GArray *records, *offsets;
} Run;

static gboolean
is_kept (guint32 number, gboolean is_matched)
{
  return !is_matched || number < GST_ROW_FIRST_SAMPLED_ROWS;
}

static guint32
get_tag (const GstRowPartitionJoin *join, guint batch)
{
  return batch < join->held_tags->len ? g_array_index (join->held_tags, guint32, batch)
                                      : G_MAXUINT32;
}

static gboolean
end_run (const GstRowPartitionJoin *join, GstRowPartition *held, Run *run, GError **error)
{
  const gboolean is_added = run->records->len == 0 ||
      gst_row_partition_add_records (held, &join->formats[!join->probe],
          get_tag (join, run->batch), (const GstRowRecord *) run->records->data,
          (const guint32 *) run->offsets->data, run->records->len, error);

  g_array_set_size (run->records, 0);
  g_array_set_size (run->offsets, 0);
  return is_added;
}

gboolean
gst_row_partition_trim (const GstRowPartitionJoin *join, GstRowPartition *held,
    const GstRowIndex *index, const guint32 *numbers, const guint8 *is_matched,
    GError **error)
{
  const guint32 n_rows = index->rows->n_rows;
  g_autoptr (GArray) records = g_array_new (FALSE, FALSE, sizeof (GstRowRecord));
  g_autoptr (GArray) offsets = g_array_new (FALSE, FALSE, sizeof (guint32));
  Run run = { 0, records, offsets };
  GstRowHeldCursor cursor = { 0 };
  guint32 n_kept = 0;

  for (guint32 i = 0; i < n_rows; i++)
    n_kept += is_kept (numbers[i], is_matched[i]);
  if (n_kept > n_rows / 4 || join->joiner->sides[!join->probe].gives_matched)
    return TRUE;

  gst_row_frames_release (&held->frames);
  held->n_rows = held->packed_size = 0;
  for (guint32 i = 0; i < n_rows; i++) {
    GstRowRecord record;

    if (!is_kept (numbers[i], is_matched[i]))
      continue;
    for (; numbers[i] >= get_tag (join, run.batch + 1); run.batch++)
      if (records->len > 0 && !end_run (join, held, &run, error))
        return FALSE;
    record =
        gst_row_packed_record (&gst_row_held_rows_seek (index->rows, &cursor, i)->row);
    g_array_append_val (records, record);
    g_array_append_vals (
        offsets, &(guint32){ numbers[i] - get_tag (join, run.batch) }, 1);
  }
  return end_run (join, held, &run, error) && gst_row_frames_flush (&held->frames, error);
}
