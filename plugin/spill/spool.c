/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "spill/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/error.h"

/* Blocks are read back whole, so they stay small whatever the budget is. */
#define MAX_ARENA_LIMIT ((guint64) 1 << 20)

struct _GstRowSpool {
  GstRowBudget budget;
  int file; /* or -1; holds the earlier blocks, each after its size */
  guint64 file_size;
  GstRowArena *arena; /* holds the later blocks */
};

static void
start_arena (GstRowSpool *self)
{
  g_clear_pointer (&self->arena, gst_row_owner_unref);
  self->arena = gst_row_arena_new (MIN (self->budget.limit, MAX_ARENA_LIMIT));
}

GstRowSpool *
gst_row_spool_new (GstRowBudget budget)
{
  GstRowSpool *self = g_new0 (GstRowSpool, 1);

  self->budget = budget;
  self->file = -1;
  start_arena (self);
  return self;
}

void
gst_row_spool_free (GstRowSpool *self)
{
  if (self->file >= 0)
    close (self->file);
  gst_row_owner_unref (self->arena);
  g_free (self);
}

static gboolean
fail_on_disk (GstRowSpool *self, const char *doing, GError **error)
{
  const char *cause = g_strerror (errno);

  return gst_row_fail (error, IO,
      "cannot %s a temporary file in %s: %s.\n"
      "Set {temp-dir} to a folder with room[, or raise {memory-limit}].",
      doing, self->budget.temp_dir, cause);
}

static int
open_nameless (const char *folder)
{
  g_autofree char *path = NULL;
  int file = open (folder, O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, 0600);

  if (file >= 0 || errno != EOPNOTSUPP)
    return file;

  /* Network file systems cannot make a file without a name. */
  path = g_build_filename (folder, "rowjoin-XXXXXX", NULL);
  file = g_mkstemp_full (path, O_RDWR | O_CLOEXEC, 0600);
  if (file >= 0)
    g_unlink (path);
  return file;
}

/* A short count from a regular file means a full disk. */
static gboolean
write_block (GstRowSpool *self, const GstRowBlock *block)
{
  struct iovec pieces[] = { { (void *) &block->size, sizeof block->size },
    { block->data, block->size } };
  gssize size = sizeof block->size + block->size;

  errno = ENOSPC;
  self->file_size += size;
  return writev (self->file, pieces, G_N_ELEMENTS (pieces)) == size;
}

gboolean
gst_row_spool_flush (GstRowSpool *self, GError **error)
{
  if (self->file < 0 && (self->file = open_nameless (self->budget.temp_dir)) < 0)
    return fail_on_disk (self, "make", error);
  for (guint i = 0; i < self->arena->blocks->len; i++)
    if (!write_block (self, self->arena->blocks->pdata[i]))
      return fail_on_disk (self, "write", error);
  start_arena (self);
  return TRUE;
}

static inline gboolean
make_room (GstRowSpool *self, GError **error)
{
  return G_LIKELY (self->arena->size <= MAX (self->budget.limit, 1 << 10)) ||
      gst_row_spool_flush (self, error);
}

gboolean
gst_row_spool_add (
    GstRowSpool *self, const GstRowRecord *records, guint n_records, GError **error)
{
  for (guint i = 0; i < n_records; i++) {
    if (!make_room (self, error))
      return FALSE;
    gst_row_arena_add (self->arena, &records[i], NULL);
  }
  return TRUE;
}

gboolean
gst_row_spool_add_packed (GstRowSpool *self, const GstRowPacked *packed, GError **error)
{
  gsize size = gst_row_packed_size (packed);

  if (!make_room (self, error))
    return FALSE;
  gst_row_copy_padded (
      gst_row_arena_allocate (self->arena, size), (const char *) packed, size);
  return TRUE;
}

static gboolean
read_exactly (
    GstRowSpool *self, GstRowSpoolCursor *cursor, void *bytes, gsize size, GError **error)
{
  errno = EIO;
  if (pread (self->file, bytes, size, cursor->file_offset) != (gssize) size)
    return fail_on_disk (self, "read", error);
  cursor->file_offset += size;
  return TRUE;
}

GstRowBlock *
gst_row_spool_read_block (GstRowSpool *self, GstRowSpoolCursor *cursor, GError **error)
{
  g_autoptr (GstRowBlock) block = NULL;
  gsize size;

  if (cursor->file_offset == self->file_size)
    return cursor->block < self->arena->blocks->len
        ? gst_row_owner_ref (self->arena->blocks->pdata[cursor->block++])
        : NULL;

  if (!read_exactly (self, cursor, &size, sizeof size, error))
    return NULL;
  block = gst_row_block_new (size);
  block->size = size;
  return read_exactly (self, cursor, block->data, size, error) ? g_steal_pointer (&block)
                                                               : NULL;
}

GstRowBatch *
gst_row_spool_read (
    GstRowSpool *self, GstRowSpoolCursor *cursor, GstRowSchema *schema, GError **error)
{
  g_autoptr (GstRowBlock) block = gst_row_spool_read_block (self, cursor, error);
  GstRowBatch *batch;

  if (block == NULL)
    return NULL;

  batch = gst_row_batch_new (schema, NULL, block->size / sizeof (GstRowPacked));
  gst_row_batch_pin (batch, block);
  for (gsize at = 0; at < block->size;) {
    const GstRowPacked *packed = (const GstRowPacked *) (block->data + at);

    batch->records[batch->n_rows++] = gst_row_packed_record (packed);
    at += gst_row_packed_size (packed);
  }
  return batch;
}
