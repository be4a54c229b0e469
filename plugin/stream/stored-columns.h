/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gives a dataset's columns back what its table does not keep. */
#pragma once

#include "row/schema.h"
#include "stream/stream.h"

/* Under this key, Python leaves a GVariant on the element that reads datasets. It has a
 * list for each of them, and in that for each column its name, traits and type. */
#define GST_ROW_STORED_COLUMNS_KEY "gst-row-stored-columns"

/* Under this key, an element leaves the GstRowSchema of what it wrote to a table. */
#define GST_ROW_WRITTEN_COLUMNS_KEY "gst-row-written-columns"

/* The native type of timestamps that a table holds as text, since it would round them. */
#define GST_ROW_NANOSECONDS_AS_TEXT "text:TIMESTAMP_NS"

/* Changes the columns of @schema, which is that of the dataset @input. @stored may be
 * NULL. */
void gst_row_stored_columns_restore (GVariant *stored, guint input, GstRowSchema *schema);

/* Does so for the only dataset. Takes @input, and returns it if either is NULL. */
GstRowStream *gst_row_stored_columns_new (GstRowStream *input, GVariant *stored);
