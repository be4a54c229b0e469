/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Scanning the JSON in a cell, which has no escapes. */
#pragma once

#include "formats/jsonl/json-scanner.h"

/* The scanner reads a copy in *@scratch, which ends in a line break. */
void gst_row_json_scanner_init_for_cell (
    GstRowJsonScanner *self, GstRowCell cell, GstRowBlock **scratch);

gboolean gst_row_cell_is_json (GstRowCell cell, GstRowBlock **scratch);
