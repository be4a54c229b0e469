/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Zero bytes are what a failed export or producer leaves. Where they cannot be a whole
 * input they give a warning, and keep the job from replacing a file or a table. */
#pragma once

#include "pads/element.h"

/* The table of allow-empty, over a gboolean. */
extern const GstRowOption gst_row_empty_input_options[];

/* For the open functions. Takes @input, and gives the same bytes. */
GstRowReader *gst_row_element_expect_bytes (GstRowElement *self, GstRowReader *input);
