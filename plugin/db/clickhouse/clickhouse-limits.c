/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Some settings of a user's profile or a URI make the server leave rows out of any SELECT
 * without an error: limit, offset, and an overflow mode other than throw. A session
 * overrides them, or does not start. */
#include "db/clickhouse/clickhouse.h"

/* One cell of name=value items, since the settings apply to this query too. */
#define LIST_SETTINGS \
  "SELECT arrayStringConcat(groupArray(concat(name, '=', value)), ' ') " \
  "FROM system.settings WHERE match(name, '^limit$|overflow_mode') " \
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

static gboolean
can_cut (const char *name, const char *value, const char *settings)
{
  for (guint i = 0; i < G_N_ELEMENTS (modes); i++)
    if (g_str_equal (name, modes[i].mode))
      return g_strcmp0 (value, "throw") != 0 &&
          strstr (settings, modes[i].limits) != NULL;
  return FALSE;
}

/* A query sees these as 0 whatever they are, so they are always set. A read-only user may
 * do that if it changes nothing. */
static void
override_limit_and_offset (GstRowClickhouse *self)
{
  gst_row_clickhouse_set (self, "limit", "0");
  gst_row_clickhouse_set (self, "offset", "0");
}

static void
override (GstRowClickhouse *self, const char *settings)
{
  g_auto (GStrv) items = g_strsplit (settings, " ", -1);

  for (GStrv item = items; *item != NULL; item++) {
    g_auto (GStrv) parts = g_strsplit (*item, "=", 2);

    if (g_strcmp0 (parts[0], "limit") == 0)
      override_limit_and_offset (self);
    else if (parts[0] != NULL && can_cut (parts[0], parts[1], settings))
      gst_row_clickhouse_set (self, parts[0], "throw");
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
refuse (const GstRowClickhouse *self, const char *cause, GError **error)
{
  return gst_row_fail (error, DATABASE,
      "{input:%s}: this user's settings let the server leave rows out without an error (%s).\n"
      "Use a profile with readonly=2, or one without limit and offset whose overflow modes "
      "are throw.",
      self->parent.name, cause);
}

gboolean
gst_row_clickhouse_demand_all_rows (
    GstRowClickhouse *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autofree char *settings = list_settings (self, cancellable, error);

  if (settings == NULL)
    return FALSE;
  if (*settings == '\0') {
    override_limit_and_offset (self);
    g_free (settings);
    settings = list_settings (self, cancellable, &failure);
  }
  if (settings != NULL) {
    if (*settings == '\0')
      return refuse (self, "it does not list them", error);
    override (self, settings);
    if (gst_row_db_execute (&self->parent, "SELECT 1", cancellable, &failure))
      return TRUE;
  }
  if (gst_row_error_has_reason (failure, GST_ROW_REASON_DENIED))
    return refuse (self, gst_row_error_get_parts (failure)->values->pdata[0], error);
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}
