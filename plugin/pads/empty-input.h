/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A failed export or producer leaves zero bytes, a byte order mark or blank lines. Where
 * that cannot be a whole input it gives a warning, and keeps the job from replacing a
 * file or a table. */
#pragma once

#include "formats/csv/csv.h"
#include "pads/element.h"

/* The table of allow-empty, over a gboolean. */
extern const GstRowOption gst_row_empty_input_options[];

/* For the open functions. */
GstRowEmptyWatch gst_row_element_get_empty_watch (GstRowElement *self);
