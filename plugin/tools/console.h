/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Standard error: messages, and a line of progress that they replace. */
#pragma once

#include <glib.h>

void console_say (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* Only for a terminal. */
void console_show_progress (const char *line);
void console_clear_progress (void);
