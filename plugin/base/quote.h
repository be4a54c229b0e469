/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Quoting users' text for messages. */
#pragma once

#include <glib.h>

/* @text in double quotes, safe for a terminal and shortened if long. A negative @size
 * stands for a C string. */
char *gst_row_quote (const char *text, gssize size);

/* The first of @texts, each in quotes, and how many more there are. */
char *gst_row_quote_list (const char *const *texts);
