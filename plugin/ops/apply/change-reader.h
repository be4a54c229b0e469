/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns each row of the changes into an edit of its own. */
#pragma once

#include "ops/apply/apply-columns.h"
#include "ops/apply/version.h"

typedef struct _GstRowChangeReader GstRowChangeReader;

/* @columns and @versions outlive it. */
GstRowChangeReader *gst_row_change_reader_new (
    GstRowApplyColumns *columns, GstRowVersions *versions, GstRowBlanks blanks);
void gst_row_change_reader_free (GstRowChangeReader *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowChangeReader, gst_row_change_reader_free)

/* *@edit lasts until the next call. The error lacks the row's place. */
gboolean gst_row_change_reader_read (GstRowChangeReader *self, const GstRowRecord *record,
    guint32 number, gboolean is_deletion, GstRowCell *edit, GError **error);
