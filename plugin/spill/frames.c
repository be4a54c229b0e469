/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "spill/frames.h"

typedef struct {
  guint64 tag, size;
} Header;

void
gst_row_frames_init (GstRowFrames *self, GstRowTempFile *file, gsize extent_size)
{
  *self = (GstRowFrames){ gst_row_temp_file_ref (file),
    g_array_new (FALSE, FALSE, sizeof (GstRowExtent)), extent_size };
}

void
gst_row_frames_clear (GstRowFrames *self)
{
  g_clear_pointer (&self->file, gst_row_temp_file_unref);
  g_clear_pointer (&self->extents, g_array_unref);
  g_clear_pointer (&self->buffer, gst_row_owner_unref);
}

gboolean
gst_row_extent_write (
    GstRowTempFile *file, const GstRowBlock *block, GstRowExtent *extent, GError **error)
{
  extent->size = block->size;
  return gst_row_temp_file_extend (file, block->size, &extent->offset, error) &&
      gst_row_temp_file_write (file, extent->offset, block->data, block->size, error);
}

GstRowBlock *
gst_row_extent_read (GstRowTempFile *file, GstRowExtent extent, GError **error)
{
  g_autoptr (GstRowBlock) block = gst_row_block_new (extent.size);

  block->size = extent.size;
  return gst_row_temp_file_read (file, extent.offset, block->data, extent.size, error)
      ? g_steal_pointer (&block)
      : NULL;
}

static void
end_frame (GstRowFrames *self)
{
  const Header header = { self->open_tag,
    self->buffer->size - self->open_frame - sizeof header };

  memcpy (self->buffer->data + self->open_frame, &header, sizeof header);
}

gboolean
gst_row_frames_flush (GstRowFrames *self, GError **error)
{
  g_autoptr (GstRowBlock) buffer = NULL;
  GstRowExtent extent;

  if (self->buffer == NULL)
    return TRUE;
  end_frame (self);
  buffer = g_steal_pointer (&self->buffer);
  if (!gst_row_extent_write (self->file, buffer, &extent, error))
    return FALSE;
  g_array_append_val (self->extents, extent);
  return TRUE;
}

char *
gst_row_frames_start_frame (GstRowFrames *self, guint64 tag, gsize size, GError **error)
{
  size += sizeof (Header);
  if (self->buffer != NULL && self->buffer->size + size <= self->extent_size)
    end_frame (self);
  else if (gst_row_frames_flush (self, error))
    self->buffer = gst_row_block_new (MAX (size, self->extent_size));
  else
    return NULL;
  self->open_frame = self->buffer->size;
  self->open_tag = tag;
  self->buffer->size += sizeof (Header);
  return self->buffer->data + self->buffer->size;
}

void
gst_row_frames_release (GstRowFrames *self)
{
  for (guint i = 0; i < self->extents->len; i++) {
    const GstRowExtent *extent = &g_array_index (self->extents, GstRowExtent, i);

    gst_row_temp_file_release (self->file, extent->offset, extent->size);
  }
  g_array_set_size (self->extents, 0);
}

gboolean
gst_row_frames_append (GstRowFrames *self, GstRowFrames *more, GError **error)
{
  if (!gst_row_frames_flush (self, error))
    return FALSE;
  g_array_append_vals (self->extents, more->extents->data, more->extents->len);
  g_array_set_size (more->extents, 0);
  return TRUE;
}

gboolean
gst_row_frame_step (GstRowFrame *frame, GstRowBlock *block)
{
  const char *start = frame->block != NULL ? frame->end : block->data;
  Header header;

  if (start == block->data + block->size)
    return FALSE;
  memcpy (&header, start, sizeof header);
  start += sizeof header;
  *frame = (GstRowFrame){ header.tag, start, start + header.size, block };
  return TRUE;
}

gboolean
gst_row_frame_reader_advance (GstRowFrameReader *self, GError **error)
{
  const GArray *extents = self->frames->extents;
  GstRowBlock *block;

  if (self->frame.block != NULL && gst_row_frame_step (&self->frame, self->frame.block))
    return TRUE;
  gst_row_frame_reader_clear (self);
  if (self->next_extent == extents->len)
    return TRUE;
  block = gst_row_extent_read (self->frames->file,
      g_array_index (extents, GstRowExtent, self->next_extent++), error);
  return block != NULL && gst_row_frame_step (&self->frame, block);
}

void
gst_row_frame_reader_clear (GstRowFrameReader *self)
{
  g_clear_pointer (&self->frame.block, gst_row_owner_unref);
}

static void
clear_frame (gpointer frame)
{
  gst_row_owner_unref (((GstRowFrame *) frame)->block);
}

GArray *
gst_row_frame_list_new (void)
{
  GArray *list = g_array_new (FALSE, FALSE, sizeof (GstRowFrame));

  g_array_set_clear_func (list, clear_frame);
  return list;
}

gboolean
gst_row_frame_reader_take (GstRowFrameReader *self, GArray *list, GError **error)
{
  gst_row_owner_ref (self->frame.block);
  g_array_append_val (list, self->frame);
  return gst_row_frame_reader_advance (self, error);
}
