/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The properties that say how numbers and dates are written. */
#pragma once

#include "core/value.h"
#include "pads/options.h"

/* Over GstRowNotation. */
extern const GstRowOption gst_row_notation_options[];
