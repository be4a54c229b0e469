/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Shares a step's --where, --select and --limit between its join and the rowselect that
 * follows it. */
#pragma once

#include "tools/node.h"

gboolean where_share (Node *join, Node *filter, GError **error);
