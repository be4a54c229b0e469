/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An input is a byte of options, a byte for the size of a read, and a CSV file. */
#include "fuzz/fuzz.h"

static GstRowParser *
new_parser (gconstpointer options)
{
  return gst_row_csv_parser_new (options, (GstRowWarnings){ 0 }, NULL);
}

static GstRowCsvOptions
choose_options (guint8 bits)
{
  static char *const delimiters[] = { NULL, NULL, ",", ";" };
  static const int skips[] = { GST_ROW_SKIP_LINES_AUTO, GST_ROW_SKIP_LINES_AUTO, 0, 1 };

  return (GstRowCsvOptions){ .delimiter = delimiters[bits & 3],
    .skip_lines = skips[bits >> 2 & 3],
    .header = (bits & 0x10) == 0,
    .null_text = bits & 0x20 ? "NA" : NULL,
    .columns = bits & 0x40 ? "x,y" : NULL };
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  GstRowCsvOptions options, plain;
  FuzzInput input;

  if (size < 2)
    return 0;
  options = choose_options (data[0]);
  plain = (GstRowCsvOptions){ .delimiter = data[0] & 0x80 ? "tab" : ",",
    .header = TRUE,
    .null_text = options.null_text,
    .is_quote_set = TRUE };
  input = (FuzzInput){ (const char *) data + 2, size - 2, new_parser, &options,
    .null_is_empty = options.null_text == NULL };

  if (fuzz_check_readings (&input, data[1] + 1 + size / 16))
    fuzz_check_round_trip (&input, gst_row_csv_formatter_new (&plain, NULL), &plain);
  return 0;
}
