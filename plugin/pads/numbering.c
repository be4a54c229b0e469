/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pads/numbering.h"

#include "pads/buffer.h"

#define SERIES_KEY "gst-row-series"

typedef struct {
  guint64 next;
  guint64 end;
  gboolean is_complete;
} Series;

GstRowSerial
gst_row_serial_start (void)
{
  return (GstRowSerial){ gst_util_seqnum_next () };
}

GstRowSerial
gst_row_serial_for_pad (GstPad *pad, guint64 index)
{
  /* Only the first call finds no series to keep. */
  g_object_replace_data (G_OBJECT (pad), SERIES_KEY, NULL,
      GUINT_TO_POINTER (gst_row_serial_start ().series), NULL, NULL);
  return (GstRowSerial){
    GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (pad), SERIES_KEY)), index, TRUE
  };
}

GstEvent *
gst_row_complete_event_new (GstRowSerial end)
{
  return gst_event_new_custom (GST_EVENT_CUSTOM_DOWNSTREAM,
      gst_structure_new (GST_ROW_EVENT_COMPLETE, "series", G_TYPE_UINT, end.series,
          "buffers", G_TYPE_UINT64, end.index, NULL));
}

/**
 * gst_row_event_new_complete:
 * @pad: the source pad that the rows have left by
 * @n_buffers: how many buffers gst_row_buffer_new() has made for it
 *
 * Makes the event that a source of rows pushes before EOS, if it has given them all.
 * Without it the rows count as cut off, since a failure ends in an EOS too.
 *
 * Returns: (transfer full): a serialized downstream event
 */
GstEvent *
gst_row_event_new_complete (GstPad *pad, guint64 n_buffers)
{
  g_return_val_if_fail (GST_IS_PAD (pad), NULL);

  return gst_row_complete_event_new (gst_row_serial_for_pad (pad, n_buffers));
}

GstRowTally *
gst_row_tally_new (void)
{
  return g_hash_table_new_full (NULL, NULL, NULL, g_free);
}

static Series *
find_series (GstRowTally *self, guint id)
{
  Series *series = g_hash_table_lookup (self, GUINT_TO_POINTER (id));

  if (series == NULL) {
    series = g_new0 (Series, 1);
    g_hash_table_insert (self, GUINT_TO_POINTER (id), series);
  }
  return series;
}

gboolean
gst_row_tally_add (GstRowTally *self, GstRowSerial serial)
{
  Series *series = find_series (self, serial.series);
  gboolean follows = serial.index <= series->next;

  series->next = MAX (series->next, serial.index + 1);
  return follows;
}

void
gst_row_tally_add_end (GstRowTally *self, GstEvent *complete)
{
  GstRowSerial end = { 0 };
  Series *series;

  gst_structure_get (gst_event_get_structure (complete), "series", G_TYPE_UINT,
      &end.series, "buffers", G_TYPE_UINT64, &end.index, NULL);
  series = find_series (self, end.series);
  series->end = end.index;
  series->is_complete = TRUE;
}

static gboolean
is_cut_off (gpointer id, gpointer series, gpointer unused)
{
  return !((Series *) series)->is_complete;
}

gboolean
gst_row_tally_is_complete (GstRowTally *self)
{
  return g_hash_table_size (self) > 0 &&
      g_hash_table_find (self, is_cut_off, NULL) == NULL;
}

static gboolean
lacks_last_buffer (gpointer id, gpointer series, gpointer unused)
{
  return ((Series *) series)->next < ((Series *) series)->end;
}

gboolean
gst_row_tally_has_last_buffers (GstRowTally *self)
{
  return g_hash_table_find (self, lacks_last_buffer, NULL) == NULL;
}
