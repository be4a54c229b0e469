/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/concat/partition-path.h"

#include <string.h>

#include "base/error.h"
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

static gboolean
is_same_key (gconstpointer one, gconstpointer other)
{
  return g_ascii_strcasecmp (one, other) == 0;
}

const GstRowPartition *
gst_row_partitions_find (const GArray *partitions, const char *key)
{
  for (guint i = partitions->len; i-- > 0;)
    if (is_same_key (g_array_index (partitions, GstRowPartition, i).key, key))
      return &g_array_index (partitions, GstRowPartition, i);
  return NULL;
}

const char *
gst_row_partition_respell (const char *value)
{
  if (value == NULL)
    return "";
  if (g_ascii_strcasecmp (value, "true") == 0)
    return "true";
  if (g_ascii_strcasecmp (value, "false") == 0)
    return "false";
  if (value[strspn (value, "0123456789")] == '\0')
    while (value[0] == '0' && value[1] != '\0')
      value++;
  return value;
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

static gboolean
add_key (
    GPtrArray *keys, const GstRowPartition *partition, const char *path, GError **error)
{
  if (!g_utf8_validate (partition->key, -1, NULL) ||
      (partition->value != NULL && !g_utf8_validate (partition->value, -1, NULL))) {
    g_autofree char *shown = gst_row_url_redact (path);
    g_autofree char *name = g_filename_display_name (shown);

    return gst_row_fail (error, FORMAT,
        "a folder of {input:%s} stands for a column, but its name is not UTF-8.\n"
        "Rename the folder.",
        name);
  }
  if (!g_ptr_array_find_with_equal_func (keys, partition->key, is_same_key, NULL))
    g_ptr_array_add (keys, g_strdup (partition->key));
  return TRUE;
}

static gboolean
has_same (const GArray *partitions, const GstRowPartition *wanted)
{
  const GstRowPartition *found = gst_row_partitions_find (partitions, wanted->key);

  return found != NULL && g_strcmp0 (found->value, wanted->value) == 0;
}

/* The partitions that all paths have alike. */
static GArray *
find_common (const GstRowPartitionedPath *paths, guint count)
{
  GArray *common = gst_row_partitions_parse (count > 0 ? paths->path : "");

  for (guint i = 1; i < count && common->len > 0; i++) {
    g_autoptr (GArray) partitions = gst_row_partitions_parse (paths[i].path);

    for (guint k = common->len; k-- > 0;)
      if (!has_same (partitions, &g_array_index (common, GstRowPartition, k)))
        g_array_remove_index (common, k);
  }
  return common;
}

gboolean
gst_row_partitions_find_keys (
    const GstRowPartitionedPath *paths, guint count, GStrv *keys, GError **error)
{
  g_autoptr (GPtrArray) found = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  g_autoptr (GArray) common = find_common (paths, count);

  for (guint i = 0; i < count; i++) {
    g_autoptr (GArray) partitions = gst_row_partitions_parse (paths[i].path);

    for (guint k = 0; k < partitions->len; k++) {
      const GstRowPartition *partition = &g_array_index (partitions, GstRowPartition, k);

      if (partition == gst_row_partitions_find (partitions, partition->key) &&
          (partition->offset >= paths[i].start || !has_same (common, partition)) &&
          !add_key (found, partition, paths[i].path, error))
        return FALSE;
    }
  }
  if (found->len > 0)
    *keys = (GStrv) g_ptr_array_free (g_steal_pointer (&found), FALSE);
  return TRUE;
}
