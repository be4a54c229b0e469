/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads the statistics of rowdiff. */
#pragma once

#include <gst/gst.h>
#include <json-glib/json-glib.h>

#include "ops/diff/diff.h"

typedef struct {
  const char *name;
  guint64 count;
} ChangedColumn;

/* Whether any rows or columns differ. */
gboolean diff_stats_differ (const GstStructure *stats);

/* As in "1,200 added". */
char *diff_stats_describe_rows (const GstStructure *stats, GstRowChange change);

/* The ChangedColumns, those with most changes first. */
GArray *diff_stats_list_columns (const GstStructure *stats);

/* The columns that only @side has. */
const char *const *diff_stats_get_lone_columns (
    const GstStructure *stats, GstRowSide side);

/* The members of its Statistics, with diff_stats_differ(). */
void diff_stats_summarize (const GstStructure *stats, const char *prefix);
void diff_stats_report (const GstStructure *stats, JsonObject *object);
