/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What --help prints, and the parts of it that the man page shares. */
#pragma once

#include "tools/request.h"

char *help_new (const Request *request);

/* The heading above the flags of @scope, or NULL if they are not listed one by one. */
const char *help_get_heading (const Verb *verb, Scope scope);

/* As in "-o, --output FILE" and "--no-header". */
char *help_spell_flag (const Flag *flag);
char *help_describe_flag (const Flag *flag);
