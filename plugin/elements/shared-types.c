/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "elements/shared-types.h"

#include "elements/file-source.h"
#include "pads/siblings.h"

typedef struct {
  GstRowTypeSharing parent;
  GstRowElement *element;
  const char *types;
  gconstpointer input;
  guint n_own;   /* the inputs of the element */
  guint n_alike; /* the elements */
} Sharing;

/* Whether all @count parts of @owner are known to lack the column. */
static gboolean
note_lack (const Sharing *self, const char *name, gconstpointer owner, gconstpointer part,
    guint count)
{
  g_autofree char *lack = g_strdup_printf ("%p %s\n%s", owner, self->types, name);

  return count <= 1 ||
      gst_row_job_tally (gst_row_element_get_job (self->element), lack, part) >= count;
}

static gboolean
is_nowhere (GstRowTypeSharing *sharing, const char *name)
{
  const Sharing *self = (Sharing *) sharing;

  return note_lack (self, name, self->element, self->input, self->n_own) &&
      note_lack (
          self, name, GST_OBJECT_PARENT (self->element), self->element, self->n_alike);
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
  Sharing self = { { is_nowhere }, element, types, input, n_own, 1 };

  if (n_own == 0 || gst_row_file_src_get_source (GST_ELEMENT (element)) != NULL)
    self.n_alike = count_alike (element, types);
  return n_own > 1 || self.n_alike > 1 ? g_memdup2 (&self, sizeof self) : NULL;
}
