/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The path to a list in a JSON document, as in data.items. A dot lies between two names
 * or within one, whichever the document has. Backticks around a name leave no choice. */
#pragma once

#include "base/cell.h"

typedef struct _GstRowJsonPath GstRowJsonPath;

/* A step is how far the names so far have led: 0 at first, or one of these. */
#define GST_ROW_JSON_OFF_PATH (-1)
#define GST_ROW_JSON_PATH_END (-2)

GstRowJsonPath *gst_row_json_path_new (const char *text);
void gst_row_json_path_free (GstRowJsonPath *self);

/* The step of the member @name, which has no escapes, of an object that is at @step. */
gssize gst_row_json_path_follow (
    const GstRowJsonPath *self, gssize step, GstRowCell name);

/* Appends @name, which has no escapes, as a path has it. */
void gst_row_json_path_append_name (GString *text, GstRowCell name);
