/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads an Arrow stream of record batches as JSON Lines. */
#pragma once

#include "base/block.h"
#include "formats/arrow/arrow-type.h"

typedef struct _GstRowArrowImport GstRowArrowImport;

/* Moves @stream into the import, or releases it on an error. */
GstRowArrowImport *gst_row_arrow_import_new (ArrowArrayStream *stream, GError **error);
void gst_row_arrow_import_free (GstRowArrowImport *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowArrowImport, gst_row_arrow_import_free)

/* The GstRowArrowField that would export each column. A nested one is text. */
const GArray *gst_row_arrow_import_get_fields (const GstRowArrowImport *self);
GstRowColumnType gst_row_arrow_import_get_column_type (
    const GstRowArrowImport *self, guint column);

/* Some whole lines, valid until the next call. None at the end, and NULL on an error. */
const GstRowBlock *gst_row_arrow_import_read (GstRowArrowImport *self, GError **error);
