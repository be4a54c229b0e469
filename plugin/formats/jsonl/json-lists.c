/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/jsonl/json-lists.h"

#include <string.h>

#include "base/quote.h"

/* An object may have a list for each of millions of ids. */
#define MAX_KEPT 12

struct _GstRowJsonLists {
  GPtrArray *paths;   /* ends in NULL */
  guint n_of_objects; /* the first of those */
  guint64 count;
  gboolean has_empty;
};

GstRowJsonLists *
gst_row_json_lists_new (void)
{
  GstRowJsonLists *self = g_new0 (GstRowJsonLists, 1);

  self->paths = g_ptr_array_new_null_terminated (MAX_KEPT + 1, g_free, TRUE);
  return self;
}

void
gst_row_json_lists_free (GstRowJsonLists *self)
{
  g_ptr_array_unref (self->paths);
  g_free (self);
}

void
gst_row_json_lists_reset (GstRowJsonLists *self)
{
  g_ptr_array_set_size (self->paths, 0);
  *self = (GstRowJsonLists){ self->paths };
}

void
gst_row_json_lists_add (GstRowJsonLists *self, const char *path, char first)
{
  const guint index = first == '{' ? self->n_of_objects : self->paths->len;

  self->count++;
  self->has_empty |= first == ']';
  if (index == MAX_KEPT)
    return;
  self->n_of_objects += first == '{';
  g_ptr_array_insert (self->paths, (int) index, g_strdup (path));
  g_ptr_array_set_size (self->paths, (int) MIN (self->paths->len, MAX_KEPT));
}

gboolean
gst_row_json_lists_may_hold_rows (const GstRowJsonLists *self)
{
  return self->n_of_objects > 0 || (self->count == 1 && self->has_empty);
}

char *
gst_row_json_lists_describe (const GstRowJsonLists *self)
{
  g_autofree char *kept = NULL;

  if (self->count == 0)
    return NULL;
  kept = gst_row_quote_list ((const char *const *) self->paths->pdata);
  return self->count > MAX_KEPT
      ? g_strdup_printf (
            "lists at %s and %" G_GUINT64_FORMAT " more", kept, self->count - MAX_KEPT)
      : g_strconcat (self->count > 1 ? "lists at " : "a list at ", kept, NULL);
}

char *
gst_row_json_lists_suggest (const GstRowJsonLists *self)
{
  g_autofree char *quoted = gst_row_quote (self->paths->pdata[0], -1);

  return g_strndup (quoted + 1, strlen (quoted) - 2);
}
