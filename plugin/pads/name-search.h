/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Looks for a column's name anywhere in the properties of elements. That covers the names
 * which a suffix or an alias gives it, and errs on the side of finding it. */
#pragma once

#include <gst/gst.h>

/* Adds a string property to @texts, if @element has it and it is set. */
void gst_row_name_search_add (GString *texts, GstElement *element, const char *property);

gboolean gst_row_name_search_find (const GString *texts, const char *name);
