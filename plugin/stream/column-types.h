/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A stream that applies the column-types property. */
#pragma once

#include "stream/stream.h"

/* The first member of what an input knows of others with the same types. */
typedef struct _GstRowTypeSharing GstRowTypeSharing;
struct _GstRowTypeSharing {
  /* Notes that this input lacks @name. Returns TRUE once all are known to lack it. */
  gboolean (*is_nowhere) (GstRowTypeSharing *self, const char *name);
};

/* Gives columns of @input the types that the property column-types lists, by name or in
 * order from the first. Takes @input and @sharing, also on a failure. @sharing may be
 * NULL, and is freed with g_free(). */
GstRowStream *gst_row_column_types_new (
    GstRowStream *input, const char *types, GstRowTypeSharing *sharing, GError **error);
