/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A column counts if its name occurs in a property that may read values. A needless watch
 * only takes time. */
#include "pads/value-readers.h"

#include "base/setting-parse.h"
#include "expr/lexer.h"
#include "pads/name-search.h"
#include "stream/evidence-watch.h"

typedef struct {
  GstElement *source;
  /* The properties of those who may skip cells, and of those who read each. NULL until
   * the first rows come, when all pads are linked. */
  GString *texts, *key_texts;
  GPtrArray *dotted_names; /* in any of them, and in select lists */
  GPtrArray *suffixes;     /* of the joins, each with a dot after it */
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
static const char *const other_readers[] = { "select", "similar", "left-similar",
  "right-similar", NULL };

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

static void
add_if_dotted (GPtrArray *names, const char *name)
{
  if (strchr (name, '.') != NULL)
    g_ptr_array_add (names, g_strdup (name));
}

/* @text may be a list of names, or have expressions. */
static void
find_dotted_names (GPtrArray *names, const char *text)
{
  g_auto (GStrv) listed = gst_row_parse_names (text, "", NULL);
  GstRowLexer *lexer = gst_row_lexer_new (text, "", NULL);

  for (GStrv name = listed; name != NULL && *name != NULL; name++)
    add_if_dotted (names, *name);
  if (lexer == NULL)
    return;
  for (const GstRowToken *at = lexer->token; at->kind != GST_ROW_TOKEN_END; at++)
    if (at->kind == GST_ROW_TOKEN_NAME)
      add_if_dotted (names, at->text);
  gst_row_lexer_free (lexer);
}

static void
add_dotted_names (Readers *self, GstElement *element)
{
  const char *const *const lists[] = { expressions, times, keys, other_readers };

  for (guint i = 0; i < G_N_ELEMENTS (lists); i++)
    for (const char *const *name = lists[i]; *name != NULL; name++) {
      g_autofree char *text = NULL;

      if (has_property (element, *name))
        g_object_get (element, *name, &text, NULL);
      if (text != NULL && strchr (text, '.') != NULL)
        find_dotted_names (self->dotted_names, text);
    }
}

static void
add_suffix (Readers *self, GstElement *element, const char *property)
{
  g_autofree char *suffix = NULL;

  if (has_property (element, property))
    g_object_get (element, property, &suffix, NULL);
  if (suffix != NULL && *suffix != '\0')
    g_ptr_array_add (self->suffixes, g_strconcat (suffix, ".", NULL));
}

/* After a join, address_right.city is a field of the column address. */
static void
add_unsuffixed_names (Readers *self)
{
  for (guint i = 0, n_names = self->dotted_names->len; i < n_names; i++)
    for (guint j = 0; j < self->suffixes->len; j++) {
      g_autoptr (GString) name = g_string_new (self->dotted_names->pdata[i]);
      g_autofree char *loose = NULL;

      if (g_string_replace (name, self->suffixes->pdata[j], ".", 1) == 0)
        continue;
      loose = gst_row_loosen_name (name->str);
      g_string_append_printf (self->texts, "%s\n", loose);
      g_ptr_array_add (self->dotted_names, g_strdup (name->str));
    }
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
    add_dotted_names (self, element);
    add_suffix (self, element, "left-suffix");
    add_suffix (self, element, "right-suffix");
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

static Readers *
find_readers (Readers *self)
{
  if (self->texts == NULL) {
    g_autoptr (GstPad) pad = gst_element_get_static_pad (self->source, "src");

    self->texts = g_string_new (NULL);
    self->key_texts = g_string_new (NULL);
    self->dotted_names = g_ptr_array_new_with_free_func (g_free);
    self->suffixes = g_ptr_array_new_with_free_func (g_free);
    collect (pad, &(Path){ self });
    add_unsuffixed_names (self);
  }
  return self;
}

static const GPtrArray *
list_dotted_names (gpointer data)
{
  return find_readers (data)->dotted_names;
}

static GstRowWatch
choose_watch (gpointer data, const GstRowColumn *column)
{
  const Readers *self = find_readers (data);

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
    g_ptr_array_unref (self->dotted_names);
    g_ptr_array_unref (self->suffixes);
  }
  g_free (self);
}

GstRowStream *
gst_row_watch_for_value_readers (GstRowElement *element, GstRowStream *rows)
{
  Readers *self = g_new0 (Readers, 1);
  GstRowStream *watch =
      gst_row_evidence_watch_new (rows, choose_watch, self, free_readers);

  self->source = GST_ELEMENT (element);
  gst_row_evidence_watch_follow_fields (watch, list_dotted_names);
  return watch;
}
