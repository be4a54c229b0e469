/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What --help and --help-all print, and the parts of it that the man page shares. */
#pragma once

#include "tools/request.h"

/* What stands above the list of functions. */
extern const char help_on_expressions[];

char *help_new_brief (const Request *request);
char *help_new_full (const Request *request);

const char *help_get_heading (const Verb *verb, Subject subject);

/* The flags of @subject as in "--left-quote --no-left-header". */
char *help_name_flags (const GPtrArray *flags, Subject subject);

/* As in "-o, --output FILE" and "--no-header". */
char *help_spell_flag (const Flag *flag);
char *help_describe_flag (const Flag *flag);
