/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The functions that open JSON Lines, for the table in formats/format.c. */
#pragma once

#include "formats/format.h"

GstRowStream *gst_row_jsonl_read (
    GstRowReader *bytes, const GstRowReadOptions *options, GError **error);
/* The same, but an input that is one object with a list of rows needs the list's path. */
GstRowStream *gst_row_json_read (
    GstRowReader *bytes, const GstRowReadOptions *options, GError **error);
GstRowOutput *gst_row_jsonl_write (
    GstRowStream *rows, const GstRowWriteOptions *options, GError **error);
/* One array, with a row on each line. */
GstRowOutput *gst_row_json_write (
    GstRowStream *rows, const GstRowWriteOptions *options, GError **error);
