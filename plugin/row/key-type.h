/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which type a key compares as. */
#pragma once

#include "row/schema.h"
#include "value/value-key.h"

/* The type of each of @n_keys keys, from the key-type property. Free with g_free(). */
GstRowKeyType *gst_row_parse_key_types (const char *text, guint n_keys, GError **error);

const char *gst_row_key_type_get_name (GstRowKeyType type);

/* The type that a join gives a key while key-type is not set: that which either column
 * has, or else text. Fails if the two have types that cannot be compared. */
gboolean gst_row_key_type_imply (const GstRowColumn *left, const GstRowColumn *right,
    GstRowKeyType *type, GError **error);
