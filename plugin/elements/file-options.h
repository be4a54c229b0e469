/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The properties that rowfilesrc and rowfilesink share. */
#pragma once

#include "formats/format.h"
#include "pads/options.h"

typedef struct {
  char *location;
  GstRowFileKind kind;
} GstRowFileOptions;

extern const GstRowOption gst_row_location_options[];
extern const GstRowOption gst_row_file_kind_options[];

/* The format and compression to use. Fails without a location. */
gboolean gst_row_file_options_settle (
    const GstRowFileOptions *self, GstRowFileKind *kind, GError **error);
