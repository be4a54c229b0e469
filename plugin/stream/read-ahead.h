/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "stream/stream.h"

/* Under bulk demand, reads a few batches of @input ahead on a thread of its own. Errors
 * wait their turn. Under a smaller demand it only passes requests on. Takes @input. */
GstRowStream *gst_row_read_ahead_new (GstRowStream *input);
