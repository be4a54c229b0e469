/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A member of a ZIP archive. */
#pragma once

#include "io/zip-directory.h"

/* The bytes of the first member that is called @name. Only reading them touches the
 * archive's file, which must outlive the result. A wrong checksum is an error at their
 * end. */
GstRowReader *gst_row_zip_open (
    const GstRowZipDirectory *archive, const char *name, GError **error);
