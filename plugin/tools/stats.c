/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/stats.h"

#include <json-glib/json-glib.h>

#include "tools/console.h"
#include "tools/no-match-advice.h"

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
  return console_count (get_count (stats, field), noun);
}

static gboolean
is_true (const GstStructure *stats, const char *field)
{
  gboolean value = FALSE;

  gst_structure_get_boolean (stats, field, &value);
  return value;
}

/* FALSE if --limit ended the join, which may then not have reached the matches. */
static gboolean
has_matched_nothing (const GstStructure *stats, const Request *request)
{
  const char *limit = request_get (request, "limit");

  return get_count (stats, "left-matched") + get_count (stats, "right-matched") == 0 &&
      get_count (stats, "left-read") > 0 && get_count (stats, "right-read") > 0 &&
      (limit == NULL ||
          g_ascii_strtoull (limit, NULL, 10) > get_count (stats, "rows-out"));
}

static void
explain_mismatch (const GstStructure *stats, const Request *request)
{
  g_auto (GStrv) left = NULL, right = NULL;
  g_autofree char *text = NULL;

  if (!gst_structure_get (stats, "left-sample-keys", G_TYPE_STRV, &left,
          "right-sample-keys", G_TYPE_STRV, &right, NULL))
    return;
  text = no_match_explain (request, left, right);
  console_say ("warning: no rows matched.%s", text);
}

static void
explain_repeats (const GstStructure *stats)
{
  g_autofree char *keys = show_count (stats, "many-to-many-keys", "key");
  g_autofree char *left = show_count (stats, "left-read", "left row");
  g_autofree char *right = show_count (stats, "right-read", "right row");
  g_autofree char *out = show_count (stats, "rows-out", "row");

  console_say (
      "warning: %s repeated on both sides, so %s and %s gave %s.\n"
      "If a key should be unique, add a column to it, or check it with --validate.",
      keys, left, right, out);
}

static void
explain_blanks (const GstStructure *stats)
{
  g_autofree char *pairs = show_count (stats, "blank-key-pairs", NULL);
  g_autofree char *out = show_count (stats, "rows-out", "row");

  console_say ("warning: blank keys matched each other, which gave %s of the %s.\n"
               "Set --empty-keys skip if they should match nothing.",
      pairs, out);
}

/* A failed export often leaves an empty file. */
static void
explain_empty (const GstStructure *stats, const char *side)
{
  g_autofree char *read = g_strconcat (side, "-read", NULL);
  g_autofree char *complete = g_strconcat (side, "-complete", NULL);

  if (get_count (stats, read) == 0 && is_true (stats, complete))
    console_say ("warning: the %s input has no rows.", side);
}

void
stats_explain_surprises (const GstStructure *stats, const Request *request)
{
  const char *how = request_get (request, "how");
  gboolean is_cross = g_strcmp0 (how, "cross") == 0;
  gboolean is_filter =
      how != NULL && (g_str_has_suffix (how, "-semi") || g_str_has_suffix (how, "-anti"));

  explain_empty (stats, "left");
  explain_empty (stats, "right");
  if (is_cross)
    return;
  if (has_matched_nothing (stats, request))
    explain_mismatch (stats, request);
  if (is_filter)
    return;
  if (get_count (stats, "many-to-many-keys") > 0)
    explain_repeats (stats);
  if (get_count (stats, "blank-key-pairs") > 0 &&
      g_strcmp0 (request_get (request, "empty-keys"), "match") != 0 &&
      g_strcmp0 (request_get (request, "null-keys"), "match") != 0)
    explain_blanks (stats);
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
