/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The statistics of rowapply, for a person. */
#pragma once

#include <gst/gst.h>

void apply_stats_summarize (const GstStructure *stats, const char *prefix);
