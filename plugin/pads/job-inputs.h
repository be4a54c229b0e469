/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a job knows of each of its inputs, by which it decides what an output may replace.
 * The facts are names with text, so that Python can hand them to a later pipeline. */
#pragma once

#include "pads/job.h"

/* A fact that is true or not has the text "" or is absent. */
#define GST_ROW_FACT_NAME "name"   /* for messages */
#define GST_ROW_FACT_FILE "file"   /* the URI of a regular file */
#define GST_ROW_FACT_SHEET "sheet" /* that is read of it, as its decoder notes */
#define GST_ROW_FACT_TABLE "table" /* as GstRowTarget has it; may be a pattern with * */
#define GST_ROW_FACT_MAY_BE_EMPTY "may-be-empty"
#define GST_ROW_FACT_LACKS_HEADER "lacks-header"
#define GST_ROW_FACT_LACKS_ROWS "lacks-rows" /* it has ended without any */
#define GST_ROW_FACT_IS_STACKED "is-stacked" /* its rows go into a concatenation */

/* Belongs to the job. Any thread may use it. */
typedef struct _GstRowInput GstRowInput;

/* Replaces the input that @reader has added with that @name and @number before. */
GstRowInput *gst_row_job_add_input (
    GstRowJob *self, gconstpointer reader, const char *name, guint number);

/* That input, with its facts; or NULL. */
GstRowInput *gst_row_job_get_input (
    GstRowJob *self, gconstpointer reader, const char *name, guint number);

/* Does nothing if @text is NULL. */
void gst_row_input_set (GstRowInput *self, const char *fact, const char *text);
/* NULL if it is absent. */
char *gst_row_input_dup (GstRowInput *self, const char *fact);

guint gst_row_job_count_inputs (GstRowJob *self);

/* An input that is the file at @path, or NULL. */
GstRowInput *gst_row_job_find_input (GstRowJob *self, const char *path);

/* The facts of all inputs, as a floating aa(ss). */
GVariant *gst_row_job_list_inputs (GstRowJob *self);
