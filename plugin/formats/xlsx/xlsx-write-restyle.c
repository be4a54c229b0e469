/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/xlsx-write-restyle.h"

#include <string.h>

#define CHUNK_SIZE ((gsize) 128 << 10)

/* Text cannot hold the first, since its < is escaped. */
#define CELL "<c r=\""
#define STYLE " s=\""

static void
append_style (guint number, GString *out)
{
  char digits[sizeof "4294967295\""], *end = digits + sizeof digits, *at = end;

  *--at = '"';
  for (; number > 0; number /= 10)
    *--at = (char) ('0' + number % 10);
  g_string_append_len (out, STYLE, strlen (STYLE));
  g_string_append_len (out, at, end - at);
}

void
gst_row_xlsx_restyle (const char *xml, gsize size, const GArray *numbers, GString *out)
{
  const char *end = xml + size, *copied = xml, *at = xml;

  while ((at = memmem (at, end - at, CELL, strlen (CELL))) != NULL) {
    const char *style = strchr (at + strlen (CELL), '"') + 1;
    guint own = 0, number;

    at = style;
    if (at[0] == ' ' && at[1] == 's') {
      for (at += strlen (STYLE); *at != '"'; at++)
        own = 10 * own + (*at - '0');
      at++;
    }
    if ((number = g_array_index (numbers, guint, own)) == own)
      continue;
    g_string_append_len (out, copied, style - copied);
    if (number != 0)
      append_style (number, out);
    copied = at;
  }
  g_string_append_len (out, copied, end - copied);
}

static gboolean
changes_any (const GArray *numbers)
{
  for (guint i = 0; i < numbers->len; i++)
    if (g_array_index (numbers, guint, i) != i)
      return TRUE;
  return FALSE;
}

GstRowTempFile *
gst_row_xlsx_restyle_file (GstRowTempFile *file, guint64 *size, const GArray *numbers,
    const char *temp_dir, GCancellable *cancellable, GError **error)
{
  const guint64 old_size = *size;
  g_autoptr (GstRowTempFile) copy = NULL;
  g_autoptr (GString) out = NULL;
  g_autofree char *chunk = NULL;

  if (!changes_any (numbers))
    return gst_row_temp_file_ref (file);
  copy = gst_row_temp_file_new (temp_dir);
  out = g_string_new (NULL);
  chunk = g_malloc (CHUNK_SIZE);
  *size = 0;
  for (guint64 done = 0, offset; done < old_size;) {
    gsize count = MIN (CHUNK_SIZE, old_size - done);
    const char *last_tag;

    if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
        !gst_row_temp_file_read (file, done, chunk, count, error))
      return NULL;
    /* The last tag may be cut off, unless a long text follows it. */
    last_tag = memrchr (chunk, '<', count);
    if (last_tag != NULL && last_tag > chunk)
      count = last_tag - chunk;
    gst_row_xlsx_restyle (chunk, count, numbers, g_string_truncate (out, 0));
    if (!gst_row_temp_file_extend (copy, out->len, &offset, error) ||
        !gst_row_temp_file_write (copy, offset, out->str, out->len, error))
      return NULL;
    done += count;
    *size += out->len;
  }
  return g_steal_pointer (&copy);
}
