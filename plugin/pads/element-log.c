/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pads/element-log.h"

#include "pads/element-private.h"

#define CATEGORY(self) (gst_row_element_get_private (self)->category)

static gboolean
is_logged (GstRowElement *self)
{
  return gst_debug_category_get_threshold (CATEGORY (self)) >= GST_LEVEL_INFO;
}

void
gst_row_element_log_init (GstRowElement *self)
{
  GstElementFactory *factory = gst_element_get_factory (GST_ELEMENT (self));

  /* GStreamer keeps one category for each name. */
  if (factory != NULL)
    GST_DEBUG_CATEGORY_INIT (CATEGORY (self), GST_OBJECT_NAME (factory), 0,
        gst_element_get_metadata (GST_ELEMENT (self), GST_ELEMENT_METADATA_LONGNAME));
  else
    CATEGORY (self) = gst_row_element_debug;
}

/* Only the names, since a value may hold a password. */
void
gst_row_element_log_start (GstRowElement *self)
{
  g_autofree gpointer *names = NULL;
  g_autofree char *list = NULL;

  if (!is_logged (self))
    return;
  GST_OBJECT_LOCK (self);
  names = g_hash_table_get_keys_as_array (
      gst_row_element_get_private (self)->set_options, NULL);
  GST_OBJECT_UNLOCK (self);
  list = g_strjoinv (", ", (GStrv) names);
  GST_CAT_INFO_OBJECT (CATEGORY (self), self, "starting; properties set: %s",
      *list != '\0' ? list : "none");
}

void
gst_row_element_log_columns (
    GstRowElement *self, const char *pad_name, const GstRowSchema *schema)
{
  g_autoptr (GString) names = NULL;

  if (!is_logged (self))
    return;
  names = g_string_new (NULL);
  for (guint i = 0; i < schema->n_columns; i++)
    g_string_append_printf (names, "%s%s", i > 0 ? ", " : "", schema->columns[i].name);
  GST_CAT_INFO_OBJECT (CATEGORY (self), self, "columns of %s: %s", pad_name, names->str);
}

void
gst_row_element_log_end (GstRowElement *self, const GError *error)
{
  if (error == NULL)
    GST_CAT_INFO_OBJECT (CATEGORY (self), self, "ended");
  else if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    GST_CAT_INFO_OBJECT (CATEGORY (self), self, "stopped before its end");
  else
    GST_CAT_WARNING_OBJECT (CATEGORY (self), self, "error: %s", error->message);
}
