/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* rowsort: a stable sort in the joins' key order. */
#include "base/setting-parse.h"
#include "elements/elements.h"
#include "elements/join-properties.h"
#include "ops/sort/sort.h"

G_DECLARE_FINAL_TYPE (GstRowSort, gst_row_sort, GST, ROW_SORT, GstRowElement)

struct _GstRowSort {
  GstRowElement parent;
  char *on;
  char *descending;
  GstRowKeyOptions key;
  GstRowMemoryOptions memory;
};

G_DEFINE_FINAL_TYPE (GstRowSort, gst_row_sort, GST_TYPE_ROW_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (rowsort, "rowsort", GST_RANK_NONE, gst_row_sort_get_type ());

static const GstRowOption options[] = {
  GST_ROW_OPTION_STRING ("on", GstRowSort, on, NULL,
      "Key columns, comma-separated; backticks quote an odd name"),
  GST_ROW_OPTION_STRING ("descending", GstRowSort, descending, NULL,
      "The key columns that run downward, with nulls last; they are the key if none is set"),
  { NULL },
};

static gboolean
mark_descending (GstRowKeyer *keyer, const char *text, GError **error)
{
  g_auto (GStrv) names = gst_row_parse_names (text, "descending", error);

  if (names == NULL)
    return FALSE;
  for (GStrv name = names; *name != NULL; name++) {
    g_autofree char *quoted = gst_row_quote (*name, -1);

    if (!g_strv_contains ((const char *const *) keyer->names, *name))
      return gst_row_fail (error, SETTINGS,
          "{descending} names %s, which is not a key.\nList it in {on} too.", quoted);
  }
  keyer->descends = g_new (gboolean, keyer->n_keys);
  for (guint i = 0; i < keyer->n_keys; i++)
    keyer->descends[i] = g_strv_contains ((const char *const *) names, keyer->names[i]);
  return TRUE;
}

static GstRowKeyer *
make_keyer (const GstRowSort *self, GError **error)
{
  g_autoptr (GstRowKeyer) keyer = self->on == NULL && self->descending != NULL
      ? gst_row_keyer_new_from_properties (
            self->descending, "descending", &self->key, error)
      : gst_row_keyer_new_from_properties (self->on, "on", &self->key, error);

  if (keyer == NULL ||
      (self->descending != NULL && !mark_descending (keyer, self->descending, error)))
    return NULL;
  return g_steal_pointer (&keyer);
}

static GstRowStream *
open_rows (GstRowElement *element, GError **error)
{
  GstRowSort *self = GST_ROW_SORT (element);
  GstRowBudget budget;
  GstRowKeyer *keyer;

  if (!gst_row_budget_parse (&budget, &self->memory, error) ||
      (keyer = make_keyer (self, error)) == NULL)
    return NULL;
  keyer->warnings = gst_row_element_get_warnings (element);
  return (gst_row_element_was_set (element, "key-type") ? gst_row_sort_new
                                                        : gst_row_sort_by_value_new) (
      gst_row_element_read_rows (element, "sink"), keyer, budget);
}

static void
gst_row_sort_class_init (GstRowSortClass *sort_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (sort_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Row sorter",
      "Filter/Rows", "Sorts rows by a key, on disk if need be", GST_ROW_AUTHOR);
  gst_row_element_class_add_pad (
      klass, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_ROW_CAPS);
  gst_row_element_class_add_pad (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_ROW_CAPS);
  gst_row_element_class_add_options (klass, options, 0);
  gst_row_element_class_add_options (
      klass, gst_row_key_options, G_STRUCT_OFFSET (GstRowSort, key));
  gst_row_element_class_add_options (
      klass, gst_row_memory_options, G_STRUCT_OFFSET (GstRowSort, memory));
  klass->open_rows = open_rows;
}

static void
gst_row_sort_init (GstRowSort *self)
{
}
