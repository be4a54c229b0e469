/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The properties that decoders, encoders and the file elements share. */
#pragma once

#include "formats/csv/csv.h"
#include "formats/jsonl/jsonl.h"
#include "pads/element.h"

/* Over GstRowDecoderOptions. */
extern const GstRowOption gst_row_decoder_options[];

/* Over GstRowEncoderOptions: for all formats, for those that need not be UTF-8, and for
 * those with a header. */
extern const GstRowOption gst_row_encoder_options[];
extern const GstRowOption gst_row_output_encoding_options[];
extern const GstRowOption gst_row_late_column_options[];

/* Over GstRowCsvOptions. */
extern const GstRowOption gst_row_csv_reading_options[];
extern const GstRowOption gst_row_csv_writing_options[];

/* Over GstRowJsonlOptions. */
extern const GstRowOption gst_row_jsonl_reading_options[];
