/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/stats.h"

#include <json-glib/json-glib.h>

#include "base/count.h"
#include "tools/console.h"

static guint64
get_count (const GstStructure *stats, const char *field)
{
  guint64 count = 0;

  gst_structure_get_uint64 (stats, field, &count);
  return count;
}

static char *
show_count (const GstStructure *stats, const char *field, const char *noun)
{
  return gst_row_count_describe (get_count (stats, field), noun);
}

static gboolean
is_true (const GstStructure *stats, const char *field)
{
  gboolean value = FALSE;

  gst_structure_get_boolean (stats, field, &value);
  return value;
}

void
stats_summarize (const GstStructure *stats)
{
  g_autofree char *left_matched = show_count (stats, "left-matched", NULL);
  g_autofree char *left = show_count (stats, "left-read", "left row");
  g_autofree char *right_matched = show_count (stats, "right-matched", NULL);
  g_autofree char *right = show_count (stats, "right-read", "right row");

  console_say (
      "matched %s of %s and %s of %s.", left_matched, left, right_matched, right);
  if (is_true (stats, "spilled"))
    console_say ("the join went past --memory-limit, so its rows are in key order.");
}

/* The sample keys stay out, since a report is kept where the data may not be. */
static gboolean
add_member (GQuark field, const GValue *value, gpointer object)
{
  const char *name = g_quark_to_string (field);

  if (G_VALUE_HOLDS_UINT64 (value))
    json_object_set_int_member (object, name, g_value_get_uint64 (value));
  else if (G_VALUE_HOLDS_BOOLEAN (value))
    json_object_set_boolean_member (object, name, g_value_get_boolean (value));
  return TRUE;
}

char *
stats_to_json (const GstStructure *stats)
{
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (JsonNode) root = json_node_init_object (json_node_alloc (), object);
  g_autofree char *text = NULL;

  gst_structure_foreach (stats, add_member, object);
  text = json_to_string (root, TRUE);
  return g_strconcat (text, "\n", NULL);
}
