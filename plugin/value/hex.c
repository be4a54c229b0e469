/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "value/hex.h"

/* The bytes between the hyphens. */
static const guint8 uuid_groups[] = { 4, 2, 2, 2, 6 };

void
gst_row_hex_write (const void *bytes, gsize size, GstRowBlock **out)
{
  static const char digits[] = "0123456789abcdef";
  char *to = gst_row_block_reserve (out, 2 * size);

  for (const guint8 *from = bytes; from < (const guint8 *) bytes + size; from++) {
    *to++ = digits[*from >> 4];
    *to++ = digits[*from & 0xf];
  }
  (*out)->size += 2 * size;
}

void
gst_row_uuid_write (const void *bytes, GstRowBlock **out)
{
  for (guint i = 0, at = 0; at < GST_ROW_UUID_SIZE; at += uuid_groups[i++]) {
    gst_row_block_append (out, "-", i > 0);
    gst_row_hex_write ((const char *) bytes + at, uuid_groups[i], out);
  }
}

static gboolean
parse_hex (const char *digits, gsize size, char *bytes)
{
  for (gsize i = 0; i < size; i++, digits += 2) {
    int high = g_ascii_xdigit_value (digits[0]), low = g_ascii_xdigit_value (digits[1]);

    if (high < 0 || low < 0)
      return FALSE;
    bytes[i] = (char) (high << 4 | low);
  }
  return TRUE;
}

gssize
gst_row_binary_parse (GstRowCell cell, char *bytes)
{
  gssize size = (gssize) (cell.size / 2) - 1;

  if (size < 0 || memcmp (cell.bytes, "\\x", 2) != 0) {
    memmove (bytes, cell.bytes, cell.size);
    return cell.size;
  }
  return cell.size % 2 == 0 && parse_hex (cell.bytes + 2, size, bytes) ? size : -1;
}

gboolean
gst_row_uuid_parse (GstRowCell cell, char bytes[GST_ROW_UUID_SIZE])
{
  if (cell.size != 2 * GST_ROW_UUID_SIZE + strlen ("----"))
    return FALSE;
  for (gsize i = 0, at = 0; at < GST_ROW_UUID_SIZE; at += uuid_groups[i++]) {
    const char *group = cell.bytes + 2 * at + i;

    if ((i > 0 && group[-1] != '-') || !parse_hex (group, uuid_groups[i], bytes + at))
      return FALSE;
  }
  return TRUE;
}
