/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <glib.h>

/* As pwrite(2), or as write(2) if @offset is negative. A closed pipe or a limit on the
 * size of files is only an error, whatever the application does with their signals. */
gssize gst_row_write_unsignalled (int fd, const char *bytes, gsize size, goffset offset);
