/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "elements/shared-types.h"

#include "elements/file-source.h"
#include "pads/shared-items.h"
#include "pads/siblings.h"

typedef struct {
  GstRowTypeSharing parent;
  GstRowSharer sharer;
  const char *types;
  guint n_alike; /* the elements */
} Sharing;

static gboolean
is_nowhere (GstRowTypeSharing *sharing, const char *name)
{
  const Sharing *self = (Sharing *) sharing;
  g_autofree char *lack = g_strconcat (self->types, "\n", name, NULL);

  return gst_row_sharer_note_lack (&self->sharer, lack, self->n_alike);
}

/* The elements of @element's type in its bin that have these @types, itself included. */
static guint
count_alike (GstRowElement *element, const char *types)
{
  g_autolist (GstObject) children = gst_row_list_siblings (GST_ELEMENT (element));
  guint count = 0;

  for (GList *link = children; link != NULL; link = link->next) {
    g_autofree char *theirs = NULL;

    if (G_OBJECT_TYPE (link->data) == G_OBJECT_TYPE (element))
      g_object_get (link->data, "column-types", &theirs, NULL);
    count += g_strcmp0 (theirs, types) == 0;
  }
  return count;
}

GstRowTypeSharing *
gst_row_shared_types_new (
    GstRowElement *element, const char *types, gconstpointer input, guint n_own)
{
  Sharing self = { { is_nowhere }, { element, input, n_own }, types, 1 };

  if (n_own == 0 || gst_row_file_src_get_source (GST_ELEMENT (element)) != NULL)
    self.n_alike = count_alike (element, types);
  return n_own > 1 || self.n_alike > 1 ? g_memdup2 (&self, sizeof self) : NULL;
}
