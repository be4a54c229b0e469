/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Filters one stream's rows, and picks, renames and computes its columns. */
#pragma once

#include "base/warning.h"
#include "stream/stream.h"
#include "value/value-key.h"

/* Either string may be NULL. @where sees the input's columns. */
typedef struct {
  char *where;
  char *select;
  GstRowNotation notation;
} GstRowSelectOptions;

/* Takes @input, even if it fails. */
GstRowStream *gst_row_select_stream_new (
    GstRowStream *input, const GstRowSelectOptions *options, GError **error);
