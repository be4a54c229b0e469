/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The file, and the sheet in it, that a sink's properties name. */
#pragma once

#include "elements/file-options.h"
#include "pads/element.h"

typedef struct {
  char *path;
  const char *sheet; /* or NULL; it points into the location */
  char *name;        /* of both, for messages */
  GstRowFileKind kind;
} GstRowOutputFile;

/* Fails on a name that is not written. @self starts zeroed, and needs clearing even then.
 */
gboolean gst_row_output_file_init (GstRowOutputFile *self, const GstRowFileOptions *given,
    GstRowElement *sink, GError **error);
void gst_row_output_file_clear (GstRowOutputFile *self);
