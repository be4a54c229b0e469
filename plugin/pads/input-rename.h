/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The property rename of a source. Its rows get another schema, and are not copied. */
#pragma once

#include "formats/read-hints.h"
#include "pads/element.h"

/* For a member that is a string. */
extern const GstRowOption gst_row_rename_options[];

typedef struct _GstRowInputRename GstRowInputRename;

/* @element, @input and @n_files are those of a GstRowSharer. */
GstRowInputRename *gst_row_input_rename_new (GstRowElement *element, const char *text,
    gconstpointer input, guint n_files, GError **error);

/* For a format: @hints in terms of the old names. They last as long as @self. */
GstRowReadHints *gst_row_input_rename_translate (
    GstRowInputRename *self, GstRowReadHints *hints);

/* Takes both, and gives @rows with the new names. Either may be NULL. */
GstRowStream *gst_row_input_rename_wrap (GstRowInputRename *self, GstRowStream *rows);
