/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A C++ exception crashes unless all code that it passes uses one unwinder. There can be
 * two: libgcc, and libunwind, which GStreamer may bring and which has the same symbols.
 */
#pragma once

#include <glib.h>

/* Whether libstdc++ is bound to libgcc while a library opened now would get the other
 * one, as in a Python that has imported pandas and then GStreamer. */
gboolean gst_row_unwinder_is_displaced (void);
