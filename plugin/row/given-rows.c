/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "row/given-rows.h"

gboolean
gst_row_given_check_text (const char *text, gsize size, GError **error)
{
  const char *end = text + size;

  for (const char *at = text; !g_utf8_validate_len (at, end - at, &at); at++)
    if (*at != '\0')
      return gst_row_fail (error, ENCODING,
          "the application gave text that is not UTF-8: byte %zu is 0x%02X.\n"
          "Convert it to UTF-8 first.",
          (gsize) (at - text) + 1, (guchar) *at);
  return TRUE;
}

gboolean
gst_row_given_add_size (gsize *row_size, GstRowCell cell, GError **error)
{
  return (*row_size += cell.size) <= GST_ROW_MAX_ROW_SIZE ||
      gst_row_fail (error, LIMIT,
          "the application gave a row larger than %zu MiB, which is the limit.",
          GST_ROW_MAX_ROW_SIZE >> 20);
}

gboolean
gst_row_given_check_type (
    const GstRowColumn *known, const GstRowColumn *given, GError **error)
{
  if (known->type == given->type || known->type == GST_ROW_COLUMN_TYPE_UNTYPED ||
      given->type == GST_ROW_COLUMN_TYPE_UNTYPED)
    return TRUE;
  gst_row_set_error (error, COLUMN, "its type is %s, but the application gave %s.",
      gst_row_column_type_names[known->type], gst_row_column_type_names[given->type]);
  return gst_row_error_name_column (error, known->name);
}

gboolean
gst_row_given_may_follow (const GstRowSchema *schema, const GstRowSchema *before)
{
  return gst_row_schema_starts_with (schema, before) &&
      (before->is_open || schema->n_columns == before->n_columns);
}
