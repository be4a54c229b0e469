/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pads/message.h"

#include "base/error.h"

/* docs/applications.md lists the fields. */
static GstStructure *
describe_parts (const GError *error)
{
  const GstRowErrorParts *parts = gst_row_error_get_parts (error);
  const char *input = gst_row_error_get_input (error);
  g_auto (GStrv) settings = gst_row_error_list_settings (error);
  GstStructure *details;

  if (parts == NULL)
    return NULL;
  details = gst_structure_new ("details", "values", G_TYPE_STRV, parts->values->pdata,
      "settings", G_TYPE_STRV, settings, NULL);
  if (input != NULL)
    gst_structure_set (details, "input", G_TYPE_STRING, input, NULL);
  if (parts->number > 0)
    gst_structure_set (details, parts->counts_lines ? "line" : "row", G_TYPE_UINT64,
        parts->number, NULL);
  if (parts->column != NULL)
    gst_structure_set (details, "column", G_TYPE_STRING, parts->column, NULL);
  return details;
}

GstMessage *
gst_row_message_new (GstMessageType type, GstElement *source, const GError *error)
{
  return (type == GST_MESSAGE_ERROR ? gst_message_new_error_with_details
                                    : gst_message_new_warning_with_details) (
      GST_OBJECT (source), (GError *) error, NULL, describe_parts (error));
}

GError *
gst_row_message_dup_error (GstMessage *message)
{
  GError *error = NULL;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, &error, NULL);
  else
    gst_message_parse_warning (message, &error, NULL);
  return error;
}
