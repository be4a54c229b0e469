/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "elements/shared-types.h"

#include "pads/siblings.h"

typedef struct {
  GstRowTypeSharing parent;
  GstRowElement *element;
  const char *types;
  gconstpointer owner; /* of all the inputs */
  gconstpointer input;
  guint n_inputs;
} Sharing;

static gboolean
is_nowhere (GstRowTypeSharing *sharing, const char *name)
{
  const Sharing *self = (Sharing *) sharing;
  g_autofree char *lack = g_strdup_printf ("%p %s\n%s", self->owner, self->types, name);

  return gst_row_job_tally (gst_row_element_get_job (self->element), lack, self->input) >=
      self->n_inputs;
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
  Sharing self = { { is_nowhere }, element, types, element, input, n_own };

  if (n_own == 0) {
    self.owner = GST_OBJECT_PARENT (element);
    self.n_inputs = count_alike (element, types);
  }
  return self.n_inputs > 1 ? g_memdup2 (&self, sizeof self) : NULL;
}
