/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A text with columns' names in braces, such as "{speed} km/h". */
#pragma once

#include "row/batch.h"

typedef struct _GstRowTemplate GstRowTemplate;

/* {{ and }} stand for a brace. */
GstRowTemplate *gst_row_template_parse (const char *text, GError **error);
void gst_row_template_free (GstRowTemplate *self);

/* Finds the columns. Until the input @has_ended, those of an open schema may be missing.
 */
gboolean gst_row_template_bind (GstRowTemplate *self, const GstRowSchema *schema,
    const char *input, gboolean has_ended, GError **error);

/* A null is no text. */
void gst_row_template_write (
    const GstRowTemplate *self, const GstRowBatch *batch, guint row, GstRowBlock **out);
