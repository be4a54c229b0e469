/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Who may use a file: its owner, mode, access list and other extended attributes. */
#pragma once

/* Gives @fd those of the file at @path, as far as that is allowed. No group gains a right
 * by what cannot be copied. */
void gst_row_file_copy_access (int fd, const char *path);
