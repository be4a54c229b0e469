/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The command's part in committing a pipeline's outputs.
 *
 * Ctrl-C also ends the program that feeds a pipe, which looks like the end of that input.
 * So a check for signals is the last step before the commits, and later signals are
 * ignored. The report is committed with the sinks.
 */
#pragma once

#include "tools/plan.h"

typedef struct _Commit Commit;

/* Call it while @pipeline is stopped. */
Commit *commit_new (
    GstElement *pipeline, const Plan *plan, const Request *request, GError **error);

/* Call it while the pipeline is paused: its sinks are open, and none has started. With
 * only a rowsink, call it at the end. */
gboolean commit_arm (Commit *self, GError **error);

/* Call it once the pipeline has stopped. */
void commit_free (Commit *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Commit, commit_free)
