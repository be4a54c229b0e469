/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A column counts if its name occurs anywhere in a property that may read values. That
 * covers the names that a suffix or an alias gives it, and a needless watch only takes
 * time. */
#include "pads/value-readers.h"

#include "stream/evidence-watch.h"

typedef struct {
  GstElement *source;
  GString *texts; /* NULL until the first rows come, when all pads are linked */
  gboolean wants_all;
} Readers;

typedef struct {
  Readers *readers;
  gboolean has_dropped; /* an element on the way may have dropped rows */
} Path;

static const char *const expressions[] = { "where", "condition", "left-key", "right-key",
  "asof", "left-asof", "right-asof", "time", "end", NULL };

/* Without key-type a key is read as a value only if it has a type, or is sorted. Its
 * reader then sees each cell itself, unless rows have been dropped. */
static const char *const keys[] = { "on", "left-on", "right-on", "descending", NULL };

static gboolean
has_property (GstElement *element, const char *name)
{
  return g_object_class_find_property (G_OBJECT_GET_CLASS (element), name) != NULL;
}

static char *
dup_text (GstElement *element, const char *name)
{
  char *text = NULL;

  if (has_property (element, name))
    g_object_get (element, name, &text, NULL);
  return text;
}

static char *
normalize (const char *text)
{
  g_autofree char *loose = gst_row_loosen_name (text);
  GString *bare = g_string_new (loose);

  g_string_replace (bare, "`", "", 0);
  return g_string_free (bare, FALSE);
}

static void
add_text (Readers *self, const char *text)
{
  g_autofree char *normal = text != NULL ? normalize (text) : NULL;

  if (normal != NULL)
    g_string_append_printf (self->texts, "%s\n", normal);
}

static void
add_properties (Readers *self, GstElement *element, const char *const *names)
{
  for (; *names != NULL; names++) {
    g_autofree char *text = dup_text (element, *names);

    add_text (self, text);
  }
}

/* A GstPadForwardFunction. */
static gboolean
collect (GstPad *pad, gpointer data)
{
  Path path = *(Path *) data;
  Readers *self = path.readers;
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);
  g_autoptr (GstElement) element =
      peer != NULL ? gst_pad_get_parent_element (peer) : NULL;
  g_autofree char *select = NULL;
  gsize size;

  if (GST_IS_ROW_ELEMENT (element)) {
    add_properties (self, element, expressions);
    if (path.has_dropped ||
        gst_row_element_was_set (GST_ROW_ELEMENT (element), "key-type"))
      add_properties (self, element, keys);
    self->wants_all |= path.has_dropped && has_property (element, "compare-as");
    path.has_dropped |= has_property (element, "select");
    select = dup_text (element, "select");
  }
  size = self->texts->len;
  if (peer != NULL)
    gst_pad_forward (peer, collect, &path);
  if (select != NULL && (self->texts->len > size || strpbrk (select, "(+-*/<>") != NULL))
    add_text (self, select);
  return FALSE;
}

static gboolean
is_read (gpointer data, const GstRowColumn *column)
{
  Readers *self = data;
  g_autofree char *name = NULL;

  if (self->texts == NULL) {
    g_autoptr (GstPad) pad = gst_element_get_static_pad (self->source, "src");

    self->texts = g_string_new (NULL);
    collect (pad, &(Path){ self });
  }
  if (!gst_row_column_has_free_spelling (column))
    return FALSE;
  return self->wants_all ||
      (self->texts->len > 0 &&
          strstr (self->texts->str, name = normalize (column->name)) != NULL);
}

static void
free_readers (gpointer data)
{
  Readers *self = data;

  if (self->texts != NULL)
    g_string_free (self->texts, TRUE);
  g_free (self);
}

GstRowStream *
gst_row_watch_for_value_readers (GstRowElement *element, GstRowStream *rows)
{
  Readers *self = g_new0 (Readers, 1);

  self->source = GST_ELEMENT (element);
  return gst_row_evidence_watch_new (rows, is_read, self, free_readers);
}
