/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The structs that hold a table's columns, which may outlive whatever made them. */
#pragma once

#include "formats/arrow/arrow-field.h"

/* @fields has a GstRowArrowField for each column. */
void gst_row_arrow_table_describe (GArray *fields, ArrowSchema *schema);

/* The reverse. Their types are yet to be checked. */
GArray *gst_row_arrow_table_read_fields (const ArrowSchema *schema, GError **error);

/* For a release function: its children and dictionary, which came from g_malloc(). */
void gst_row_arrow_schema_free_parts (ArrowSchema *schema);

/* A record batch whose children are yet to be filled. */
ArrowArray gst_row_arrow_table_make (gsize n_rows, guint n_columns);
