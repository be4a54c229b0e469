/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/plan-memory.h"

#include "base/machine.h"
#include "base/setting-parse.h"
#include "base/url.h"
#include "formats/format.h"
#include "spill/budget.h"
#include "stream/parallel-map.h"
#include "tools/plugins.h"

#define MIB (G_GUINT64_CONSTANT (1) << 20)

#define MIN_WINDOW_MIB 128 /* what plain zstd --long writes */

/* What the run needs beside the rows that its operation holds: the program itself, and
 * each input's and output's buffers. */
#define PROGRAM_MEMORY (12 * MIB)
#define MEMORY_PER_END (4 * MIB)
#define CURL_MEMORY (8 * MIB) /* with the libraries that it loads */

/* This part of a memory-limit is for more work in flight, so that more threads are busy.
 */
#define EXTRA_IN_FLIGHT_RATIO 16

/* And this part is for the row groups of Parquet outputs. */
#define ROW_GROUP_RATIO 8
#define MAX_ROW_GROUP_MEMORY (60 * MIB)

void
plan_limit_window (Node *source)
{
  const char *limit = request_get (source->step, "memory-limit");
  guint64 size;

  if (limit != NULL && node_get (source, "max-window-size") == NULL &&
      gst_row_parse_size (limit, "memory-limit", &size, NULL))
    node_set (source, "max-window-size",
        size < MIN_WINDOW_MIB * MIB ? G_STRINGIFY (MIN_WINDOW_MIB) "M" : limit);
}

static void
set_memory_limit (Node *node, guint64 size)
{
  g_autofree char *text = size % MIB == 0
      ? g_strdup_printf ("%" G_GUINT64_FORMAT "M", size / MIB)
      : g_strdup_printf ("%" G_GUINT64_FORMAT, size);

  if (element_has_property (node->factory, "memory-limit"))
    node_set (node, "memory-limit", text);
}

static gboolean
writes_parquet (const Node *sink)
{
  const char *format = node_get (sink, "format"), *location = node_get (sink, "location");

  if (format != NULL && !g_str_equal (format, "auto"))
    return g_str_equal (format, gst_row_formats[GST_ROW_FORMAT_PARQUET].nick);
  return location != NULL &&
      gst_row_file_kind_from_name (location, NULL).format == GST_ROW_FORMAT_PARQUET;
}

/* Returns what the Parquet outputs get of @total, beyond what any output does. */
static guint64
share_with_sinks (Plan *self, guint64 total)
{
  g_autoptr (GPtrArray) sinks = g_ptr_array_new ();
  guint64 share;

  for (guint i = 0; i < self->sinks->len; i++)
    if (writes_parquet (self->sinks->pdata[i]))
      g_ptr_array_add (sinks, self->sinks->pdata[i]);
  share = MIN (total / ROW_GROUP_RATIO / MAX (sinks->len, 1), MAX_ROW_GROUP_MEMORY);
  for (guint i = 0; i < sinks->len; i++)
    set_memory_limit (sinks->pdata[i], MEMORY_PER_END + share);
  return share * sinks->len;
}

/* A remote input has further buffers, for what is fetched ahead. */
static guint64
measure_network_memory (const Plan *self)
{
  guint n_urls = 0;

  for (guint i = 0; i < self->sources->len; i++) {
    const Node *source = self->sources->pdata[i];

    n_urls += source->location != NULL && gst_row_is_url (source->location);
  }
  return n_urls > 0 ? CURL_MEMORY + n_urls * MEMORY_PER_END : 0;
}

gboolean
plan_share_memory (Plan *self, const Request *request, GError **error)
{
  const Flag *flag = flags_find (request->flags, "memory-limit");
  GstRowBudget budget;
  guint64 total, share;
  guint n_holders = 0;
  const guint n_ends = self->sources->len + self->sinks->len;
  guint64 rest = PROGRAM_MEMORY + n_ends * MEMORY_PER_END + measure_network_memory (self);

  if (flag == NULL)
    return TRUE;
  if (!gst_row_budget_parse (
          &budget, &(GstRowMemoryOptions){ (char *) flag->value }, error))
    return FALSE;

  total = budget.limit;
  /* The share does not depend on the threads, or else whether a join spills could. */
  if (flag->value != NULL) {
    const guint64 extra =
        total / (EXTRA_IN_FLIGHT_RATIO * MEMORY_PER_END) * MEMORY_PER_END;

    rest += extra + share_with_sinks (self, total);
    gst_row_machine_limit_malloc_arenas (1 + extra / MEMORY_PER_END);
    gst_row_limit_in_flight (MEMORY_PER_END + extra / MAX (n_ends, 1));
  }
  share = total - MIN (rest, total - (total + 3) / 4);
  for (guint i = 0; i < self->operations->len; i++)
    n_holders += element_has_property (
        ((const Node *) self->operations->pdata[i])->factory, "memory-limit");
  for (guint i = 0; n_holders > 0 && i < self->operations->len; i++)
    set_memory_limit (self->operations->pdata[i], (share + n_holders - 1) / n_holders);
  return TRUE;
}
