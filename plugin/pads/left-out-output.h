/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An output that lies in a folder which the job reads is left out of it. Nothing tells an
 * earlier result from one of the folder's data files, whose rows would be lost. */
#pragma once

#include "io/file.h"
#include "pads/job.h"

/* Before @writer is prepared. Fails if @target was left out, unless the new file starts
 * with all the bytes of the old one, or the user has allowed it. */
gboolean gst_row_check_left_out_output (GstRowJob *job, const GstRowTarget *target,
    const GstRowFileWriter *writer, GError **error);
