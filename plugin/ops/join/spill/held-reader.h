/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads the rows of a spilled build side by their numbers, which ascend. It may lack
 * rows that nobody asks for. */
#pragma once

#include "spill/partitions.h"

typedef struct _GstRowHeldReader GstRowHeldReader;

/* A frame's tag in @held is the number of its batch's first row. */
GstRowHeldReader *gst_row_held_reader_new (const GstRowPartitions *held);
void gst_row_held_reader_free (GstRowHeldReader *self);

/* Sets *@owner to the record's GstRowOwner, which lasts until the next call. */
gboolean gst_row_held_reader_read (GstRowHeldReader *self, guint32 number,
    GstRowRecord *record, gpointer *owner, GError **error);
