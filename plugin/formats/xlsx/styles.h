/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The number format of each style that a cell can have. */
#pragma once

#include "formats/xlsx/number-format.h"
#include "formats/xlsx/parts.h"

typedef struct {
  GHashTable *by_id;   /* owns the formats */
  GPtrArray *by_style; /* of GstRowNumberFormat */
} GstRowStyles;

void gst_row_styles_init (GstRowStyles *self);
void gst_row_styles_clear (GstRowStyles *self);

gboolean gst_row_styles_read (GstRowStyles *self, GstRowParts *parts, const char *path,
    GCancellable *cancellable, GError **error);

static inline const GstRowNumberFormat *
gst_row_styles_get (const GstRowStyles *self, guint style)
{
  static const GstRowNumberFormat general;

  return style < self->by_style->len ? self->by_style->pdata[style] : &general;
}
