/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The texts of a workbook's rich values: places, stocks and pictures in cells. */
#pragma once

#include "formats/xlsx/relations.h"

/* Appends a text for each number that a cell's attribute vm can have, or NULL for a value
 * that is an error. @relations are the workbook's. */
gboolean gst_row_rich_values_read (GPtrArray *texts, GstRowParts *parts,
    GHashTable *relations, GCancellable *cancellable, GError **error);

/* @metadata counts from 1. */
const char *gst_row_rich_values_get (const GPtrArray *texts, guint metadata);
