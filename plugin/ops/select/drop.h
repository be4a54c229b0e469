/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A stream that leaves out some columns. */
#pragma once

#include "stream/stream.h"

/* Takes @input, also on a failure. @names is the property drop. If either is NULL, it
 * returns @input. */
GstRowStream *gst_row_drop_new (GstRowStream *input, const char *names, GError **error);
