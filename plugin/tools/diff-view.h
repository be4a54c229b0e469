/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A diff on a terminal: a summary, and the first changes. */
#pragma once

#include "tools/run.h"

/* Runs @plan, which is viewed, and draws the result. */
gboolean diff_view_run (
    const Plan *plan, const Request *request, Outcome *outcome, GError **error);
