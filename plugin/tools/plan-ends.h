/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A plan's sources and sinks. */
#pragma once

#include "tools/plan.h"

/* For the input @index of @step. */
Node *plan_add_source (Plan *self, const Request *step, guint index, GError **error);

/* Adds the sinks or the view, once the plan has all its sources and operations. */
gboolean plan_add_outputs (Plan *self, const Request *request, GError **error);
