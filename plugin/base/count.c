/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/count.h"

char *
gst_row_count_describe (guint64 count, const char *noun)
{
  GString *text = g_string_new (NULL);

  g_string_printf (text, "%" G_GUINT64_FORMAT, count);
  for (gssize at = (gssize) text->len - 3; at > 0; at -= 3)
    g_string_insert_c (text, at, ',');
  if (noun != NULL)
    g_string_append_printf (text, " %s%s", noun, count == 1 ? "" : "s");
  return g_string_free (text, FALSE);
}
