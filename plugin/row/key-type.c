/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "row/key-type.h"

#include "base/error.h"

/* In the order of GstRowKeyType. */
static const char *const key_type_names[] = { "text", "number", "date", "timestamp",
  "boolean", "duration" };

static gboolean
parse_key_type (char *word, GstRowKeyType *type, GError **error)
{
  g_autofree char *quoted = NULL;

  g_strstrip (word);
  for (*type = 0; *type <= GST_ROW_KEY_TYPE_BOOLEAN; ++*type)
    if (g_ascii_strcasecmp (word, key_type_names[*type]) == 0)
      return TRUE;
  quoted = gst_row_quote (word, -1);
  return gst_row_fail (error, SETTINGS,
      "{key-type=%s} is not a type.\nUse text, number, date, timestamp or boolean.",
      quoted);
}

GstRowKeyType *
gst_row_parse_key_types (const char *text, guint n_keys, GError **error)
{
  g_auto (GStrv) words =
      g_strsplit (text != NULL && *text != '\0' ? text : "text", ",", -1);
  g_autofree GstRowKeyType *types = g_new0 (GstRowKeyType, n_keys + 1);
  guint n_words = g_strv_length (words);

  if (n_words != 1 && n_words != n_keys) {
    gst_row_set_error (error, SETTINGS,
        "{key-type} names %u types for %u keys.\nGive one for each key, or one for all.",
        n_words, n_keys);
    return NULL;
  }
  for (guint i = 0; i < MAX (n_keys, 1); i++)
    if (!parse_key_type (words[i % n_words], &types[i], error))
      return NULL;
  return g_steal_pointer (&types);
}

const char *
gst_row_key_type_get_name (GstRowKeyType type)
{
  return key_type_names[type];
}

static GstRowKeyType
find_own_type (const GstRowColumn *column)
{
  switch (column->type) {
    case GST_ROW_COLUMN_TYPE_BOOLEAN:
      return GST_ROW_KEY_TYPE_BOOLEAN;
    case GST_ROW_COLUMN_TYPE_INTEGER:
    case GST_ROW_COLUMN_TYPE_FLOAT:
    case GST_ROW_COLUMN_TYPE_DECIMAL:
      return GST_ROW_KEY_TYPE_NUMBER;
    case GST_ROW_COLUMN_TYPE_DATE:
      return GST_ROW_KEY_TYPE_DATE;
    case GST_ROW_COLUMN_TYPE_TIMESTAMP:
    case GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ:
      return GST_ROW_KEY_TYPE_TIMESTAMP;
    default:
      return GST_ROW_KEY_TYPE_TEXT;
  }
}

static gboolean
fail_on_clash (const GstRowColumn *left, const GstRowColumn *right, GError **error)
{
  g_autofree char *left_name = gst_row_quote (left->name, -1);
  g_autofree char *right_name = gst_row_quote (right->name, -1);

  return gst_row_fail (error, COLUMN,
      "Cannot compare the keys {name:%s} (%s) and {name:%s} (%s).\n"
      "Choose other keys, or set {key-type=text}.",
      left_name, gst_row_column_type_names[left->type], right_name,
      gst_row_column_type_names[right->type]);
}

gboolean
gst_row_key_type_imply (const GstRowColumn *left, const GstRowColumn *right,
    GstRowKeyType *type, GError **error)
{
  GstRowKeyType first = MIN (find_own_type (left), find_own_type (right));
  GstRowKeyType second = MAX (find_own_type (left), find_own_type (right));

  if (first == GST_ROW_KEY_TYPE_DATE && second == GST_ROW_KEY_TYPE_TIMESTAMP)
    *type = GST_ROW_KEY_TYPE_DATE;
  else if (first == GST_ROW_KEY_TYPE_TEXT || first == second)
    *type = second;
  else
    return fail_on_clash (left, right, error);
  return TRUE;
}
