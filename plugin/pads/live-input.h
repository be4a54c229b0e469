/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An input of rows that may fall silent. */
#pragma once

#include "pads/element.h"

/* Once upstream has started: whether anything but files, tables and media with an end
 * feeds @pad. */
gboolean gst_row_input_is_live (GstPad *pad);

/* Takes @rows, the stream of the inlet @pad. Cancelling a request to the result also ends
 * the pull that it has led to, so that the input can be closed while it is silent. */
GstRowStream *gst_row_input_make_cancellable (GstPad *pad, GstRowStream *rows);
