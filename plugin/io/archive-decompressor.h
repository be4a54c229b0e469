/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* bzip2, with any number of streams. */
#pragma once

#include "base/byte-stream.h"

/* Takes @input. */
GstRowReader *gst_row_bzip2_reader_new (GstRowReader *input);
