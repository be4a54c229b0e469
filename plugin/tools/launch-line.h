/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A plan as a gst-launch-1.0 line for a POSIX shell. */
#pragma once

#include "tools/plan.h"

/* Passwords are left out. *@lacks_password says whether there was one. */
char *launch_line_new (const Plan *plan, gboolean *lacks_password, GError **error);
