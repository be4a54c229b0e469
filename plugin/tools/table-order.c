/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/table-order.h"

#include "base/error.h"
#include "base/setting-parse.h"
#include "elements/join-properties.h"

/* The side's own flag, else that for both. */
static const char *
get (const Request *step, GstRowSide side, const char *name)
{
  const char *own = request_get_side (step, side, name);

  return own != NULL ? own : request_get (step, name);
}

/* The types of @keys, which may be NULL, and then that of the as-of column. */
static char *
list_types (const Request *step, const char *keys)
{
  const char *given = request_get (step, "key-type"),
             *last = request_get (step, "asof-type");
  g_auto (GStrv) names = keys != NULL ? gst_row_parse_names (keys, "on", NULL) : NULL;
  GString *types = g_string_new (NULL);

  if (names != NULL && given != NULL && strchr (given, ',') != NULL)
    g_string_append_printf (types, "%s,", given);
  else
    for (guint i = 0; names != NULL && names[i] != NULL; i++)
      g_string_append_printf (types, "%s,", given != NULL ? given : "text");
  g_string_append (types, last == NULL || g_str_equal (last, "duration") ? "auto" : last);
  return g_string_free (types, FALSE);
}

static void
order_by_asof (Node *source, const char *keys, const char *asof)
{
  g_autofree char *columns =
      keys != NULL ? g_strconcat (keys, ",", asof, NULL) : g_strdup (asof);
  g_autofree char *types = list_types (source->step, keys);

  node_set (source, "order-by", columns);
  node_set (source, "key-type", types);
}

gboolean
table_order_set (Node *source, GstRowSide side, GError **error)
{
  const Request *step = source->step;
  const char *keys = get (step, side, "on"), *asof = get (step, side, "asof");
  gboolean goes_by_key =
      asof == NULL || g_strcmp0 (request_get (step, "asof-order"), "key") == 0;

  if (keys == NULL && step->verb->sorted_factory == NULL)
    keys = request_get (step, "group-by");
  if (goes_by_key && request_get_side (step, side, "key") != NULL)
    return gst_row_fail (error, SETTINGS,
        "a database cannot sort its rows by --%s-key.\nLeave out --sorted.",
        gst_row_side_name (side));
  if (keys == NULL && step->verb->sorts_only_by_on)
    return gst_row_fail (error, SETTINGS,
        "--sorted needs a key for the database to sort by.\nSet --on, or leave out --sorted.");
  node_set (source, "order-by", keys);
  for (const GstRowOption *option = gst_row_key_options; option->name != NULL; option++) {
    const char *own = request_get_side (step, side, option->name);

    node_set (source, option->name, request_get (step, option->name));
    if (g_strcmp0 (own, "auto") != 0)
      node_set (source, option->name, own);
  }
  if (asof != NULL)
    order_by_asof (source, goes_by_key ? keys : NULL, asof);
  return TRUE;
}
