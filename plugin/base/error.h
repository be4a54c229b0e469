/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Wording errors.
 *
 * A message gives the place and the cause on its first line and the way out on the next.
 * Users' text always goes through gst_row_quote(), and a property is always spelled
 * name=value or name=..., so that the command can rewrite properties as its flags.
 */
#pragma once

#include <gst/row/error.h>

/* Sets @error to GST_ROW_ERROR_<code>. Evaluates to FALSE. */
#define gst_row_fail(error, code, ...) \
  (g_set_error (error, GST_ROW_ERROR, GST_ROW_ERROR_##code, __VA_ARGS__), FALSE)

/* Sets an IO error, "@doing @name: <what errno says>". Returns FALSE. */
gboolean gst_row_fail_errno (GError **error, const char *doing, const char *name);

/* Sets the cancellation that ends a stopped pipeline's work. Returns FALSE. */
gboolean gst_row_fail_stopped (GError **error);

/* @text in double quotes, safe for a terminal and shortened if long. A negative @size
 * stands for a C string. */
char *gst_row_quote (const char *text, gssize size);
