/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The properties that decoders, encoders and the file elements share. */
#pragma once

#include "formats/csv/csv.h"
#include "formats/format.h"
#include "formats/jsonl/jsonl.h"
#include "pads/element.h"

/* Members of GstRowDecoderOptions. */
extern const GstRowOption gst_row_decoder_options[];

/* Members of GstRowEncoderOptions: for all formats, for formats that need not be UTF-8,
 * and for formats with a header. */
extern const GstRowOption gst_row_encoder_options[];
extern const GstRowOption gst_row_output_encoding_options[];
extern const GstRowOption gst_row_late_column_options[];

/* Members of GstRowCsvOptions. */
extern const GstRowOption gst_row_csv_reading_options[];
extern const GstRowOption gst_row_csv_writing_options[];

/* Members of GstRowSheetOptions. */
extern const GstRowOption gst_row_sheet_reading_options[];

/* Members of GstRowJsonlOptions. */
extern const GstRowOption gst_row_jsonl_reading_options[];

/* The reading options of @element, with a note of those that the user has set. */
GstRowCsvOptions gst_row_csv_options_settle (
    const GstRowCsvOptions *options, GstRowElement *element);
/* The same for writing. */
GstRowCsvOptions gst_row_csv_writing_options_settle (
    const GstRowCsvOptions *options, GstRowElement *element);
