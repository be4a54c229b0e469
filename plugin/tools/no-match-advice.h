/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Guesses from a few keys of each side why none matched. */
#pragma once

#include "tools/request.h"

/* The keys and the flags that may help, each on a line that starts with a line end. */
char *no_match_explain (const Request *request, GStrv left, GStrv right);
