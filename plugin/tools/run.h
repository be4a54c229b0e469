/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs a plan to its end, and tells the user how it goes. */
#pragma once

#include "tools/plan.h"

/* An error's message is in the command's words. Does not return after an interrupt. */
gboolean run_plan (const Plan *plan, const Request *request, GError **error);
