/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* rowjoin show: what the readers found in an input, and its first rows. */
#pragma once

#include "tools/run.h"

/* Runs @plan once, or once for each sheet or member if it names none of several. */
gboolean show_run (Plan *plan, const Request *request, Outcome *outcome, GError **error);
