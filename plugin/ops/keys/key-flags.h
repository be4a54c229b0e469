/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A candidate in the words of the command. */
#pragma once

#include "ops/keys/overlap.h"

/* One side's columns, as the property on takes them. */
char *gst_row_key_candidate_list_names (const GstRowKeyCandidate *self, GstRowSide side);

/* The flags of a join on it, quoted for a shell. */
char *gst_row_key_candidate_list_flags (const GstRowKeyCandidate *self);
