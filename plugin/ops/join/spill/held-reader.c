/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/spill/held-reader.h"

struct _GstRowHeldReader {
  const GstRowPartitions *held;
  GArray *frames;           /* of the latest batch */
  guint64 first, end;       /* the numbers of its rows */
  GstRowPartitionRows rows; /* of those frames, once one is needed */
  guint32 *places;          /* in the rows, by offset */
  GstRowFrameReader readers[];
};

GstRowHeldReader *
gst_row_held_reader_new (const GstRowPartitions *held)
{
  GstRowHeldReader *self = g_malloc0 (sizeof *self + held->count * sizeof *self->readers);

  self->held = held;
  self->frames = gst_row_frame_list_new ();
  for (guint i = 0; i < held->count; i++)
    self->readers[i].frames = &held->each[i].frames;
  return self;
}

void
gst_row_held_reader_free (GstRowHeldReader *self)
{
  for (guint i = 0; i < self->held->count; i++)
    gst_row_frame_reader_clear (&self->readers[i]);
  g_array_unref (self->frames);
  gst_row_partition_rows_clear (&self->rows);
  g_free (self->places);
  g_free (self);
}

/* Takes the frames with the tag that is the end of the batch before. */
static gboolean
take_batch (GstRowHeldReader *self, GError **error)
{
  gst_row_partition_rows_clear (&self->rows);
  g_array_set_size (self->frames, 0);
  self->first = self->end;
  self->end = G_MAXUINT64;
  for (GstRowFrameReader *reader = self->readers;
       reader < self->readers + self->held->count; reader++) {
    if (self->first == 0 && !gst_row_frame_reader_advance (reader, error))
      return FALSE;
    if (gst_row_frame_reader_is_at (reader, self->first) &&
        !gst_row_frame_reader_take (reader, self->frames, error))
      return FALSE;
    if (reader->frame.block != NULL)
      self->end = MIN (self->end, reader->frame.tag);
  }
  return TRUE;
}

gboolean
gst_row_held_reader_read (GstRowHeldReader *self, guint32 number, GstRowRecord *record,
    gpointer *owner, GError **error)
{
  while (number >= self->end)
    if (!take_batch (self, error))
      return FALSE;
  if (self->rows.batch == NULL) {
    gst_row_partition_rows_init (&self->rows, &self->held->format,
        (const GstRowFrame *) self->frames->data, self->frames->len);
    self->places = g_renew (guint32, self->places, self->rows.keys.n_rows);
    for (guint row = 0; row < self->rows.keys.n_rows; row++)
      self->places[self->rows.offsets[row]] = row;
  }
  *record = self->rows.batch->records[self->places[number - self->first]];
  *owner = self->rows.batch;
  return TRUE;
}
