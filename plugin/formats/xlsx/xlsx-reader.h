/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "formats/format.h"

GstRowStream *gst_row_xlsx_read (
    GstRowReader *bytes, const GstRowReadOptions *options, GError **error);
