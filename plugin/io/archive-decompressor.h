/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* xz and bzip2, with any number of streams. Both functions take @input. */
#pragma once

#include "base/byte-stream.h"

GstRowReader *gst_row_xz_reader_new (GstRowReader *input);
GstRowReader *gst_row_bzip2_reader_new (GstRowReader *input);
