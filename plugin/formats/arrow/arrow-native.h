/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A field's type as a native type, such as
 *
 *   arrow:+l<item=u;> +L<element=!#vu;>
 *
 * The first word is the same for all fields that hold the same values. A second follows
 * if the field differs from that: in its layout, its metadata, the name of a list's item,
 * or in being required (!) or having a dictionary (#). Metadata stands in braces after
 * the format, and children in angle brackets after that. Texts are escaped as in a URI.
 */
#pragma once

#include "formats/arrow/arrow-field.h"

/* @field has passed gst_row_arrow_field_check(). */
char *gst_row_arrow_native_write (const GstRowArrowField *field);

/* Reads what follows the prefix, and sets all of a zeroed @field but its name. */
gboolean gst_row_arrow_native_parse (GstRowArrowField *field, const char *text);
