/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The inputs of a concatenation. It goes through them twice: first for their columns,
 * and then for their rows. Both times, the next files are read ahead on other threads. */
#pragma once

#include "ops/concat/concat-stage.h"
#include "ops/concat/concat.h"

typedef struct _GstRowConcatInputs GstRowConcatInputs;

/* Takes each of @streams, and the data of @opener. */
GstRowConcatInputs *gst_row_concat_inputs_new (
    GstRowStream *const *streams, guint count, const GstRowConcatOpener *opener);
void gst_row_concat_inputs_close (GstRowConcatInputs *self);
void gst_row_concat_inputs_free (GstRowConcatInputs *self);

const GstRowConcatFile *gst_row_concat_inputs_get_file (
    const GstRowConcatInputs *self, guint index);

/* Opens the files that are not lazy. */
gboolean gst_row_concat_inputs_open (GstRowConcatInputs *self, GError **error);

/* The output's, which any thread may ask; or NULL. */
GstRowReadHints *gst_row_concat_inputs_get_hints (GstRowConcatInputs *self);

/* Whether one more input should be read ahead, and which: the first from @current on that
 * has not been. */
gboolean gst_row_concat_inputs_find_next (
    GstRowConcatInputs *self, guint current, guint *index);

/* For that input: starts to read its columns, or after the rewind its rows. */
void gst_row_concat_inputs_prefetch (GstRowConcatInputs *self, guint index);

/* All inputs have shown their columns. */
void gst_row_concat_inputs_rewind (GstRowConcatInputs *self);

/* The stage that was set for an input, or NULL. */
GstRowConcatStage *gst_row_concat_inputs_get_stage (
    GstRowConcatInputs *self, guint index);

/* Before an input's rows are read: the stage that runs on those that are read ahead, and
 * that says which are needed. */
void gst_row_concat_inputs_set_stage (
    GstRowConcatInputs *self, guint index, GstRowConcatStage *stage);

/* As gst_row_stream_next(). */
GstRowBatch *gst_row_concat_inputs_read (GstRowConcatInputs *self, guint index,
    guint max_rows, GCancellable *cancellable, GError **error);

/* Frees what is open of an input. A lazy one starts again when it is next read. */
void gst_row_concat_inputs_release (GstRowConcatInputs *self, guint index);
