/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pads/shared-items.h"

#include "pads/siblings.h"

/* A concatenation shares its items only among its files. */
static gboolean
is_source (GstElement *element)
{
  static const char *const sources[] = { "rowfilesrc", "sqlsrc", NULL };
  GstElementFactory *factory = gst_element_get_factory (element);

  return factory != NULL && g_strv_contains (sources, GST_OBJECT_NAME (factory));
}

static guint
count_sources (GstRowElement *element, const char *property, const char *item,
    GstRowHasItem has_item)
{
  g_autolist (GstObject) siblings = gst_row_list_siblings (GST_ELEMENT (element));
  guint count = 0;

  for (GList *link = siblings; link != NULL; link = link->next) {
    g_autofree char *list = NULL;

    if (is_source (link->data))
      g_object_get (link->data, property, &list, NULL);
    count += list != NULL && has_item (list, item);
  }
  return count;
}

/* Whether all @count parts of @owner are known to lack the item. */
static gboolean
note_lack (GstRowElement *element, const char *lack, gconstpointer owner,
    gconstpointer part, guint count)
{
  g_autofree char *fact = g_strdup_printf ("%p %s", owner, lack);

  return count <= 1 ||
      gst_row_job_tally (gst_row_element_get_job (element), fact, part) >= count;
}

gboolean
gst_row_sharer_note_lack (const GstRowSharer *self, const char *lack, guint n_elements)
{
  GstRowElement *element = self->element;

  return note_lack (element, lack, element, self->input, self->n_files) &&
      note_lack (element, lack, GST_OBJECT_PARENT (element), element, n_elements);
}

gboolean
gst_row_sharer_allow_lack (const GstRowSharer *self, const char *property,
    const char *item, GstRowHasItem has_item, GError **error)
{
  GstRowElement *element = self->element;
  const guint n_sources = self->n_files == 0 || is_source (GST_ELEMENT (element))
      ? count_sources (element, property, item, has_item)
      : 1;
  g_autofree char *lack = g_strconcat (property, " ", item, NULL);

  if (!gst_row_sharer_note_lack (self, lack, n_sources)) {
    g_clear_error (error);
    return TRUE;
  }
  if (self->n_files > 1 || n_sources > 1)
    gst_row_sentence_parse_literal (
        gst_row_error_get_parts (*error)->advice, " No other input has it either.");
  return FALSE;
}
