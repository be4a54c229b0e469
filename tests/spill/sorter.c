/* Random rows through the sorter, and through GLib's stable sort. */
#include "spill/sorter.h"

#include "ops/sort/sort.h"

#include "stream/parallel-map.h"
#include "stream/row-queue.h"
#include "support/default-options.h"
#include "support/joins.h"

#define MAX_KEY_SIZE 200

typedef struct {
  const char *name;
  guint n_rows, n_keys;
  guint prefix_size; /* that all keys share */
  const char *memory_limit;
} Case;

static const Case cases[] = {
  { "no-rows", 0, 1 },
  { "few-rows", 20, 1 },
  { "in-memory", 5000, 1 },
  { "prefix-at-the-edge-of-the-digits", 3000, 1, 13 },
  { "long-prefix", 3000, 1, 43 },
  { "prefix-past-the-radix", 3000, 1, 150 },
  { "two-keys", 3000, 2 },
  { "on-disk", 5000, 1, 14, "64K" },
  { "two-keys-on-disk", 3000, 2, 70, "16K" },
  { "runs-on-the-pool", 20000, 1, 14, "512K" },
  { "runs-on-the-pool-in-memory", 20000, 1, 14, "4M" },
  /* A run for each row, so that some are merged before the input ends. */
  { "several-passes", 64 * 64 + 64 * 63 + 63, 1, 0, "1" },
};

typedef struct {
  guint number;
  char keys[2][MAX_KEY_SIZE];
  int sizes[2]; /* negative for null */
} Row;

static void
roll_row (Row *row, const Case *test, GRand *dice)
{
  static const char bytes[] = { '\0', '\1', 'a', 'b', '\x7f' };

  for (guint part = 0; part < test->n_keys; part++) {
    int tail = g_rand_int_range (dice, -1, 6);

    row->sizes[part] = tail < 0 ? -1 : (int) test->prefix_size + tail;
    for (int i = 0; i < row->sizes[part]; i++)
      row->keys[part][i] = i < (int) test->prefix_size ? 'p' : test_pick (dice, bytes);
  }
}

static void
give_row (GstRowQueue *queue, const Row *row)
{
  g_autofree char *number = g_strdup_printf ("%u", row->number);
  GstRowCell cells[3] = { { number, strlen (number), GST_ROW_SPELLING_TEXT } };

  for (guint part = 0; part < 2; part++)
    cells[1 + part] = row->sizes[part] < 0
        ? GST_ROW_CELL_NULL
        : (GstRowCell){ row->keys[part], row->sizes[part], GST_ROW_SPELLING_TEXT };
  g_assert_true (gst_row_queue_add (queue, NULL, cells, G_N_ELEMENTS (cells)));
}

static int
compare_rows (gconstpointer a, gconstpointer b)
{
  const Row *one = a, *other = b;
  int order = 0;

  for (guint part = 0; part < 2 && order == 0; part++) {
    order = memcmp (one->keys[part], other->keys[part],
        MAX (MIN (one->sizes[part], other->sizes[part]), 0));
    if (order == 0)
      order = one->sizes[part] - other->sizes[part];
  }
  return order;
}

static GstRowStream *
open_sort (GstRowQueue *queue, const Case *test)
{
  const char *names[] = { "a", test->n_keys > 1 ? "b" : NULL, NULL };
  GstRowBudget budget;

  gst_row_budget_parse (
      &budget, &(GstRowMemoryOptions){ (char *) test->memory_limit }, NULL);
  return gst_row_sort_new (gst_row_queue_open (queue, NULL, NULL),
      gst_row_keyer_new (names, &GST_ROW_KEY_OPTIONS_DEFAULT, NULL), budget);
}

static void
check_order (GstRowStream *sorted, const GArray *rows, GRand *dice)
{
  g_autoptr (GError) error = NULL;
  GstRowBatch *batch;
  guint n_seen = 0;

  while ((batch = gst_row_stream_next (
              sorted, g_rand_int_range (dice, 1, 300), NULL, &error))) {
    g_assert_cmpuint (n_seen + batch->n_rows, <=, rows->len);
    for (guint i = 0; i < batch->n_rows; i++) {
      const Row *row = &g_array_index (rows, Row, n_seen++);
      g_autofree char *number = gst_row_batch_dup_text (batch, i, 0);
      GstRowCell key = gst_row_batch_cell (batch, i, 1);

      g_assert_cmpuint (g_ascii_strtoull (number, NULL, 10), ==, row->number);
      g_assert_cmpmem (key.bytes, key.size, row->keys[0], MAX (row->sizes[0], 0));
    }
    gst_row_batch_unref (batch);
  }
  g_assert_no_error (error);
  g_assert_cmpuint (n_seen, ==, rows->len);
}

static void
sort_case (const Case *test)
{
  g_autoptr (GRand) dice = g_rand_new_with_seed (test - cases);
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (Row));
  GstRowQueue *queue = gst_row_queue_new ();
  GstRowStream *sorted = open_sort (queue, test);

  gst_row_queue_set_columns (
      queue, (const char *[]){ "number", "a", "b", NULL }, NULL, 0);
  for (guint number = 0; number < test->n_rows; number++) {
    Row row = { number };

    roll_row (&row, test, dice);
    give_row (queue, &row);
    g_array_append_val (rows, row);
  }
  gst_row_queue_end (queue, NULL);

  g_array_sort (rows, compare_rows);
  check_order (sorted, rows, dice);
  gst_row_stream_free (sorted);
  gst_row_queue_free (queue);
}

static void
test_case (gconstpointer data)
{
  static const char *const sizes[] = { "1", "2", "3", "8" };

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    g_assert_true (gst_row_set_threads (sizes[i], "threads", NULL));
    sort_case (data);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (const Case *test = cases; test < cases + G_N_ELEMENTS (cases); test++) {
    g_autofree char *path = g_strconcat ("/sorter/", test->name, NULL);

    g_test_add_data_func (path, test, test_case);
  }
  return g_test_run ();
}
