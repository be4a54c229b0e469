/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/concat/partition-path.h"

#include <string.h>

#include "base/url.h"

#define NULL_VALUE "__HIVE_DEFAULT_PARTITION__"

/* A % that starts no escape stays, as in a folder that someone has named 50%. */
static char *
unescape (const char *at, const char *end)
{
  GString *text = g_string_new (NULL);

  while (at < end) {
    const int byte =
        *at == '%' && end - at > 2 && g_ascii_isxdigit (at[1]) && g_ascii_isxdigit (at[2])
        ? g_ascii_xdigit_value (at[1]) * 16 + g_ascii_xdigit_value (at[2])
        : 0;

    g_string_append_c (text, byte != 0 ? (char) byte : *at);
    at += byte != 0 ? 3 : 1;
  }
  return g_string_free (text, FALSE);
}

static const char *
find_equals_sign (const char *name, const char *end)
{
  const char *sign = memchr (name, '=', end - name);

  return sign != name ? sign : NULL;
}

static void
clear_partition (gpointer partition)
{
  g_free (((GstRowPartition *) partition)->key);
  g_free (((GstRowPartition *) partition)->value);
}

GArray *
gst_row_partitions_parse (const char *path)
{
  GArray *partitions = g_array_new (FALSE, FALSE, sizeof (GstRowPartition));
  /* A query may hold a secret. */
  const char *last = path +
      strcspn (path, gst_row_is_url (path) && !gst_row_is_s3_url (path) ? "?#" : "");

  g_array_set_clear_func (partitions, clear_partition);
  for (const char *name = path, *end; (end = memchr (name, '/', last - name)) != NULL;
       name = end + 1) {
    const char *sign = find_equals_sign (name, end);
    GstRowPartition partition;

    if (sign == NULL)
      continue;
    partition =
        (GstRowPartition){ unescape (name, sign), unescape (sign + 1, end), name - path };
    if (g_str_has_prefix (sign + 1, NULL_VALUE "/"))
      g_clear_pointer (&partition.value, g_free);
    g_array_append_val (partitions, partition);
  }
  return partitions;
}

const GstRowPartition *
gst_row_partitions_find (const GArray *partitions, const char *key)
{
  for (guint i = partitions->len; i-- > 0;)
    if (g_str_equal (g_array_index (partitions, GstRowPartition, i).key, key))
      return &g_array_index (partitions, GstRowPartition, i);
  return NULL;
}

gsize
gst_row_partitions_find_start (const char *folder)
{
  const char *start = folder;

  for (const char *name = folder, *end; (end = strchr (name, '/')) != NULL;
       name = end + 1)
    if (end > name && find_equals_sign (name, end) == NULL)
      start = end + 1;
  return start - folder;
}
