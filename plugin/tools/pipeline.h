/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A plan as a pipeline. Each source and sink is named after the pad that it is linked to.
 */
#pragma once

#include "tools/plan.h"

GstElement *pipeline_new (const Plan *plan, GError **error);

/* The rows that have come out of the source, or gone into the sink, of @node. */
guint64 pipeline_count_rows (GstElement *pipeline, const Plan *plan, const Node *node);

/* The empty rows that all sources have skipped. */
guint64 pipeline_count_empty_rows (GstElement *pipeline, const Plan *plan);
