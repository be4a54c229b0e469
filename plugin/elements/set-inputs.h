/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns the inputs of a stack into files: those of its folders and globs, less the job's
 * outputs and what a filter rules out, and with their partition columns. */
#pragma once

#include "elements/concat-element.h"

/* As gst_row_concat_element_stack(), which it calls. If any input is a folder or a glob,
 * that waits for the first request. */
GstRowStream *gst_row_set_inputs_open (GstRowElement *element,
    const GstRowConcatOptions *options, const GstRowConcatInput *inputs, guint n_inputs,
    GError **error);

/* The flat rows of the folder or glob at @location. */
GstRowStream *gst_row_set_inputs_open_one (
    GstRowElement *element, const GstRowFileSource *source, const char *location);
