/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <gst/gst.h>

/* A reference to each element in the bin of @element, itself included, or to it alone if
 * it is in none. */
GList *gst_row_list_siblings (GstElement *element);
