/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "formats/format.h"

/* Gives the rows to options->sheet_output. Has no bytes if another output packs them. */
GstRowOutput *gst_row_xlsx_write (
    GstRowStream *rows, const GstRowWriteOptions *options, GError **error);
