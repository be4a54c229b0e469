/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A stream without some of its columns. */
#pragma once

#include "stream/stream.h"

/* Takes @input and @names. */
GstRowStream *gst_row_drop_new (GstRowStream *input, GStrv names);
