/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The form of packed rows on disk. */
#pragma once

#include "spill/packed-row.h"

/* Writes the packed rows of @rows after the first @gap bytes of a new block. */
GstRowBlock *gst_row_compact_rows (const GstRowBlock *rows, gsize gap);

/* The reverse. @size is that of the packed rows. */
GstRowBlock *gst_row_expand_rows (const GstRowBlock *compact, gsize size);
