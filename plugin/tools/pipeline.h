/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A plan as a pipeline. */
#pragma once

#include "tools/plan.h"

GstElement *pipeline_new (const Plan *plan, GError **error);

/* The node that an element was made from, or NULL for any other object. */
const Node *pipeline_find_node (GstObject *object);

/* The statistics of each step, as GstStructures. Only joins and diffs have any. */
GPtrArray *pipeline_list_stats (GstElement *pipeline, const Plan *plan);

/* The element of a source or a sink. */
GstElement *pipeline_dup_end (GstElement *pipeline, const Node *node);

/* The rows that have come out of all sources, and those that the main output has taken.
 */
guint64 pipeline_count_read (GstElement *pipeline, const Plan *plan);
guint64 pipeline_count_written (GstElement *pipeline, const Plan *plan);

/* The table's rows that the main output has changed. FALSE unless that is an upsert. */
gboolean pipeline_count_upserted (
    GstElement *pipeline, const Plan *plan, guint64 *n_updated, guint64 *n_added);

/* The empty rows that all sources have skipped. */
guint64 pipeline_count_empty_rows (GstElement *pipeline, const Plan *plan);

/* The element alone, floating. */
GstElement *pipeline_make_element (const Node *node);
