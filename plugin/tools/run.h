/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs a plan to its end, and tells the user how it goes. */
#pragma once

#include "tools/plan.h"
#include "tools/sample.h"

/* What a run leaves behind, even one that fails. Any member may be NULL. */
struct _Outcome {
  Sample *sample;       /* the caller gives one if the plan is viewed */
  GstStructure *stats;  /* of the first step */
  GstStructure *found;  /* in the first input, if that is a file and is viewed */
  char *advice;         /* a warning that the view has taken, to draw it */
  gboolean is_declined; /* by the server, so that the join has to be streamed */
};

void outcome_clear (Outcome *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Outcome, outcome_clear)

/* An error's message is in the command's words. Does not return after an interrupt. */
gboolean run_plan (
    const Plan *plan, const Request *request, Outcome *outcome, GError **error);
