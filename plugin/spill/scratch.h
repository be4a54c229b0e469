/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "base/block.h"
#include "spill/budget.h"

/* A block of @size zeros. Past @budget it maps a temporary file, so that the system can
 * move its pages to disk. */
GstRowBlock *gst_row_scratch_new (gsize size, GstRowBudget budget, GError **error);
