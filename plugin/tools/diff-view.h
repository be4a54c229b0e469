/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A diff on a terminal: a summary, and the first changes. */
#pragma once

#include "tools/run.h"

/* The members of its View. */
gboolean diff_view_run (
    Plan *plan, const Request *request, Outcome *outcome, GError **error);
gboolean diff_view_take_warning (
    Outcome *outcome, const GError *warning, const char *words);
