/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* --group-by, and aggregates in --select. */
#pragma once

#include "tools/node.h"

/* Whether a rowgroup follows the step's operation and its --where. */
gboolean totals_are_wanted (const Request *step);

/* Sets the properties of that rowgroup, and has a join give only what it reads. @filter
 * stands between the two, or is NULL. */
gboolean totals_share (Node *operation, Node *filter, Node *totals, GError **error);
