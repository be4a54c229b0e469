/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Bytes as hexadecimal digits, and UUIDs. */
#pragma once

#include "base/cell.h"

#define GST_ROW_UUID_SIZE 16

void gst_row_hex_write (const void *bytes, gsize size, GstRowBlock **out);
void gst_row_uuid_write (const void *bytes, GstRowBlock **out);

/* Reads \x00ff into @bytes, which has room for the cell. Text without \x is its own
 * bytes. Returns their number, or -1. */
gssize gst_row_binary_parse (GstRowCell cell, char *bytes);
gboolean gst_row_uuid_parse (GstRowCell cell, char bytes[GST_ROW_UUID_SIZE]);
