/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Rewrites a regular expression from the syntax of RE2, which DuckDB has, for GRegex. */
#pragma once

#include <glib.h>

/* Fails on what RE2 lacks. GRegex finds the other mistakes. */
char *gst_row_regex_translate (const char *pattern, GError **error);
