/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A file that is rewritten in place stays written as it was. */
#pragma once

#include "formats/format.h"
#include "pads/element.h"
#include "pads/job-inputs.h"

/* Changes *@format and @options to what the reading of @input has found, wherever the
 * user has not set the property of @sink. @strings keeps the texts. */
void gst_row_keep_layout (GstRowElement *sink, GstRowInput *input, int *format,
    GstRowWriteOptions *options, GStringChunk *strings);
