/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A doubtful left row is its record and then those of its candidates, each after a
 * score. The tag of their frames is its place in its input. */
#include "ops/join/similar/similar.h"

gboolean
gst_row_doubts_add (GstRowFrames *doubts, GstRowExtentTask *task, guint row,
    const guint32 *numbers, const guint *scores, guint n_candidates, GError **error)
{
  const guint64 place = task->rows.tags[row] << 32 | task->rows.offsets[row];
  GstRowRecord record = task->rows.batch->records[row];

  for (guint i = 0;; i++) {
    char *to = gst_row_frames_reserve (
        doubts, place, GST_ROW_MAX_VARINT_SIZE + gst_row_record_measure (&record), error);
    GstRowStoredRight start;

    if (to == NULL)
      return FALSE;
    gst_row_frames_commit (doubts,
        gst_row_record_put (gst_row_varint_put (to, i > 0 ? scores[i - 1] : 0), &record));
    if (i == n_candidates)
      return TRUE;
    if (!gst_row_extent_task_read_right (task, numbers[i], &start, &record, error))
      return FALSE;
  }
}

/* Lists the row at which @reader is, and moves past it. */
static gboolean
list_doubt (const GstRowReviewer *reviewer, GstRowFrameReader *reader, GArray *frames,
    GstRowBoundsRoom *room, GError **error)
{
  const guint64 place = reader->frame.tag;
  GstRowScoredRow rows[1 + GST_ROW_MAX_REVIEWED];
  guint n_rows = 0;

  g_array_set_size (frames, 0);
  do {
    for (const char *from = reader->frame.start; from < reader->frame.end; n_rows++) {
      rows[n_rows].score = gst_row_varint_take (&from);
      rows[n_rows].record = gst_row_record_take (&from, room, 0);
    }
    if (!gst_row_frame_reader_take (reader, frames, error))
      return FALSE;
  } while (gst_row_frame_reader_is_at (reader, place));
  return reviewer->list_doubt (
      reviewer->data, &rows[0].record, rows + 1, n_rows - 1, error);
}

static GstRowFrameReader *
find_earliest (GstRowFrameReader *readers, guint count)
{
  GstRowFrameReader *earliest = NULL;

  for (GstRowFrameReader *reader = readers; reader < readers + count; reader++)
    if (reader->frame.block != NULL &&
        (earliest == NULL || reader->frame.tag < earliest->frame.tag))
      earliest = reader;
  return earliest;
}

gboolean
gst_row_doubts_list (const GstRowSimilarJoin *join, const GstRowFrames *doubts,
    guint n_partitions, GError **error)
{
  g_autofree GstRowFrameReader *readers = g_new0 (GstRowFrameReader, n_partitions);
  g_autoptr (GstRowSchema) schema = gst_row_schema_new (FALSE);
  g_autoptr (GArray) frames = gst_row_frame_list_new ();
  GstRowBoundsRoom room = { NULL };
  GstRowFrameReader *reader;
  gboolean is_well = TRUE;

  for (guint i = 0; i < n_partitions && is_well; i++) {
    readers[i].frames = &doubts[i];
    is_well = gst_row_frame_reader_advance (&readers[i], error);
  }
  while (is_well && (reader = find_earliest (readers, n_partitions)) != NULL)
    is_well = !g_cancellable_set_error_if_cancelled (
                  join->parent->joiner->cancellable, error) &&
        list_doubt (&join->settings->reviewer, reader, frames,
            gst_row_bounds_room_reuse (&room, schema), error);
  for (guint i = 0; i < n_partitions; i++)
    gst_row_frame_reader_clear (&readers[i]);
  g_clear_pointer (&room.keeper, gst_row_batch_unref);
  return is_well;
}
