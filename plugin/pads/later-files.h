/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Notices that pushed bytes are several files, each of which may have a header. A file
 * starts with each buffer of multifilesrc, and with each stream-start event. */
#pragma once

#include "pads/inlet.h"

typedef struct _GstRowLaterFiles GstRowLaterFiles;

/* Before anything is pushed to @inlet. */
GstRowLaterFiles *gst_row_later_files_new (GstRowInlet *inlet);
void gst_row_later_files_free (GstRowLaterFiles *self);

/* For each buffer before its bytes are used, and with NULL at the end. Fails if a later
 * file starts with the first one's line, and warns once if it starts otherwise. */
gboolean gst_row_later_files_check (
    GstRowLaterFiles *self, GstBuffer *buffer, GError **error);

/* In inlet-adapters.c: has a reader of an inlet do this check. */
void gst_row_inlet_reader_expect_header (GstRowReader *reader);
