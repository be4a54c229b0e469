/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writing a ZIP archive, from its start to its end, so that it can go into a pipe. */
#pragma once

#include "base/byte-stream.h"

/* An archive of @members, which are GstRowReader with their name in the archive and their
 * exact file_size. Only sizes near 4 GiB or above bring in Zip64, which some programs
 * refuse. The same members give the same bytes. Keeps a reference to @members. */
GstRowOutput *gst_row_zip_output_new (GPtrArray *members, GError **error);
