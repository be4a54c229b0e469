/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The statistics of joins and diffs, for a person and for --report. */
#pragma once

#include "tools/plan.h"

void stats_summarize (GstElement *pipeline, const Plan *plan);
char *stats_to_json (GstElement *pipeline, const Plan *plan);

/* For the Statistics of a join. */
void stats_summarize_join (const GstStructure *stats, const char *prefix);
void stats_summarize_unique (const GstStructure *stats, const char *prefix);
