/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fields as the Schema message of Arrow's IPC format, in base64. */
#pragma once

#include "formats/arrow/arrow-field.h"

/* NULL if @text is damaged. A type that Parquet cannot hold has an empty format. */
GArray *gst_row_ipc_schema_decode (const char *text);

/* Calls @adapt with each field at any depth, and writes the copy that it may change. The
 * copy's strings are borrowed, and its metadata is a reference of its own. */
char *gst_row_ipc_schema_encode (
    const GArray *fields, void (*adapt) (GstRowArrowField *));
