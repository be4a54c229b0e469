/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An input is a byte for the size of a read and the options, and a JSON file. */
#include "formats/jsonl/jsonl.h"

#include "fuzz/fuzz.h"

static GstRowParser *
new_parser (gconstpointer options)
{
  return gst_row_jsonl_parser_new (options, NULL);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  static const char *const paths[] = { NULL, NULL, "a", "a.b" };
  GstRowJsonlOptions options, plain;
  FuzzInput input;

  if (size < 1)
    return 0;
  options = plain = (GstRowJsonlOptions){ .columns = data[0] & 0x80 ? "b,a" : NULL };
  options.member = (char *) paths[data[0] >> 5 & 3];
  options.refuses_wrapper = (data[0] & 0x20) != 0;
  input = (FuzzInput){ (const char *) data + 1, size - 1, new_parser, &options };

  if (fuzz_check_readings (&input, (data[0] & 0x1f) + 1 + size / 32))
    fuzz_check_round_trip (&input, gst_row_jsonl_formatter_new (), &plain);
  return 0;
}
