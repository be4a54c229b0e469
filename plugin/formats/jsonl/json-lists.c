/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/jsonl/json-lists.h"

#include <string.h>

#include "base/quote.h"

/* An object may have a list for each of millions of ids. */
#define MAX_KEPT 12

typedef struct {
  char *path;
  gboolean has_objects;
  guint64 size;
} List;

struct _GstRowJsonLists {
  List kept[MAX_KEPT + 1]; /* the likeliest first */
  guint latest;            /* its index */
  guint64 count;
  guint64 n_empty;
};

GstRowJsonLists *
gst_row_json_lists_new (void)
{
  return g_new0 (GstRowJsonLists, 1);
}

void
gst_row_json_lists_free (GstRowJsonLists *self)
{
  gst_row_json_lists_reset (self);
  g_free (self);
}

void
gst_row_json_lists_reset (GstRowJsonLists *self)
{
  for (guint i = 0; i <= MAX_KEPT; i++)
    g_free (self->kept[i].path);
  *self = (GstRowJsonLists){ 0 };
}

void
gst_row_json_lists_add (GstRowJsonLists *self, const char *path, char first)
{
  self->latest = MIN (self->count, MAX_KEPT);
  self->count++;
  self->n_empty += first == ']';
  g_free (self->kept[self->latest].path);
  self->kept[self->latest] = (List){ g_strdup (path), first == '{' };
}

static gboolean
is_likelier (const List *one, const List *other)
{
  return one->has_objects != other->has_objects ? one->has_objects
                                                : one->size > other->size;
}

void
gst_row_json_lists_set_size (GstRowJsonLists *self, guint64 size)
{
  List list = self->kept[self->latest];

  list.size = size;
  for (; self->latest > 0 && is_likelier (&list, &self->kept[self->latest - 1]);
       self->latest--)
    self->kept[self->latest] = self->kept[self->latest - 1];
  self->kept[self->latest] = list;
}

gboolean
gst_row_json_lists_have_objects (const GstRowJsonLists *self)
{
  return self->kept[0].has_objects;
}

gboolean
gst_row_json_lists_may_hold_rows (const GstRowJsonLists *self)
{
  return self->kept[0].has_objects || (self->count > 0 && self->n_empty == self->count);
}

char *
gst_row_json_lists_describe (const GstRowJsonLists *self)
{
  const char *paths[MAX_KEPT + 1] = { NULL };
  g_autofree char *kept = NULL;

  if (self->count == 0)
    return NULL;
  for (guint i = 0; i < MAX_KEPT; i++)
    paths[i] = self->kept[i].path;
  kept = gst_row_quote_list (paths);
  return self->count > MAX_KEPT
      ? g_strdup_printf (
            "lists at %s and %" G_GUINT64_FORMAT " more", kept, self->count - MAX_KEPT)
      : g_strconcat (self->count > 1 ? "lists at " : "a list at ", kept, NULL);
}

char *
gst_row_json_lists_suggest (const GstRowJsonLists *self)
{
  g_autofree char *quoted = gst_row_quote (self->kept[0].path, -1);

  if (self->count > 1 && self->n_empty == self->count)
    return g_strdup ("PATH");
  return g_strndup (quoted + 1, strlen (quoted) - 2);
}
