/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A join whose inputs and output are tables of one database runs there. */
#pragma once

#include "tools/plan.h"

/* A plan of one sqljoin that stores what @streaming would, or NULL. */
Plan *server_join_plan (const Plan *streaming);

/* Whether sqljoin's @error leaves the output as it was, and a pipeline may succeed. */
gboolean server_join_is_declined (const GError *error);
