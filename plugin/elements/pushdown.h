/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which operations a database can do in place of a pipeline, and with which properties.
 * The command, Python and sqljoin all go by this. */
#pragma once

#include <gst/gst.h>

/* The properties of the element @factory that its SQL counterpart takes too, or NULL if
 * it has none. */
const char *const *gst_row_pushdown_list_properties (const char *factory);

/* Whether SQL gives the same rows as the element @factory would with the value that
 * @element has for @property. */
gboolean gst_row_pushdown_allows (
    const char *factory, GstElement *element, const char *property);

/* The first property of @operation that SQL cannot follow, or NULL. */
const char *gst_row_pushdown_find_obstacle (GstElement *operation);
