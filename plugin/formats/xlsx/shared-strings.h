/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The texts that a workbook's cells refer to by number. They are held in memory. */
#pragma once

#include "formats/xlsx/parts.h"

typedef struct {
  GString *texts;
  GArray *ends; /* of guint32 */
} GstRowSharedStrings;

void gst_row_shared_strings_init (GstRowSharedStrings *self);
void gst_row_shared_strings_clear (GstRowSharedStrings *self);

gboolean gst_row_shared_strings_read (GstRowSharedStrings *self, GstRowParts *parts,
    const char *path, GCancellable *cancellable, GError **error);
