/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What decodebin needs to find the decoders: a type finder, and elements with its caps.
 */
#pragma once

#include <gst/gst.h>

/* After csvdec and jsonldec are registered. */
gboolean gst_row_autoplug_register (GstPlugin *plugin);
