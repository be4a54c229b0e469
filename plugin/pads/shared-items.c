/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pads/shared-items.h"

#include "pads/siblings.h"

/* An element that stacks files shares its items only among those. */
static guint
count_sources (GstRowElement *element, const char *property, const char *item,
    GstRowHasItem has_item)
{
  static const char *const sources[] = { "rowfilesrc", "sqlsrc", NULL };
  g_autolist (GstObject) siblings = gst_row_list_siblings (GST_ELEMENT (element));
  guint count = 0;

  for (GList *link = siblings; link != NULL; link = link->next) {
    GstElementFactory *factory = gst_element_get_factory (link->data);
    g_autofree char *list = NULL;

    if (factory != NULL && g_strv_contains (sources, GST_OBJECT_NAME (factory)))
      g_object_get (link->data, property, &list, NULL);
    count += list != NULL && has_item (list, item);
  }
  return count;
}

gboolean
gst_row_sharer_allow_lack (const GstRowSharer *self, const char *property,
    const char *item, GstRowHasItem has_item, GError **error)
{
  const guint n_sharers = self->n_files > 0
      ? self->n_files
      : count_sources (self->element, property, item, has_item);
  g_autofree char *lack = g_strdup_printf ("%p %s %s",
      self->n_files > 0 ? (gpointer) self->element : GST_OBJECT_PARENT (self->element),
      property, item);

  if (gst_row_job_tally (gst_row_element_get_job (self->element), lack, self->input) <
      n_sharers) {
    g_clear_error (error);
    return TRUE;
  }
  if (n_sharers > 1)
    gst_row_sentence_parse_literal (
        gst_row_error_get_parts (*error)->advice, " No other input has it either.");
  return FALSE;
}
