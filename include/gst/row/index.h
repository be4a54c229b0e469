/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <gst/row/sink.h>

G_BEGIN_DECLS

/**
 * GstRowIndex:
 *
 * An immutable hash table with its rows. Build it once and set it as the `index` of any
 * number of `hashjoin` elements, also in several threads at once.
 */
typedef struct _GstRowIndex GstRowIndex;

#define GST_TYPE_ROW_INDEX (gst_row_index_get_type ())

GType gst_row_index_get_type (void);

GstRowIndex *gst_row_index_new (GstRowSink *rows, const char *on,
    const GstStructure *key_properties, GCancellable *cancellable, GError **error);
GstRowIndex *gst_row_index_ref (GstRowIndex *self);
void gst_row_index_unref (GstRowIndex *self);

guint64 gst_row_index_get_n_rows (const GstRowIndex *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowIndex, gst_row_index_unref)

G_END_DECLS
