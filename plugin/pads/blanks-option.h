/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The type of the property blanks, which elements of both plugins have. */
#pragma once

#include "pads/options.h"
#include "row/blanks.h"

GType gst_row_blanks_get_type (void);
