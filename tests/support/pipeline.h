/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Real pipelines for tests. Each test runs in an empty folder of its own, under a
 * time-out. */
#pragma once

#include <gst/gst.h>

#include "support/rows.h"

/* In place of g_test_init() and gst_init(). */
void test_pipelines_init (int *argc, char ***argv);

/* In place of g_test_add_data_func(). */
void test_add (const char *path, gconstpointer data, GTestDataFunc function);

/* Files in the test's folder, which is the current one. NULL if there is none. */
void test_write_file (const char *name, const char *text);
char *test_read_file (const char *name);

/* The path of one of the real files, or NULL after marking the test as skipped. */
char *test_find_data (const char *name);

G_GNUC_PRINTF (1, 2)
GstElement *test_parse (const char *format, ...);

/* Sets @pipeline to NULL and drops it. */
void test_pipeline_free (GstElement *pipeline);

typedef GstElement TestPipeline;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestPipeline, test_pipeline_free)

/* An element of the pipeline, which keeps the reference. */
gpointer test_get (GstElement *pipeline, const char *name);

/* Plays @pipeline until its end or its first error. */
gboolean test_play (GstElement *pipeline, GError **error);

/* Plays a launch line, and stops it. */
G_GNUC_PRINTF (2, 3)
gboolean test_launch (GError **error, const char *format, ...);

void test_assert_no_error_posted (GstElement *pipeline);
