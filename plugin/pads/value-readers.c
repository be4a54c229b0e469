/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A column counts if its name occurs in a property that may read values. A needless watch
 * only takes time. */
#include "pads/value-readers.h"

#include "pads/name-search.h"
#include "stream/evidence-watch.h"

typedef struct {
  GstElement *source;
  /* The properties of those who may skip cells, and of those who read each. NULL until
   * the first rows come, when all pads are linked. */
  GString *texts, *key_texts;
  gboolean wants_all;
} Readers;

typedef struct {
  Readers *readers;
  gboolean has_dropped; /* an element on the way may have dropped rows */
} Path;

static const char *const expressions[] = { "where", "condition", "left-key", "right-key",
  "delete-where", "latest", NULL };
static const char *const times[] = { "asof", "left-asof", "right-asof", "time", "end",
  NULL };
static const char *const keys[] = { "on", "left-on", "right-on", "descending", "group-by",
  "latest", NULL };

static gboolean
has_property (GstElement *element, const char *name)
{
  return g_object_class_find_property (G_OBJECT_GET_CLASS (element), name) != NULL;
}

static void
add_properties (GString *texts, GstElement *element, const char *const *names)
{
  for (; *names != NULL; names++)
    gst_row_name_search_add (texts, element, *names);
}

/* A computed column has an alias, and an aggregate has brackets. */
static gboolean
may_compute (const char *select)
{
  return g_regex_match_simple ("as[^a-z0-9_]|\\(", select, G_REGEX_CASELESS, 0);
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
    GString *texts = path.has_dropped ? self->texts : self->key_texts;

    add_properties (self->texts, element, expressions);
    add_properties (texts, element, times);
    add_properties (texts, element, keys);
    self->wants_all |= path.has_dropped && has_property (element, "compare-as");
    self->wants_all |=
        gst_row_element_was_set (GST_ROW_ELEMENT (element), "column-types");
    if (has_property (element, "select")) {
      path.has_dropped = TRUE;
      g_object_get (element, "select", &select, NULL);
    }
  }
  size = self->texts->len;
  if (peer != NULL)
    gst_pad_forward (peer, collect, &path);
  if (select != NULL && (self->texts->len > size || may_compute (select)))
    gst_row_name_search_add (self->texts, element, "select");
  return FALSE;
}

static GstRowWatch
choose_watch (gpointer data, const GstRowColumn *column)
{
  Readers *self = data;

  if (self->texts == NULL) {
    g_autoptr (GstPad) pad = gst_element_get_static_pad (self->source, "src");

    self->texts = g_string_new (NULL);
    self->key_texts = g_string_new (NULL);
    collect (pad, &(Path){ self });
  }
  if (!gst_row_column_has_free_spelling (column))
    return GST_ROW_WATCH_NONE;
  /* A type that was given to a file's column is there to be read, if only by a sink. */
  if (self->wants_all || column->type > GST_ROW_COLUMN_TYPE_TEXT ||
      gst_row_name_search_find (self->texts, column->name))
    return GST_ROW_WATCH_ALL;
  return gst_row_name_search_find (self->key_texts, column->name) ? GST_ROW_WATCH_START
                                                                  : GST_ROW_WATCH_NONE;
}

static void
free_readers (gpointer data)
{
  Readers *self = data;

  if (self->texts != NULL) {
    g_string_free (self->texts, TRUE);
    g_string_free (self->key_texts, TRUE);
  }
  g_free (self);
}

GstRowStream *
gst_row_watch_for_value_readers (GstRowElement *element, GstRowStream *rows)
{
  Readers *self = g_new0 (Readers, 1);

  self->source = GST_ELEMENT (element);
  return gst_row_evidence_watch_new (rows, choose_watch, self, free_readers);
}
