/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A column is left out only if a select list drops it, and its name occurs in no property
 * on the way there. */
#include "elements/needs.h"

#include "pads/name-search.h"

typedef struct {
  GstRowReadHints parent;
  GstElement *source;
  gboolean is_found;      /* the rest, once all pads are linked */
  GString *texts;         /* the properties, or NULL if all columns are needed */
  GstRowCondition *where; /* of the next element, or NULL */
} Needs;

static GstElement *
dup_next (GstElement *element)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, "src");
  g_autoptr (GstPad) peer = pad != NULL ? gst_pad_get_peer (pad) : NULL;

  return peer != NULL ? gst_pad_get_parent_element (peer) : NULL;
}

/* Whether it reads only the columns that its properties name, and has no other output. */
static gboolean
goes_by_names (GstElement *element)
{
  static const char *const names[] = { "hashjoin", "mergejoin", "rowgroup", "rowselect",
    NULL };
  GstElementFactory *factory = gst_element_get_factory (element);

  return element->numsrcpads == 1 && factory != NULL &&
      g_strv_contains (names, GST_OBJECT_NAME (factory));
}

static gboolean
lists_its_columns (GstElement *element)
{
  g_autofree char *select = NULL;

  g_object_get (element, "select", &select, NULL);
  return select != NULL && !g_regex_match_simple ("\\*\\s*(,|$)", select, 0, 0);
}

static void
add_properties (GString *texts, GstElement *element)
{
  guint count;
  g_autofree GParamSpec **specs =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (element), &count);

  for (guint i = 0; i < count; i++)
    if (specs[i]->value_type == G_TYPE_STRING &&
        specs[i]->owner_type != GST_TYPE_OBJECT && (specs[i]->flags & G_PARAM_READABLE))
      gst_row_name_search_add (texts, element, specs[i]->name);
}

static GString *
collect_texts (GstElement *first)
{
  g_autoptr (GString) texts = g_string_new (NULL);
  g_autoptr (GstElement) element = gst_object_ref (first);

  while (element != NULL && goes_by_names (element)) {
    g_autoptr (GstElement) passed = element;

    add_properties (texts, passed);
    element = dup_next (passed);
    if (lists_its_columns (passed))
      return g_steal_pointer (&texts);
    /* It may compare whole rows. */
    if (g_str_equal (GST_OBJECT_NAME (gst_element_get_factory (passed)), "rowgroup"))
      break;
  }
  return NULL;
}

static void
find (Needs *self)
{
  g_autoptr (GstElement) next = self->is_found ? NULL : dup_next (self->source);

  self->is_found = TRUE;
  if (next == NULL)
    return;
  self->texts = collect_texts (next);
  self->where = gst_row_select_parse_where (next);
}

static gboolean
needs_column (GstRowReadHints *hints, const char *name)
{
  Needs *self = (Needs *) hints;

  find (self);
  return self->texts == NULL || gst_row_name_search_find (self->texts, name);
}

/* The filter itself reports what is wrong with it. */
static gboolean
needs_rows (GstRowReadHints *hints, const GstRowBatch *bounds)
{
  Needs *self = (Needs *) hints;
  g_autoptr (GError) later = NULL;

  find (self);
  return self->where == NULL ||
      !gst_row_condition_bind (self->where, 0, bounds->schema, "", &later) ||
      gst_row_condition_may_pass (self->where, bounds->records, bounds->n_rows);
}

static void
free_needs (gpointer data)
{
  Needs *self = data;

  if (self->texts != NULL)
    g_string_free (self->texts, TRUE);
  g_clear_pointer (&self->where, gst_row_condition_free);
  g_free (self);
}

GstRowReadHints *
gst_row_find_needs (GstRowElement *source)
{
  Needs *self = g_new (Needs, 1);

  *self = (Needs){ { needs_column, needs_rows }, GST_ELEMENT (source) };
  g_object_set_data_full (G_OBJECT (source), "gst-row-needs", self, free_needs);
  return &self->parent;
}
