/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Counts in messages. */
#pragma once

#include <glib.h>

/* As in "1 row" and "1,234 rows". @noun may be NULL. */
char *gst_row_count_describe (guint64 count, const char *noun);
