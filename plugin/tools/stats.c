/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/stats.h"

#include <json-glib/json-glib.h>

#include "base/count.h"
#include "tools/console.h"
#include "tools/pipeline.h"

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

/* Whether fewer than half of a side's rows matched, and its keys look like names. */
static gboolean
misses_names (const GstStructure *stats, const char *side)
{
  g_autofree char *matched = g_strconcat (side, "-matched", NULL);
  g_autofree char *read = g_strconcat (side, "-read", NULL);
  g_autofree char *samples = g_strconcat (side, "-sample-keys", NULL);
  g_auto (GStrv) keys = NULL;

  if (2 * get_count (stats, matched) >= get_count (stats, read) ||
      !gst_structure_get (stats, samples, G_TYPE_STRV, &keys, NULL))
    return FALSE;
  for (GStrv key = keys; *key != NULL; key++)
    if (g_regex_match_simple ("\\p{L}{2},? \\p{L}{2}", *key, 0, 0))
      return TRUE;
  return FALSE;
}

void
stats_summarize_join (const GstStructure *stats, const char *prefix)
{
  g_autofree char *left_matched = show_count (stats, "left-matched", NULL);
  g_autofree char *left = show_count (stats, "left-read", "left row");
  g_autofree char *right_matched = show_count (stats, "right-matched", NULL);
  g_autofree char *right = show_count (stats, "right-read", "right row");

  console_say ("%smatched %s of %s and %s of %s.", prefix, left_matched, left,
      right_matched, right);
  if (get_count (stats, "left-decided") > 0) {
    g_autofree char *decided = show_count (stats, "left-decided", "left row");

    console_say ("%sfollowed the decisions on %s.", prefix, decided);
  }
  if (get_count (stats, "left-doubtful") > 0) {
    g_autofree char *doubtful = show_count (stats, "left-doubtful", "doubtful left row");

    console_say ("%sfound %s, which --review FILE lists.", prefix, doubtful);
  }
  if (get_count (stats, "right-reused") > 0) {
    g_autofree char *reused = show_count (stats, "right-reused", "right row");

    console_say ("%sused %s more than once. Set --match once to use each at most once.",
        prefix, reused);
  }
  if (!gst_structure_has_field (stats, "left-doubtful") && misses_names (stats, "left") &&
      misses_names (stats, "right"))
    console_say (
        "%sto pair names that are only alike, use --similar in place of --on.", prefix);
  if (is_true (stats, "spilled"))
    console_say ("%sthe join went past --memory-limit, and used the disk.", prefix);
}

void
stats_summarize_unique (const GstStructure *stats, const char *prefix)
{
  g_autofree char *kept = show_count (stats, "kept", NULL);
  g_autofree char *read = show_count (stats, "rows-read", "row");
  g_autofree char *dropped = show_count (stats, "dropped", NULL);
  g_autofree char *blank = show_count (stats, "blank-keys", "row");

  if (get_count (stats, "blank-keys") > 0)
    console_say ("%skept %s of %s, and dropped %s. The key is blank in %s.", prefix, kept,
        read, dropped, blank);
  else
    console_say ("%skept %s of %s, and dropped %s.", prefix, kept, read, dropped);
  if (is_true (stats, "spilled"))
    console_say ("%sthe keys went past --memory-limit, and used the disk.", prefix);
}

void
stats_summarize (GstElement *pipeline, const Plan *plan)
{
  g_autoptr (GPtrArray) list = pipeline_list_stats (pipeline, plan);
  guint64 n_updated, n_added;

  for (guint i = 0; i < list->len; i++) {
    const Request *step = ((const Node *) plan->steps->pdata[i])->step;
    g_autofree char *name = request_name_step (step);
    g_autofree char *prefix = g_strconcat (name, ": ", NULL);

    step->verb->statistics.summarize (list->pdata[i], list->len > 1 ? prefix : "");
  }
  if (pipeline_count_upserted (pipeline, plan, &n_updated, &n_added)) {
    g_autofree char *updated = gst_row_count_describe (n_updated, "row");
    g_autofree char *added = gst_row_count_describe (n_added, NULL);

    console_say ("updated %s of the table, and added %s.", updated, added);
  }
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

static JsonArray *
list_steps (const GPtrArray *list)
{
  JsonArray *steps = json_array_new ();

  for (guint i = 0; i < list->len; i++) {
    JsonObject *step = json_object_new ();

    gst_structure_foreach (list->pdata[i], add_member, step);
    json_array_add_object_element (steps, step);
  }
  return steps;
}

char *
stats_to_json (GstElement *pipeline, const Plan *plan)
{
  g_autoptr (GPtrArray) list = pipeline_list_stats (pipeline, plan);
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (JsonNode) root = json_node_init_object (json_node_alloc (), object);
  const Verb *verb = ((const Node *) plan->steps->pdata[0])->step->verb;
  g_autofree char *text = NULL;
  guint64 n_updated, n_added;

  if (list->len == 1)
    gst_structure_foreach (list->pdata[0], add_member, object);
  else
    json_object_set_array_member (object, "steps", list_steps (list));
  if (list->len == 1 && verb->statistics.report != NULL)
    verb->statistics.report (list->pdata[0], object);
  else if (plan->operations->len > 1)
    json_object_set_int_member (
        object, "rows-written", (gint64) pipeline_count_written (pipeline, plan));
  if (pipeline_count_upserted (pipeline, plan, &n_updated, &n_added)) {
    json_object_set_int_member (object, "table-rows-updated", (gint64) n_updated);
    json_object_set_int_member (object, "table-rows-added", (gint64) n_added);
  }
  text = json_to_string (root, TRUE);
  return g_strconcat (text, "\n", NULL);
}
