/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A property that is not listed here keeps an operation out of SQL, unless it has its
 * default. The planner may still decline a value, such as a condition that divides. */
#include "elements/pushdown.h"

static const char *const join_properties[] = { "condition", "date-order", "decimal-mark",
  "empty-keys", "how", "ignore-case", "indicator", "key-type", "left-date-order",
  "left-decimal-mark", "left-on", "left-suffix", "left-time-zone", "limit", "null-keys",
  "on", "overlap", "right-date-order", "right-decimal-mark", "right-on", "right-suffix",
  "right-time-zone", "select", "time-zone", "trim", "validate", NULL };

static const char *const select_properties[] = { "date-order", "decimal-mark", "select",
  "time-zone", "where", NULL };

static const char *const concat_properties[] = { "axis", "ignore-index", "join",
  "match-names", NULL };

static const struct {
  const char *factory;
  const char *const *properties;
} operations[] = {
  { "hashjoin", join_properties },
  { "rowconcat", concat_properties },
  { "rowselect", select_properties },
};

/* These change no row. */
static const char *const hints[] = { "memory-limit", "name", "parent", "temp-dir", NULL };

const char *const *
gst_row_pushdown_list_properties (const char *factory)
{
  for (guint i = 0; i < G_N_ELEMENTS (operations); i++)
    if (g_str_equal (operations[i].factory, factory))
      return operations[i].properties;
  return NULL;
}

static gboolean
has_default (GstElement *element, const char *property)
{
  GParamSpec *pspec =
      g_object_class_find_property (G_OBJECT_GET_CLASS (element), property);
  g_auto (GValue) value = G_VALUE_INIT;

  g_object_get_property (G_OBJECT (element), property, &value);
  return g_param_value_defaults (pspec, &value);
}

gboolean
gst_row_pushdown_allows (const char *factory, GstElement *element, const char *property)
{
  const char *const *listed = gst_row_pushdown_list_properties (factory);

  /* The build side changes only the rows' order, and so what a limit keeps. */
  if (g_str_equal (property, "build") && has_default (element, "limit"))
    return TRUE;
  return (listed != NULL && g_strv_contains (listed, property)) ||
      g_strv_contains (hints, property) || has_default (element, property);
}

const char *
gst_row_pushdown_find_obstacle (GstElement *operation)
{
  const char *factory = GST_OBJECT_NAME (gst_element_get_factory (operation));
  guint count;
  g_autofree GParamSpec **pspecs =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (operation), &count);

  for (guint i = 0; i < count; i++)
    if ((pspecs[i]->flags & G_PARAM_WRITABLE) &&
        !gst_row_pushdown_allows (factory, operation, pspecs[i]->name))
      return pspecs[i]->name;
  return NULL;
}
