/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "formats/format.h"

GstRowOutput *gst_row_xlsx_write (
    GstRowStream *rows, const GstRowWriteOptions *options, GError **error);
