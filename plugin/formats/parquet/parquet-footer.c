/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/parquet-footer.h"

#include <string.h>

#include "base/error.h"

/* A label in Thrift's compact form is a kind, a flag for the zone, and then the unit. */
#define TIME '\x7c'
#define TIMESTAMP '\x8c'
#define HAS_ZONE '\x11'
#define HAS_NO_ZONE '\x12'
#define NANOSECONDS "\x1c\x3c\0\0\0"
#define LABEL_SIZE (2 + sizeof NANOSECONDS)

/* The footer's size, and the magic bytes. */
#define TAIL_SIZE 8

static gboolean
is_label (const char *bytes)
{
  return (bytes[0] == TIME || bytes[0] == TIMESTAMP) &&
      (bytes[1] == HAS_ZONE || bytes[1] == HAS_NO_ZONE) &&
      memcmp (bytes + 2, NANOSECONDS, sizeof NANOSECONDS) == 0;
}

/* The schema is first in the footer, so the first labels are no statistics that look
 * alike. */
gboolean
gst_row_parquet_relabel_nanoseconds (
    GstRowTempFile *file, guint64 size, const GArray *have_zones, GError **error)
{
  g_autofree char *footer = NULL;
  guint32 footer_size;
  guint64 start;
  guint n_found = 0;

  if (!gst_row_temp_file_read (
          file, size - TAIL_SIZE, &footer_size, sizeof footer_size, error))
    return FALSE;
  footer_size = MIN (GUINT32_FROM_LE (footer_size), size - TAIL_SIZE);
  start = size - TAIL_SIZE - footer_size;
  footer = g_malloc (footer_size);
  if (!gst_row_temp_file_read (file, start, footer, footer_size, error))
    return FALSE;

  for (gsize at = 0; at + LABEL_SIZE <= footer_size && n_found < have_zones->len; at++) {
    if (is_label (footer + at)) {
      footer[at] = TIMESTAMP;
      footer[at + 1] =
          g_array_index (have_zones, gboolean, n_found++) ? HAS_ZONE : HAS_NO_ZONE;
    }
  }
  if (n_found < have_zones->len)
    return gst_row_fail (
        error, FORMAT, "the nanoseconds of a Parquet column cannot be kept.");
  return gst_row_temp_file_write (file, start, footer, footer_size, error);
}
