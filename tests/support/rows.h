/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Streams from text and text from streams, for tests below the pads. */
#pragma once

#include "formats/csv/csv.h"

/* How many seeded rounds to run. A sanitizer takes several times as long for one,
 * and the plain build has run them all. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define TEST_ROUNDS(n) ((n) / 3)
#else
#define TEST_ROUNDS(n) (n)
#endif

/* Gives @size bytes, or a C string if that is negative, at most @piece at a time. Its
 * name is "test.csv". */
GstRowReader *test_reader_new (const char *bytes, gssize size, gsize piece);

/* One with random access. */
GstRowReader *test_file_new (const char *bytes, gsize size);

/* The rows of a comma-separated text with a header, in which an unquoted NULL is null. */
GstRowStream *test_csv_stream_new (const char *csv);

/* All bytes of @output, which it frees. NULL on an error. */
GString *test_drain_output (GstRowOutput *output, GError **error);

/* All rows of @stream, which it frees, asked for @demand at a time. The text has the last
 * schema's names and then a line a row, with bars between the cells. Null is <null>, an
 * absent cell <absent>, and raw JSON has a # before it. On an error it is the text so
 * far. */
char *test_drain_stream (GstRowStream *stream, guint demand, GError **error);

/* Appends the rows of @batch in the form above, without trailing absent cells. */
void test_append_rows (GString *text, const GstRowBatch *batch);

/* Asserts the error's code, and that its message contains @part. */
#define test_assert_error(error, error_code, part) \
  G_STMT_START \
  { \
    g_assert_error (error, GST_ROW_ERROR, GST_ROW_ERROR_##error_code); \
    test_assert_contains ((error)->message, part); \
  } \
  G_STMT_END

/* Asserts that there is no error if @part is NULL, and otherwise as above. */
void test_assert_outcome (const GError *error, GstRowError code, const char *part);

/* Adds a test for each entry of @table, which is an array of structs with a name, by
 * calling @add: g_test_add_data_func() or test_add(). */
#define test_add_each(add, prefix, table, function) \
  G_STMT_START \
  { \
    for (gsize entry = 0; entry < G_N_ELEMENTS (table); entry++) { \
      g_autofree char *entry_path = g_strconcat (prefix, (table)[entry].name, NULL); \
\
      add (entry_path, &(table)[entry], function); \
    } \
  } \
  G_STMT_END

void test_assert_contains (const char *text, const char *part);

/* As in "a.csv, line 11". */
char *test_describe_place (const GstRowBatch *batch, guint row);
