/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A join's statistics, for people and as JSON. */
#pragma once

#include <gst/gst.h>

/* Says how much of each side matched. */
void stats_summarize (const GstStructure *stats);

char *stats_to_json (const GstStructure *stats);
