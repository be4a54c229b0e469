/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Frames: byte strings with a tag each, which are added to a temporary file and then read
 * in their order. They lie in extents of whole frames, which any thread may read. */
#pragma once

#include "base/block.h"
#include "spill/temp-file.h"

typedef struct {
  guint64 offset, size;
} GstRowExtent;

typedef struct {
  GstRowTempFile *file;
  GArray *extents;   /* complete after a flush */
  gsize extent_size; /* unless one frame is larger */

  /*< private >*/
  GstRowBlock *buffer; /* or NULL */
  gsize open_frame;    /* where the latest starts in it */
  guint64 open_tag;
} GstRowFrames;

typedef struct {
  guint64 tag;
  const char *start, *end;
  GstRowBlock *block; /* that has them */
} GstRowFrame;

void gst_row_frames_init (GstRowFrames *self, GstRowTempFile *file, gsize extent_size);
/* Does nothing to all zeros. */
void gst_row_frames_clear (GstRowFrames *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstRowFrames, gst_row_frames_clear)

char *gst_row_frames_start_frame (
    GstRowFrames *self, guint64 tag, gsize size, GError **error);

/* Room in a block for @size bytes that stay together, in the latest frame if that has
 * @tag and space, and else in a new one. NULL on an error. */
static inline char *
gst_row_frames_reserve (GstRowFrames *self, guint64 tag, gsize size, GError **error)
{
  if (G_LIKELY (self->buffer != NULL && self->open_tag == tag &&
          self->buffer->size + size <= self->extent_size))
    return self->buffer->data + self->buffer->size;
  return gst_row_frames_start_frame (self, tag, size, error);
}

/* That room has been filled up to @end. */
static inline void
gst_row_frames_commit (GstRowFrames *self, const char *end)
{
  self->buffer->size = end - self->buffer->data;
}

gboolean gst_row_frames_flush (GstRowFrames *self, GError **error);

/* Drops all frames, which are flushed, and gives their room back to the file. */
void gst_row_frames_release (GstRowFrames *self);

/* Moves the frames of @more, which are flushed and in the same file, to the end. */
gboolean gst_row_frames_append (GstRowFrames *self, GstRowFrames *more, GError **error);

/* Writes @block as an extent of its own. */
gboolean gst_row_extent_write (
    GstRowTempFile *file, const GstRowBlock *block, GstRowExtent *extent, GError **error);
GstRowBlock *gst_row_extent_read (
    GstRowTempFile *file, GstRowExtent extent, GError **error);

/* Sets @frame to the first of an extent's @block if it is all zeros, and else to the
 * next. Returns FALSE after the last. */
gboolean gst_row_frame_step (GstRowFrame *frame, GstRowBlock *block);

/* Goes through flushed frames, which outlive it. */
typedef struct {
  const GstRowFrames *frames;
  GstRowFrame
      frame; /* the reader has a reference to its block, which is NULL at the end */

  /*< private >*/
  guint next_extent;
} GstRowFrameReader;

/* Moves to the first frame, or to the next. */
gboolean gst_row_frame_reader_advance (GstRowFrameReader *self, GError **error);
void gst_row_frame_reader_clear (GstRowFrameReader *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstRowFrameReader, gst_row_frame_reader_clear)

static inline gboolean
gst_row_frame_reader_is_at (const GstRowFrameReader *self, guint64 tag)
{
  return self->frame.block != NULL && self->frame.tag == tag;
}

/* An array of GstRowFrame that holds their blocks. */
GArray *gst_row_frame_list_new (void);

/* Appends the frame to such a @list, and moves to the next. */
gboolean gst_row_frame_reader_take (
    GstRowFrameReader *self, GArray *list, GError **error);
