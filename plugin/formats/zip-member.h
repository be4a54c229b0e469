/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Choosing the member of a ZIP archive that has the rows. */
#pragma once

#include "base/findings.h"
#include "io/zip-directory.h"

/* The name of the member that *@wanted gives, or without that, of the only one that is
 * not empty. *@wanted moves on to what it names within that member, as Sheet in
 * book.xlsx#Sheet, or to NULL. */
char *gst_row_zip_choose_member (const GstRowZipDirectory *archive, const char **wanted,
    const GstRowFindings *findings, GError **error);
