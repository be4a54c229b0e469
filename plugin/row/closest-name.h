/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What "Did you mean" offers, for columns, flags, choices and verbs alike. */
#pragma once

#include <glib.h>

/* The one of @names that @typed misspells, else the only one that it is the start of,
 * else NULL. */
const char *gst_row_find_closest_name (const char *typed, const char *const *names);
