/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Some settings of a user's profile or a URI make the server leave rows out of any SELECT
 * without an error: limit, offset, and an overflow mode other than throw. A session
 * overrides them, or does not start. */
#include "db/clickhouse/clickhouse.h"

/* One cell of name=value items, since the settings apply to this query too. */
#define LIST_SETTINGS \
  "SELECT arrayStringConcat(groupArray(concat(name, '=', value)), ' ') " \
  "FROM system.settings WHERE match(name, '^(limit|offset)$|overflow_mode') " \
  "OR value != '0' AND match(name, '^max_(rows|bytes|result|execution_time)')"

/* A mode does nothing unless one of these limits is set. */
static const struct {
  const char *mode, *limits;
} modes[] = {
  { "read_overflow_mode", "_to_read=" },
  { "read_overflow_mode_leaf", "_to_read_leaf=" },
  { "group_by_overflow_mode", "_to_group_by=" },
  { "sort_overflow_mode", "_to_sort=" },
  { "result_overflow_mode", "max_result_" },
  { "timeout_overflow_mode", "max_execution_time=" },
  { "timeout_overflow_mode_leaf", "max_execution_time_leaf=" },
  { "set_overflow_mode", "_in_set=" },
  { "join_overflow_mode", "_in_join=" },
  { "transfer_overflow_mode", "_to_transfer=" },
  { "distinct_overflow_mode", "_in_distinct=" },
};

/* The value with which the setting leaves no row out, or NULL if any will do. */
static const char *
find_safe_value (const char *name, const char *settings)
{
  if (g_str_equal (name, "limit") || g_str_equal (name, "offset"))
    return "0";
  for (guint i = 0; i < G_N_ELEMENTS (modes); i++)
    if (g_str_equal (name, modes[i].mode) && strstr (settings, modes[i].limits) != NULL)
      return "throw";
  return NULL;
}

/* Adds the names of those that it overrides to @names. */
static void
override (GstRowClickhouse *self, const char *settings, GString *names)
{
  g_auto (GStrv) items = g_strsplit (settings, " ", -1);

  for (GStrv item = items; *item != NULL; item++) {
    g_auto (GStrv) parts = g_strsplit (*item, "=", 2);
    const char *safe = find_safe_value (parts[0], settings);

    if (safe != NULL && g_strcmp0 (parts[1], safe) != 0) {
      gst_row_clickhouse_set (self, parts[0], safe);
      g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : "", parts[0]);
    }
  }
}

/* "" if the server has left the answer out. */
static char *
list_settings (GstRowClickhouse *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) rows =
      gst_row_clickhouse_fetch (self, LIST_SETTINGS, cancellable, error);

  return rows != NULL ? g_strdup (rows->len > 0 ? *(GStrv) rows->pdata[0] : "") : NULL;
}

static gboolean
refuse (const GstRowClickhouse *self, const GString *names, GError **error)
{
  return gst_row_fail (error, DATABASE,
      "{input:%s}: the server could leave rows out without an error, by settings that this "
      "user cannot change: %s.\n"
      "Use a profile with readonly=2, or one without limit and offset whose overflow modes "
      "are throw.",
      self->parent.name, names->str);
}

gboolean
gst_row_clickhouse_demand_all_rows (
    GstRowClickhouse *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);
  g_autoptr (GError) failure = NULL;
  g_autofree char *settings = list_settings (self, cancellable, &failure);

  if (settings != NULL && *settings == '\0') {
    override (self, "offset", names);
    g_free (settings);
    settings = list_settings (self, cancellable, &failure);
  }
  if (settings != NULL) {
    if (*settings == '\0')
      return refuse (self, names, error);
    override (self, settings, names);
    if (names->len == 0 ||
        gst_row_db_execute (&self->parent, "SELECT 1", cancellable, &failure))
      return TRUE;
  }
  if (names->len > 0 && gst_row_error_has_reason (failure, GST_ROW_REASON_DENIED))
    return refuse (self, names, error);
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}
