/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <glib.h>

/* @word, in quotes if a POSIX shell would not leave it as it is. */
char *gst_row_quote_for_shell (const char *word);
