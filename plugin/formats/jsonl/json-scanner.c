/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/jsonl/json-scanner.h"

#define UNICODE_ESCAPE_SIZE 6

void
gst_row_json_scanner_init (GstRowJsonScanner *self, const GstRowText *text, gsize size)
{
  gsize marks_size = GST_ROW_JSON_MARKS_SIZE (size);
  GstRowBlock *marks = gst_row_block_new (2 * marks_size);
  guint8 *bits = (guint8 *) marks->data;

  *self = (GstRowJsonScanner){ { text->bytes, size, bits, bits + marks_size },
    .marks = marks };
  text->simd->scan_json (&self->scan);
}

void
gst_row_json_scanner_clear (GstRowJsonScanner *self)
{
  g_clear_pointer (&self->marks, gst_row_owner_unref);
  g_clear_error (&self->fault);
}

gsize
gst_row_json_fail (
    GstRowJsonScanner *self, gsize at, GstRowError code, const char *format, ...)
{
  va_list arguments;

  if (at >= self->scan.size)
    return 0;
  va_start (arguments, format);
  self->fault = gst_row_error_new_valist (code, format, arguments);
  va_end (arguments);
  self->fault_at = at;
  return 0;
}

static const char *
advise_on (char found)
{
  switch (found) {
    case '\0':
      return "If this is text at all, name its encoding, as in {encoding=utf-16le}.";
    case '\'':
      return "JSON has only double quotes.";
    case 'N':
      return "JSON has no None: write null.";
    default:
      return "Mend the JSON there, or check that the input is JSON Lines.";
  }
}

gsize
gst_row_json_fail_expecting (GstRowJsonScanner *self, gsize at, const char *wanted)
{
  const char *byte = self->scan.text + at;
  g_autofree char *found = NULL;

  if (at >= self->scan.size)
    return 0;
  found = *byte == '\n' || *byte == '\r'
      ? g_strdup ("the end of the line")
      : gst_row_quote (byte, g_utf8_next_char (byte) - byte);
  gst_row_json_fail (
      self, at, GST_ROW_ERROR_FORMAT, "expected %s, but found %s.", wanted, found);
  gst_row_error_advise (&self->fault, advise_on (*byte));
  return 0;
}

gsize
gst_row_json_fail_on_depth (GstRowJsonScanner *self, gsize at)
{
  return gst_row_json_fail (self, at, GST_ROW_ERROR_LIMIT,
      "arrays and objects are nested more than %d deep, which is the limit.",
      GST_ROW_JSON_MAX_DEPTH);
}

/* Strings */

static gsize
scan_code_unit (GstRowJsonScanner *self, gsize at, guint *unit)
{
  *unit = 0;
  for (gsize i = at + 2; i < at + UNICODE_ESCAPE_SIZE; i++) {
    int digit = g_ascii_xdigit_value (self->scan.text[i]);

    if (digit < 0)
      return gst_row_json_fail_expecting (self, i, "four hexadecimal digits after \\u");
    *unit = *unit << 4 | digit;
  }
  return at + UNICODE_ESCAPE_SIZE;
}

/* Half of a surrogate pair is refused, since no UTF-8 stands for it. */
static gsize
scan_unicode_escape (GstRowJsonScanner *self, gsize at)
{
  const char *text = self->scan.text;
  guint first, second = 0;
  gsize end = scan_code_unit (self, at, &first);

  if (end == 0 || (first & 0xf800) != 0xd800)
    return end;
  if (end + 1 >= self->scan.size)
    return 0;
  if (first < 0xdc00 && text[end] == '\\' && text[end + 1] == 'u')
    end = scan_code_unit (self, end, &second);
  if (end == 0 || (second & 0xfc00) == 0xdc00)
    return end;
  return gst_row_json_fail (self, end - 1, GST_ROW_ERROR_ENCODING,
      "\\u%04x is half of a character.\n"
      "The text was probably cut short there: remove the escape, or write \\ufffd.",
      first);
}

static gsize
scan_escape (GstRowJsonScanner *self, gsize at)
{
  switch (self->scan.text[at + 1]) {
    case '"':
    case '\\':
    case '/':
    case 'b':
    case 'f':
    case 'n':
    case 'r':
    case 't':
      return at + 2;
    case 'u':
      return scan_unicode_escape (self, at);
    default:
      return gst_row_json_fail (self, at + 1, GST_ROW_ERROR_FORMAT,
          "a backslash starts no escape that JSON has.\n"
          "Write a backslash within a string as \\\\.");
  }
}

static gsize
fail_on_control (GstRowJsonScanner *self, gsize at)
{
  char byte = self->scan.text[at];

  if (byte == '\n' || byte == '\r')
    return gst_row_json_fail (self, at, GST_ROW_ERROR_FORMAT,
        "a string is not closed on its line.\n"
        "Check that the line is whole, and write a line break within a string as \\n.");
  return gst_row_json_fail (self, at, GST_ROW_ERROR_FORMAT,
      "a string contains the control character 0x%02x.\nWrite it as \\u%04x.", byte,
      byte);
}

gsize
gst_row_json_scan_escape (GstRowJsonScanner *self, gsize at)
{
  return self->scan.text[at] == '\\' ? scan_escape (self, at)
                                     : fail_on_control (self, at);
}

/* The rest of a string, from one of its stops. */
gsize
gst_row_json_scan_escapes (GstRowJsonScanner *self, gsize at)
{
  while (at < self->scan.size) {
    if (self->scan.text[at] == '"')
      return at + 1;
    at = gst_row_json_scan_escape (self, at);
    if (at == 0)
      break;
    at = gst_row_json_find_mark (self->scan.string_stops, at);
  }
  return 0;
}

gsize
gst_row_json_scan_name (GstRowJsonScanner *self, gsize at, GstRowCell *name)
{
  at = gst_row_json_skip_space (self, at);
  if (self->scan.text[at] != '"')
    return gst_row_json_fail_expecting (self, at, "a name in double quotes");
  at = gst_row_json_scan_value (self, at, 0, name);
  if (at == 0)
    return 0;

  at = gst_row_json_skip_space (self, at);
  if (at >= self->scan.size || self->scan.text[at] != ':')
    return gst_row_json_fail_expecting (self, at, "a colon after the name");
  return gst_row_json_skip_space (self, at + 1);
}

/* Other values */

gsize
gst_row_json_scan_exponent (GstRowJsonScanner *self, gsize at)
{
  char sign = self->scan.text[at + 1];

  return gst_row_json_scan_digits (self, at + 1 + (sign == '+' || sign == '-'));
}

static gsize
scan_word (GstRowJsonScanner *self, gsize at, const char *word)
{
  for (const char *letter = word; *letter != '\0'; letter++, at++)
    if (self->scan.text[at] != *letter)
      return gst_row_json_fail_expecting (self, at, word);
  return at;
}

static gsize
scan_container (GstRowJsonScanner *self, gsize at, guint depth, char closer)
{
  const char *text = self->scan.text;
  GstRowCell unused;

  if (depth > GST_ROW_JSON_MAX_DEPTH)
    return gst_row_json_fail_on_depth (self, at);

  at = gst_row_json_skip_space (self, at + 1);
  if (text[at] == closer)
    return at + 1;

  while (at < self->scan.size) {
    if (closer == '}' && (at = gst_row_json_scan_name (self, at, &unused)) == 0)
      break;
    if ((at = gst_row_json_scan_value (self, at, depth, &unused)) == 0)
      break;
    at = gst_row_json_skip_space (self, at);
    if (text[at] == closer)
      return at + 1;
    if (text[at] != ',')
      return gst_row_json_fail_expecting (
          self, at, closer == '}' ? "a comma or }" : "a comma or ]");
    at = gst_row_json_skip_space (self, at + 1);
  }
  return 0;
}

gsize
gst_row_json_scan_other (GstRowJsonScanner *self, gsize at, guint depth)
{
  if (at >= self->scan.size)
    return 0;

  switch (self->scan.text[at]) {
    case '-':
      return self->scan.text[at + 1] == 'I' ? scan_word (self, at, "-Infinity")
                                            : gst_row_json_scan_unsigned (self, at + 1);
    /* Not JSON, but Python writes these for floats. */
    case 'I':
      return scan_word (self, at, "Infinity");
    case 'N':
      return self->scan.text[at + 1] == 'o'
          ? gst_row_json_fail_expecting (self, at, "a value")
          : scan_word (self, at, "NaN");
    case 't':
      return scan_word (self, at, "true");
    case 'f':
      return scan_word (self, at, "false");
    case 'n':
      return scan_word (self, at, "null");
    case '[':
      return scan_container (self, at, depth + 1, ']');
    case '{':
      return scan_container (self, at, depth + 1, '}');
    default:
      return gst_row_json_fail_expecting (self, at, "a value");
  }
}
