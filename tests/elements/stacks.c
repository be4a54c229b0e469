/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Joins of stacked files, which end while the pool still reads the next files ahead. */
#include <glib/gstdio.h>

#include "stream/parallel-map.h"
#include "support/numbered.h"

#define FEW 12  /* these stay open */
#define MANY 36 /* and these are opened twice */
#define LARGE_FILE 6
#define N_LARGE_ROWS 12000
#define N_SMALL_ROWS 200
#define N_KEYS 100 /* of which the right input has the even ones */

#define JOIN \
  "rowfilesrc location=in/* %s ! j.left rowfilesrc location=right.csv ! j.right " \
  "hashjoin name=j on=k %s ! rowsink name=out"

static char *
name_file (guint index)
{
  static const char *const endings[] = { "csv", "csv.gz", "jsonl", "parquet" };

  return g_strdup_printf ("in/%02u.%s", index, endings[index % G_N_ELEMENTS (endings)]);
}

static guint
count_matches (guint n_files)
{
  return ((n_files > LARGE_FILE ? N_LARGE_ROWS - N_SMALL_ROWS : 0) +
             n_files * N_SMALL_ROWS) /
      2;
}

/* Some have their columns in another order, and the large one has a late field. */
static void
write_file (guint index)
{
  g_autofree char *name = name_file (index);
  g_autoptr (GString) text = g_string_new (NULL);
  const gboolean is_large = index == LARGE_FILE;

  for (guint row = 0; row < (is_large ? N_LARGE_ROWS : N_SMALL_ROWS); row++)
    g_string_append_printf (text,
        index % 3 == 1 ? "{\"v\":\"%2$040u\",\"k\":\"%1$09u\"%3$s}\n"
                       : "{\"k\":\"%1$09u\",\"v\":\"%2$040u\"%3$s}\n",
        row % N_KEYS, row, row == N_LARGE_ROWS - 1 ? ",\"late\":1" : "");
  test_write_file (is_large ? name : "rows.jsonl", text->str);
  g_assert_true (is_large ||
      test_launch (
          NULL, "rowfilesrc location=rows.jsonl ! rowfilesink location=%s", name));
}

static void
write_files (guint n_files)
{
  g_assert_no_errno (g_mkdir ("in", 0700));
  for (guint i = 0; i < n_files; i++)
    write_file (i);
  test_write_numbered ("right.csv", "r", N_KEYS / 2, 2);
}

/* Without @error, there must be none. */
static guint
count_rows (GstElement *pipeline, GError **error)
{
  g_autoptr (GError) unexpected = NULL;
  const guint count =
      test_count_rows (test_start (pipeline), 4096, error != NULL ? error : &unexpected);

  g_assert_no_error (unexpected);
  gst_element_set_state (pipeline, GST_STATE_READY);
  return count;
}

static guint
join (const char *reading, const char *joining, GError **error)
{
  g_autoptr (TestPipeline) pipeline = test_parse (JOIN, reading, joining);

  return count_rows (pipeline, error);
}

static void
check_limits (guint n_files)
{
  g_assert_cmpuint (join ("", "build=right", NULL), ==, count_matches (n_files));
  g_assert_cmpuint (join ("rename=v:w column-types=k:text ! rowselect where=\"w > 9\"",
                        "build=right select=w,r limit=3000", NULL),
      ==, 3000);
  g_assert_cmpuint (join ("", "how=outer limit=9000", NULL), ==, 9000);
}

static void
check_error (void)
{
  g_autofree char *whole = test_read_file ("in/08.csv");
  g_autoptr (GError) error = NULL;

  test_write_file ("in/08.csv", "k,v\n1,2\n1,2,3\n");
  g_assert_cmpuint (join ("", "build=right", &error), ==, count_matches (8));
  test_assert_error (error, FORMAT, "in/08.csv, line 3");
  test_write_file ("in/08.csv", whole);
}

static gpointer
pull_all (gpointer sink)
{
  g_autoptr (GError) error = NULL;

  test_count_rows (sink, 4096, &error);
  if (error != NULL)
    g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  return NULL;
}

static void
check_stops (guint n_files)
{
  g_autoptr (TestPipeline) pipeline = test_parse (JOIN, "", "build=right");

  for (guint run = 0; run < 8; run++) {
    GThread *puller = g_thread_new ("puller", pull_all, test_start (pipeline));

    g_usleep (200 << run);
    if (run % 2)
      gst_element_set_state (pipeline, GST_STATE_PAUSED);
    gst_element_set_state (pipeline, GST_STATE_READY);
    g_thread_join (puller);
    test_assert_no_error_posted (pipeline);
  }
  g_assert_cmpuint (count_rows (pipeline, NULL), ==, count_matches (n_files));
}

static void
test_ends (gconstpointer data)
{
  static const char *const sizes[] = { "1", "3", "8" };
  const guint n_files = GPOINTER_TO_UINT (data);

  write_files (n_files);
  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    g_assert_true (gst_row_set_threads (sizes[i], "the test", NULL));
    check_limits (n_files);
    check_error ();
    check_stops (n_files);
  }
}

int
main (int argc, char **argv)
{
  test_pipelines_init (&argc, &argv);
  test_add ("/stacks/few", GUINT_TO_POINTER (FEW), test_ends);
  test_add ("/stacks/many", GUINT_TO_POINTER (MANY), test_ends);
  return g_test_run ();
}
