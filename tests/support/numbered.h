/* Made-up rows of any number for pipelines, and the application's end of one. */
#pragma once

#include <gst/row/row.h>

#include "support/pipeline.h"

/* CSV with the columns k and @column, in which both count up by @step from 0. The keys
 * are padded to nine digits, and so are sorted. */
char *test_numbered_csv (const char *column, guint n_rows, guint step);
void test_write_numbered (const char *name, const char *column, guint n_rows, guint step);

/* Makes the rowsrc @name give rows without end, as many as it is asked for. They have the
 * one column k: @prefix and nine digits that count up from 0. */
void test_make_endless (GstElement *pipeline, const char *name, const char *prefix);

/* Returns once that rowsrc has given @n_rows. */
void test_await_given (GstElement *pipeline, const char *name, guint n_rows);
guint test_count_given (GstElement *pipeline, const char *name);

/* Adds a test twice. Its data is a link for a launch line: a direct one, and a queue. */
void test_add_for_each_link (const char *path, GTestDataFunc function);

/* Plays a pipeline that waits for the application. Returns its rowsink "out". */
GstRowSink *test_start (GstElement *pipeline);

/* One pull, in the form of test_append_rows(), or NULL at the end. */
char *test_pull (GstRowSink *sink, guint max_rows);
void test_assert_pull (GstRowSink *sink, guint max_rows, const char *rows);

/* How many rows come before the end or an error. */
guint test_count_rows (GstRowSink *sink, guint demand, GError **error);

void test_assert_file (const char *name, const char *text);
