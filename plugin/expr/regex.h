/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The regular expression of a call, compiled. Any number of threads may use it. */
#pragma once

#include "base/cell.h"
#include "expr/expression.h"

typedef struct _GstRowRegex GstRowRegex;

/* Reads the pattern, the group and the options from the operands of @call. */
GstRowRegex *gst_row_regex_new (const GstRowNode *call, GError **error);
void gst_row_regex_free (GstRowRegex *self);

/* These fail if @text is not UTF-8, or takes too much work. */
gboolean gst_row_regex_matches (
    const GstRowRegex *self, GstRowCell text, gboolean *matches, GError **error);

/* Narrows *@text to the group, which is empty without a match. */
gboolean gst_row_regex_extract (
    const GstRowRegex *self, GstRowCell *text, GError **error);

gboolean gst_row_regex_replace (const GstRowRegex *self, GstRowCell text,
    GstRowCell replacement, GstRowBlock **out, GError **error);
