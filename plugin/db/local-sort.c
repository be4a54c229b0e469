/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The order-by of a database that cannot sort as a merge needs it. */
#include "db/backend.h"
#include "ops/select/limit.h"
#include "ops/sort/sort.h"

/* It stands in for a server, whose memory no memory-limit covers either. */
#define SORT_MEMORY "16M"

GstRowStream *
gst_row_db_sort_locally (GstRowStream *rows, const char *const *names,
    const GstRowKeyOptions *options, const gint64 *limit, GError **error)
{
  GstRowBudget budget;
  GstRowKeyer *keyer;

  if (!gst_row_budget_parse (&budget, &(GstRowMemoryOptions){ SORT_MEMORY }, error) ||
      (keyer = gst_row_keyer_new (names, options, error)) == NULL) {
    gst_row_stream_free (rows);
    return NULL;
  }
  rows = gst_row_sort_new (rows, keyer, budget);
  return limit != NULL ? gst_row_limit_new (rows, *limit) : rows;
}
