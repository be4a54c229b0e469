/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The structures of Arrow's C data and C stream interfaces, whose layout is fixed by
 * https://arrow.apache.org/docs/format/CDataInterface.html. One whose release is NULL has
 * been released, or moved elsewhere. */
#pragma once

#include <glib.h>

#define GST_ROW_ARROW_NULLABLE 2

typedef struct ArrowSchema ArrowSchema;
struct ArrowSchema {
  const char *format;
  const char *name;
  const char *metadata;
  gint64 flags;
  gint64 n_children;
  ArrowSchema **children;
  ArrowSchema *dictionary;
  void (*release) (ArrowSchema *self);
  void *private_data;
};

typedef struct ArrowArray ArrowArray;
struct ArrowArray {
  gint64 length;
  gint64 null_count;
  gint64 offset;
  gint64 n_buffers;
  gint64 n_children;
  const void **buffers;
  ArrowArray **children;
  ArrowArray *dictionary;
  void (*release) (ArrowArray *self);
  void *private_data;
};

typedef struct ArrowArrayStream ArrowArrayStream;
struct ArrowArrayStream {
  int (*get_schema) (ArrowArrayStream *self, ArrowSchema *out);
  int (*get_next) (ArrowArrayStream *self, ArrowArray *out);
  const char *(*get_last_error) (ArrowArrayStream *self);
  void (*release) (ArrowArrayStream *self);
  void *private_data;
};

#define GST_ROW_ARROW_INLINE_SIZE 12

/* A value of a string view or binary view. A short one lies in it, from @prefix on. */
typedef struct {
  gint32 size;
  char prefix[4];
  gint32 buffer;
  gint32 offset;
} GstRowArrowView;

/* For any of the three structures. */
#define gst_row_arrow_release(self) \
  ((self)->release != NULL ? (self)->release (self) : (void) 0)
