/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A row's version: its value in the column latest, as bytes in the order of the values.
 */
#pragma once

#include "row/side.h"
#include "value/value-key.h"

typedef struct {
  GstRowKeyType type; /* text until a column's type or the first cell tells */
  GstRowNotation notations[2];
  GstRowConvention conventions[2];
} GstRowVersions;

/* Puts the version of @cell, which has no escapes, in *@out. That of a blank is empty,
 * and so is older than all others. */
gboolean gst_row_versions_read (GstRowVersions *self, GstRowSide side, GstRowCell cell,
    GstRowBlock **out, GError **error);
