/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The interfaces for bytes: decoders read a GstRowReader, encoders are a GstRowOutput. */
#pragma once

#include <gio/gio.h>

#include "base/block.h"

/* The first member of a source of bytes. */
typedef struct _GstRowReader GstRowReader;
struct _GstRowReader {
  /* As read(2): blocks only while it has nothing, and gives 0 at the end and -1 on an
   * error. An input that was cut off is an error, not an end. */
  gssize (*read) (GstRowReader *self, char *buffer, gsize size, GCancellable *cancellable,
      GError **error);
  /* Optional. No more bytes are needed. */
  void (*close) (GstRowReader *self);
  void (*free) (GstRowReader *self);
  const char *name;     /* for messages; lives as long as the reader */
  gboolean never_waits; /* for anything but a disk */
  guint64 file_size;    /* of the file behind it, or 0 if unknown */
  /* Optional, for random access; file_size is then exact. Reads all @size bytes at
   * @offset, which lie within the file, or fails. Several threads may call it at once.
   * It does not move read(). Unless the reader
   * never_waits, each call costs a round trip, so callers ask for large ranges. */
  gboolean (*read_at) (GstRowReader *self, guint64 offset, char *buffer, gsize size,
      GCancellable *cancellable, GError **error);
  /* Optional. A regular file whose bytes from its offset on are those that remain, or -1.
   * Moving the offset moves the reader. */
  int (*get_direct_fd) (GstRowReader *self);
};

static inline int
gst_row_reader_get_direct_fd (GstRowReader *self)
{
  return self->get_direct_fd != NULL ? self->get_direct_fd (self) : -1;
}

static inline void
gst_row_reader_close (GstRowReader *self)
{
  if (self->close != NULL)
    self->close (self);
}

static inline void
gst_row_reader_free (GstRowReader *self)
{
  self->free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowReader, gst_row_reader_free)

/* The first member of a producer of bytes: an encoder, or a compressor after one. */
typedef struct _GstRowOutput GstRowOutput;
struct _GstRowOutput {
  /* The next block. Returns NULL at the end, and NULL with @error set on a failure. */
  GstRowBlock *(*next) (GstRowOutput *self, GCancellable *cancellable, GError **error);
  /* No more bytes are needed. */
  void (*close) (GstRowOutput *self);
  void (*free) (GstRowOutput *self);
  gboolean
      never_waits; /* set by next(): the call after it waits for nothing but a disk */
};

static inline void
gst_row_output_free (GstRowOutput *self)
{
  self->free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowOutput, gst_row_output_free)
