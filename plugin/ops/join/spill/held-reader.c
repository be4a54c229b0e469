/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/spill/held-reader.h"

/* Where a row of the latest batch lies. */
typedef struct {
  guint16 frame;
  guint32 row;
} Place;

typedef struct {
  const char *at;
  guint32 row;
} Cursor;

struct _GstRowHeldReader {
  const GstRowPartitions *held;
  GArray *frames;     /* of the latest batch */
  guint64 first, end; /* the numbers of its rows */
  /* These are made once one of the rows is needed. */
  GstRowBoundsRoom room;
  GArray *places;                             /* by offset */
  Cursor cursors[GST_ROW_MAX_PARTITIONS + 1]; /* by frame */
  GstRowFrameReader readers[];
};

GstRowHeldReader *
gst_row_held_reader_new (const GstRowPartitions *held)
{
  GstRowHeldReader *self = g_malloc0 (sizeof *self + held->count * sizeof *self->readers);

  self->held = held;
  self->frames = gst_row_frame_list_new ();
  self->places = g_array_new (FALSE, FALSE, sizeof (Place));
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
  g_clear_pointer (&self->room.keeper, gst_row_batch_unref);
  g_array_unref (self->places);
  g_free (self);
}

/* Takes the frames with the tag that is the end of the batch before. */
static gboolean
take_batch (GstRowHeldReader *self, GError **error)
{
  g_clear_pointer (&self->room.keeper, gst_row_batch_unref);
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

static void
find_places (GstRowHeldReader *self)
{
  g_autoptr (GstRowSchema) schema = gst_row_schema_new (FALSE);
  const GstRowFrame *frames = (const GstRowFrame *) self->frames->data;

  self->room = (GstRowBoundsRoom){ gst_row_batch_new (schema, NULL, 0) };
  for (guint i = 0; i < self->frames->len; i++) {
    const char *at = frames[i].start;

    for (guint32 count = gst_row_varint_take (&at), row = 0, offset = 0; row < count;
         row++) {
      if ((offset += gst_row_varint_take (&at)) >= self->places->len)
        g_array_set_size (self->places, offset + 1);
      g_array_index (self->places, Place, offset) = (Place){ i, row };
    }
    self->cursors[i] = (Cursor){ at };
  }
}

gboolean
gst_row_held_reader_read (GstRowHeldReader *self, guint32 number, GstRowRecord *record,
    gpointer *owner, GError **error)
{
  Cursor *cursor;
  Place place;

  while (number >= self->end)
    if (!take_batch (self, error))
      return FALSE;
  if (self->room.keeper == NULL)
    find_places (self);
  place = g_array_index (self->places, Place, number - self->first);
  cursor = &self->cursors[place.frame];
  if (cursor->row == 0)
    gst_row_batch_pin (
        self->room.keeper, g_array_index (self->frames, GstRowFrame, place.frame).block);
  for (; cursor->row <= place.row; cursor->row++)
    *record =
        gst_row_partition_take_record (&cursor->at, &self->held->format, &self->room);
  *owner = self->room.keeper;
  return TRUE;
}
