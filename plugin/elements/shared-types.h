/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Inputs that have the same column-types share it: a name in it has to be a column of
 * only one of them. */
#pragma once

#include "pads/element.h"
#include "stream/column-types.h"

/* @n_own is the number of @element's files, which then share @types. If it is 0, the
 * element shares them with those of its kind in its bin. @input is an address that stands
 * for this input in all of its openings. Returns NULL if there is no other input. */
GstRowTypeSharing *gst_row_shared_types_new (
    GstRowElement *element, const char *types, gconstpointer input, guint n_own);
