/* Joins below the pads, with inputs that arrive in uneven pieces. */
#pragma once

#include "ops/join/join.h"
#include "support/rows.h"

/* The released numbers of the how property. */
typedef enum {
  GST_ROW_HOW_INNER,
  GST_ROW_HOW_LEFT,
  GST_ROW_HOW_RIGHT,
  GST_ROW_HOW_OUTER,
  GST_ROW_HOW_CROSS,
  GST_ROW_HOW_LEFT_SEMI,
  GST_ROW_HOW_RIGHT_SEMI,
  GST_ROW_HOW_LEFT_ANTI,
  GST_ROW_HOW_RIGHT_ANTI,
} GstRowHow;

/* What has passed through a tap. */
typedef struct {
  guint n_requests;
  guint n_rows;
  guint largest_demand;
} TestTraffic;

/* The rows of a CSV text as test_csv_stream_new() reads them, counted in @traffic. With
 * @dice, the blocks and the batches have random sizes. */
GstRowStream *test_tap_new (const char *csv, GRand *dice, TestTraffic *traffic);

/* One run of a join. Zero it, and set the first fields. */
typedef struct {
  const char *inputs[2];
  GstRowJoinOptions options;
  gboolean is_hash;
  gboolean takes_unmatched[2];
  GRand *dice; /* for test_tap_new() */

  TestTraffic traffic[2];
  GstRowJoinStats stats;
  GString *rows, *unmatched[2]; /* in the form of test_append_rows() */
  GError *error;
  GstRowStream *stream;
} TestJoin;

void test_join_start (TestJoin *self);

/* One request. Returns FALSE at the end or on an error. */
gboolean test_join_ask (TestJoin *self, guint demand);

#define TEST_RANDOM_DEMAND 0

/* Starts the join, and takes all its rows. */
void test_join_run (TestJoin *self, guint demand);

void test_join_clear (TestJoin *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TestJoin, test_join_clear)

/* The lines of @text in byte order. */
char *test_sort_lines (const char *text);

/* Asserts that two texts have the same lines, in any order. */
void test_assert_same_lines (const char *text, const char *expected);

/* A callback for sqlite3_exec(), which appends to a GString as test_append_rows() does.
 */
int test_append_sql_row (void *text, int n_cells, char **cells, char **names);

#define test_pick(dice, array) ((array)[g_rand_int_range (dice, 0, G_N_ELEMENTS (array))])
