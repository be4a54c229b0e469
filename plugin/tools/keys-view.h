/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The likely keys on a terminal. */
#pragma once

#include "tools/run.h"

/* For its View. */
gboolean keys_view_run (
    Plan *plan, const Request *request, Outcome *outcome, GError **error);
