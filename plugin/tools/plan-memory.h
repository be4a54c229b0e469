/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Shares --memory-limit among a plan's nodes. */
#pragma once

#include "tools/plan.h"

/* The flag also bounds an input's window: its content, not its name, says whether it has
 * one. */
void plan_limit_window (Node *source);

/* The flag is the run's total, and the property only an operation's even share. */
gboolean plan_share_memory (Plan *self, const Request *request, GError **error);
