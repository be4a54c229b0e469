/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A table has no order of its own, so its server sorts it for a merge. */
#pragma once

#include "tools/node.h"

/* Has @source, an sqlsrc, sort as its step's join needs that @side. */
gboolean table_order_set (Node *source, GstRowSide side, GError **error);
