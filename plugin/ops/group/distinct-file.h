/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The values of count(distinct x) that do not fit in memory. They lie in chunks, as
 * entries: a guint32 with the size, and then the bytes. Any thread may add a chunk. */
#pragma once

#include <gio/gio.h>

#include "base/cell.h"
#include "spill/budget.h"

typedef struct _GstRowDistinctFile GstRowDistinctFile;

typedef struct {
  guint64 offset, size;
} GstRowDistinctChunk;

/* @budget is for the @n_sets sets of one group, and again for sorting one. */
GstRowDistinctFile *gst_row_distinct_file_new (GstRowBudget budget, guint n_sets);
void gst_row_distinct_file_free (GstRowDistinctFile *self);

/* The memory that one set may take. */
gsize gst_row_distinct_file_get_set_limit (const GstRowDistinctFile *self);

/* Empties @entries into a chunk. An error waits for the next count. */
GstRowDistinctChunk gst_row_distinct_file_add (
    GstRowDistinctFile *self, GstRowBlock *entries);

/* How many different values @chunks have. */
gboolean gst_row_distinct_file_count (GstRowDistinctFile *self,
    const GstRowDistinctChunk *chunks, gsize n_chunks, guint64 *count,
    GCancellable *cancellable, GError **error);

static inline void
gst_row_distinct_entry_write (GstRowCell value, GstRowBlock **out)
{
  gst_row_block_append (out, &value.size, sizeof value.size);
  gst_row_block_append (out, value.bytes, value.size);
}

/* Moves *@at past the entry. */
static inline GstRowCell
gst_row_distinct_entry_read (const char **at)
{
  GstRowCell value = { *at + sizeof value.size, 0, GST_ROW_SPELLING_TEXT };

  memcpy (&value.size, *at, sizeof value.size);
  *at = value.bytes + value.size;
  return value;
}
