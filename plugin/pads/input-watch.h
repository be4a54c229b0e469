/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tells the job about an input as a source or a decoder reads it. */
#pragma once

#include "formats/csv/csv.h"
#include "formats/read-hints.h"
#include "pads/element.h"
#include "pads/job-inputs.h"

/* On a source of rows that an earlier pipeline has stored: what
 * gst_row_job_list_inputs() gave for that one. Those inputs count in place of its own. */
#define GST_ROW_MADE_FROM_KEY "gst-row-made-from"

/* The tables of a source's and a sink's allow-empty, each over a gboolean. */
extern const GstRowOption gst_row_empty_input_options[];
extern const GstRowOption gst_row_empty_output_options[];

/* A stream, which passes the input's rows through. */
typedef struct _GstRowInputWatch GstRowInputWatch;

/* For the open functions. @fd is the input's, or -1. */
GstRowInputWatch *gst_row_input_watch_new (
    GstRowElement *element, const char *name, int fd, gboolean may_be_empty);

/* The same, where @element reads the input that the properties of @owner describe.
 * @is_stacked says that @element itself stacks it with others. */
GstRowInputWatch *gst_row_input_watch_new_for_owner (GstRowElement *element,
    GstRowElement *owner, const char *name, int fd, gboolean may_be_empty,
    gboolean is_stacked);

/* For a later opening of that input. Its facts stay, since an output may ask for them
 * while another thread opens the file. */
GstRowInputWatch *gst_row_input_watch_resume (GstRowElement *element,
    GstRowElement *owner, const char *name, gboolean may_be_empty);

/* For the bytes that come through the pad "sink". */
GstRowInputWatch *gst_row_input_watch_new_for_bytes (
    GstRowElement *element, gboolean may_be_empty);

void gst_row_input_watch_set (GstRowInputWatch *self, const char *fact, const char *text);

/* Has a decoder tell the watch what it finds. The options' own findings still hear of it.
 */
void gst_row_input_watch_listen (
    GstRowInputWatch *self, GstRowCsvOptions *csv, GstRowDecoderOptions *decoder);

/* An input whose rows are all ruled out by @hints is not empty. */
void gst_row_input_watch_set_hints (GstRowInputWatch *self, const GstRowReadHints *hints);

/* Takes @self and @rows. Returns NULL if @rows is. */
GstRowStream *gst_row_input_watch_wrap (GstRowInputWatch *self, GstRowStream *rows);
