/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A launch line may spell a value by its C name, as in overlap=GST_ROW_OVERLAP_SUFFIX.
 * GStreamer looks for that where the enums have their descriptions. */
#pragma once

#include <gst/gst.h>

void gst_row_enum_accept_c_names (GType type);
