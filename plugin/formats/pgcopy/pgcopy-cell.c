/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/pgcopy/pgcopy-cell.h"

#include "simd/simd.h"

static const char *
read_code (const char *at, const char *end, int base, char *out)
{
  int value = 0;

  end = MIN (end, at + (base == 8 ? 3 : 2));
  for (; at < end && g_ascii_isxdigit (*at) && g_ascii_xdigit_value (*at) < base; at++)
    value = value * base + g_ascii_xdigit_value (*at);
  *out = (char) value;
  return at;
}

/* Reads what follows a backslash, and returns its end. */
static const char *
read_escape (const char *at, const char *end, gboolean has_codes, char *out)
{
  static const char letters[] = "btnvfr"; /* in the order of their codes */
  const char *letter = *at != '\0' ? strchr (letters, *at) : NULL;

  if (*at >= '0' && *at <= '7')
    return read_code (at, has_codes ? end : at + 1, 8, out);
  if (*at == 'x' && at + 1 < end && g_ascii_isxdigit (at[1]))
    return read_code (at + 1, end, 16, out);
  *out = letter != NULL ? (char) ('\b' + (letter - letters)) : *at;
  return at + 1;
}

gssize
gst_row_pgcopy_unescape (char *bytes, gsize size, gboolean has_codes)
{
  const char *at = bytes, *end = bytes + size;
  char *out = bytes;
  guchar escaped_bits = 0;

  while (at < end) {
    if (*at == '\\' && at + 1 < end) {
      at = read_escape (at + 1, end, has_codes, out);
      escaped_bits |= *out++;
    } else {
      *out++ = *at++;
    }
  }
  if (escaped_bits >= 0x80 && !gst_row_simd_list ()[0]->is_utf8 (bytes, out - bytes))
    return -1;
  return out - bytes;
}

/* Whether there was a digit. */
static inline gboolean
skip_digits (const char **at, const char *end)
{
  const char *start = *at;

  while (*at < end && (guchar) (**at - '0') <= 9)
    ++*at;
  return *at > start;
}

gboolean
gst_row_pgcopy_is_json_number (const char *bytes, gsize size)
{
  const char *end = bytes + size, *at = bytes + (size > 0 && *bytes == '-');

  if (at < end && *at == '0')
    at++;
  else if (!skip_digits (&at, end))
    return FALSE;

  if (at < end && *at == '.') {
    at++;
    if (!skip_digits (&at, end))
      return FALSE;
  }
  if (at < end && (*at == 'e' || *at == 'E')) {
    at += 1 + (at + 1 < end && (at[1] == '+' || at[1] == '-'));
    if (!skip_digits (&at, end))
      return FALSE;
  }
  return at == end;
}
