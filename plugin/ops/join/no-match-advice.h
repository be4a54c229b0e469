/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Why a join may have matched nothing. */
#pragma once

#include "ops/join/joiner.h"

/* The warning, with each side's first keys and what their spelling suggests. */
GError *gst_row_no_match_explain (const GstRowJoiner *joiner);
