/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/apply-stats.h"

#include "base/count.h"
#include "ops/apply/apply.h"
#include "tools/console.h"

static guint64
count_rows (const GstStructure *stats, GstRowEffect effect)
{
  return g_value_get_uint64 (
      gst_structure_get_value (stats, gst_row_effect_names[effect]));
}

void
apply_stats_summarize (const GstStructure *stats, const char *prefix)
{
  const guint64 n_stale = count_rows (stats, GST_ROW_EFFECT_STALE);
  g_autofree char *stale = gst_row_count_describe (n_stale, "row");
  g_autoptr (GString) rows = g_string_new (NULL);

  for (GstRowEffect effect = 0; effect <= GST_ROW_EFFECT_SAME; effect++) {
    g_autofree char *count = gst_row_count_describe (count_rows (stats, effect), NULL);

    g_string_append_printf (
        rows, "%s%s %s", effect > 0 ? ", " : "", count, gst_row_effect_names[effect]);
  }
  console_say ("%s%s.", prefix, rows->str);
  if (n_stale > 0)
    console_say ("%skept %s whose changes were older.", prefix, stale);
}
