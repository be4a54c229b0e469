/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Running one case on each database of support/with-databases. */
#pragma once

#include "db/db.h"
#include "support/pipeline.h"

#define TEST_N_KINDS 3

#define ON_POSTGRESQL (1 << GST_ROW_DB_POSTGRESQL)
#define ON_DUCKDB (1 << GST_ROW_DB_DUCKDB)
#define ON_CLICKHOUSE (1 << GST_ROW_DB_CLICKHOUSE)
#define ON_SERVERS (ON_POSTGRESQL | ON_CLICKHOUSE)
#define ON_ALL (ON_SERVERS | ON_DUCKDB)

/* A connection whose default schema is new and empty. */
typedef struct {
  GstRowDbKind kind;
  const char *uri;
  GstRowDb *db;
} TestServer;

typedef void (*TestServerFunc) (const TestServer *server, gconstpointer data);

/* Adds /@group/@name/<database> for each of @kinds. */
void test_add_on (guint kinds, const char *group, const char *name, gconstpointer data,
    TestServerFunc function);

/* The same for each of @cases, which have the members name and kinds. */
#define test_add_cases(group, cases, function) \
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) \
  test_add_on (cases[i].kinds, group, cases[i].name, &cases[i], function)

G_GNUC_PRINTF (2, 3)
void test_execute (const TestServer *server, const char *format, ...);

/* Loads the rows of @csv, as test_csv_stream_new() reads it, into a new table. @types has
 * one for each column. */
void test_load (const TestServer *server, const GstRowDbTable *table, const char *csv,
    const GstRowColumn *types);

/* The rows in the form of test_drain_stream(). */
char *test_read (const TestServer *server, const GstRowDbSource *source, GError **error);

void test_assert_table (const TestServer *server, const char *table, const char *rows);

/* The names of the schema's tables, sorted, with a space after each. */
void test_assert_tables (const TestServer *server, const char *names);

/* A query for the numbers from 0 on in a column n, which would take days to end. */
const char *test_get_endless_query (const TestServer *server);

/* @text with its first match of @pattern replaced. */
char *test_replace (const char *text, const char *pattern, const char *replacement);
