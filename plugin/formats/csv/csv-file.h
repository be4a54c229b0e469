/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The functions that open CSV and TSV, for the table in formats/format.c. */
#pragma once

#include "formats/format.h"

GstRowStream *gst_row_csv_read (
    GstRowReader *bytes, const GstRowReadOptions *options, GError **error);
GstRowOutput *gst_row_csv_write (
    GstRowStream *rows, const GstRowWriteOptions *options, GError **error);
GstRowStream *gst_row_tsv_read (
    GstRowReader *bytes, const GstRowReadOptions *options, GError **error);
GstRowOutput *gst_row_tsv_write (
    GstRowStream *rows, const GstRowWriteOptions *options, GError **error);
