/* What the joins have beside their rows: laziness, limits, counts, further pads, an
 * index. */
#include <glib/gstdio.h>

#include "support/numbered.h"

#define FILES \
  " filesrc location=left.csv ! csvdec ! j.left filesrc location=right.csv ! csvdec ! j.right "
#define ENDLESS " rowsrc name=left ! j.left rowsrc name=right ! j.right "
#define UNMATCHED \
  " j.unmatched_left ! csvenc ! filesink location=only-left.csv" \
  " j.unmatched_right ! queue ! csvenc ! filesink location=only-right.csv "

#define N_THREADS 4

static void
assert_pulled (GstElement *pipeline, guint64 left, guint64 right)
{
  guint64 pulled[2];

  g_object_get (test_get (pipeline, "j"), "left-pulled", &pulled[0], "right-pulled",
      &pulled[1], NULL);
  g_assert_cmpuint (pulled[0], ==, left);
  g_assert_cmpuint (pulled[1], ==, right);
}

static void
test_lazy (gconstpointer data)
{
  static const char *const rows[] = { "a\n", "z000000000\n", "z000000001\n",
    "z000000002\n" };
  g_autoptr (TestPipeline) pipeline =
      test_parse ("mergejoin name=j on=k ! rowsink name=out" ENDLESS);
  GstRowSink *sink = test_start (pipeline);

  for (GStrv side = (char *[]){ "left", "right", NULL }; *side != NULL; side++) {
    gst_row_src_push_row (test_get (pipeline, *side), (const char *[]){ "k", NULL },
        (const char *[]){ "a" }, 1);
    test_make_endless (pipeline, *side, "z");
  }
  assert_pulled (pipeline, 0, 0);
  for (guint i = 0; i < G_N_ELEMENTS (rows); i++) {
    test_assert_pull (sink, 1, rows[i]);
    assert_pulled (pipeline, i + 2, i + 2);
  }
  g_assert_cmpuint (test_count_given (pipeline, "left"), ==, 4);
  g_assert_cmpuint (test_count_given (pipeline, "right"), ==, 4);
}

static void
test_lazy_on_files (gconstpointer join)
{
  g_autoptr (TestPipeline) pipeline =
      test_parse ("%s name=j on=k ! rowsink name=out" FILES, (const char *) join);
  gboolean is_hash = g_str_equal (join, "hashjoin");

  test_write_numbered ("left.csv", "l", 1000, 1);
  test_write_numbered ("right.csv", "r", 1000, 3);
  test_assert_pull (test_start (pipeline), 1, "000000000|0|0\n");
  test_assert_pull (test_get (pipeline, "out"), 1, "000000003|3|3\n");
  assert_pulled (pipeline, is_hash ? 4 : 5, is_hash ? 1000 : 3);
}

static void
test_limit_ends_endless (gconstpointer line)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (TestPipeline) pipeline = test_parse (
      "rowsrc name=left ! %s name=j on=k limit=2 ! csvenc ! filesink location=out.csv "
      "filesrc location=right.csv ! csvdec ! j.right",
      (const char *) line);

  test_write_numbered ("right.csv", "r", 10, 5);
  test_make_endless (pipeline, "left", "");
  test_play (pipeline, &error);

  g_assert_no_error (error);
  test_assert_file ("out.csv", "k,r\n000000000,0\n000000005,5\n");
  if (strstr (line, "queue") == NULL)
    g_assert_cmpuint (test_count_given (pipeline, "left"), <=, 8);
  /* The source has been told, if need be by way of the queue. */
  while (gst_row_src_push_row (
      test_get (pipeline, "left"), (const char *[]){ NULL }, NULL, 0))
    g_usleep (200);
}

static void
write_small_inputs (void)
{
  test_write_file ("left.csv", "k,l\na,1\nb,2\nb,3\nd,4\nx,5\ny,6\nz,7\n");
  test_write_file ("right.csv", "k,r\nb,1\nb,2\nc,\"3,\"\nd,4\nd,5\n");
}

static void
assert_unmatched (void)
{
  test_assert_file ("only-left.csv", "k,l\na,1\nx,5\ny,6\nz,7\n");
  test_assert_file ("only-right.csv", "k,r\nc,\"3,\"\n");
}

static void
test_unmatched (gconstpointer join)
{
  write_small_inputs ();
  for (guint run = 0; run < 20; run++) {
    g_autoptr (GError) error = NULL;

    test_launch (&error,
        "%s name=j on=k select=left.l ! csvenc ! filesink location=out.csv" FILES
            UNMATCHED,
        (const char *) join);
    g_assert_no_error (error);
    test_assert_file ("out.csv", "l\n2\n2\n3\n3\n4\n4\n");
    assert_unmatched ();
  }
}

static void
test_unmatched_after_close (gconstpointer join)
{
  g_autoptr (TestPipeline) pipeline = test_parse (
      "%s name=j on=k ! rowsink name=out" FILES UNMATCHED, (const char *) join);

  write_small_inputs ();
  test_assert_pull (test_start (pipeline), 1, "b|2|1\n");
  gst_row_sink_close (test_get (pipeline, "out"));
  g_assert_true (test_play (pipeline, NULL));
  assert_unmatched ();
}

static void
test_none_unmatched (gconstpointer join)
{
  test_write_file ("left.csv", "k,l\n1,a\n");
  test_write_file ("right.csv", "k,r\n1,b\n");
  g_assert_true (test_launch (
      NULL, "%s name=j on=k ! fakesink" FILES UNMATCHED, (const char *) join));
  test_assert_file ("only-left.csv", "k,l\n");
  test_assert_file ("only-right.csv", "k,r\n");
}

/* One sink gets nothing while another gets more than its queue holds. */
static void
test_silent_branch (gconstpointer join)
{
  test_write_numbered ("left.csv", "l", 30000, 1);
  test_write_numbered ("right.csv", "r", 30000, 1);
  g_assert_true (test_launch (NULL,
      "%s name=j on=k ! csvenc ! fakesink j.unmatched_left ! jsonlenc ! filesink location=none" FILES,
      (const char *) join));
  test_assert_file ("none", "");

  test_write_file ("right.csv", "k,r\n");
  g_assert_true (test_launch (NULL,
      "%s name=j on=k ! jsonlenc ! filesink location=none j.unmatched_left ! csvenc ! fakesink" FILES,
      (const char *) join));
  test_assert_file ("none", "");
}

static void
test_stats (gconstpointer join)
{
  g_autoptr (TestPipeline) pipeline = test_parse (
      "%s name=j on=k how=left ! rowsink name=out" FILES, (const char *) join);
  g_autoptr (GstStructure) expected = gst_structure_from_string (
      "rowjoin-stats, left-read=(guint64)7, left-matched=(guint64)3, left-unmatched=(guint64)4, "
      "left-repeated-keys=(guint64)1, left-complete=true, right-read=(guint64)5, "
      "right-matched=(guint64)4, right-unmatched=(guint64)1, right-repeated-keys=(guint64)2, "
      "right-complete=true, many-to-many-keys=(guint64)1, rows-out=(guint64)10",
      NULL);
  g_autoptr (GstStructure) stats = NULL;
  g_autoptr (GstMessage) message = NULL;

  write_small_inputs ();
  g_assert_cmpuint (test_count_rows (test_start (pipeline), 3, NULL), ==, 10);
  message = gst_bus_pop_filtered (GST_ELEMENT_BUS (pipeline), GST_MESSAGE_ELEMENT);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  g_object_get (test_get (pipeline, "j"), "stats", &stats, NULL);

  g_assert_true (gst_structure_is_subset (stats, expected));
  g_assert_true (gst_structure_is_subset (gst_message_get_structure (message), expected));
}

/* Its file is gone afterwards, so nothing can be built again. */
static GstRowIndex *
make_index (void)
{
  g_autoptr (TestPipeline) pipeline =
      test_parse ("filesrc location=held.csv ! csvdec ! rowsink name=out");
  g_autoptr (GstStructure) key = gst_structure_from_string ("key, key-type=number", NULL);
  g_autoptr (GError) error = NULL;
  GstRowIndex *index;

  test_write_numbered ("held.csv", "r", 3000, 2);
  test_write_numbered ("left.csv", "l", 4000, 1);
  index = gst_row_index_new (test_start (pipeline), "k", key, NULL, &error);
  g_assert_no_error (error);
  g_assert_cmpuint (gst_row_index_get_n_rows (index), ==, 3000);
  g_assert_no_errno (g_remove ("held.csv"));
  return index;
}

static GstElement *
make_probe (GstRowIndex *index, const char *rest)
{
  GstElement *pipeline = test_parse (
      "filesrc location=left.csv ! csvdec ! j.left j. ! rowsink name=out hashjoin name=j %s",
      rest);

  g_object_set (test_get (pipeline, "j"), "index", index, NULL);
  return pipeline;
}

static gpointer
probe_often (gpointer index)
{
  for (guint run = 0; run < 10; run++) {
    g_autoptr (TestPipeline) pipeline = make_probe (index,
        run % 2 ? "on=k key-type=number how=outer select=right.R"
                : "on=k key-type=number");

    g_assert_cmpuint (
        test_count_rows (test_start (pipeline), 500, NULL), ==, run % 2 ? 5000 : 2000);
  }
  return NULL;
}

static void
test_index_shared (gconstpointer data)
{
  g_autoptr (GstRowIndex) index = make_index ();
  GThread *threads[N_THREADS];

  for (guint i = 0; i < N_THREADS; i++)
    threads[i] = g_thread_new ("prober", probe_often, index);
  for (guint i = 0; i < N_THREADS; i++)
    g_thread_join (threads[i]);
}

static void
test_index_refused (gconstpointer data)
{
  static const char *const cases[][2] = {
    { "on=k", "made for other keys" },
    { "on=r key-type=number", "made for other keys" },
    { "on=k key-type=number null-keys=match", "made for other keys" },
    { "on=k key-type=number rowsrc ! j.right", "Leave that pad unlinked" },
  };
  g_autoptr (GstRowIndex) index = make_index ();

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TestPipeline) pipeline = make_probe (index, cases[i][0]);
    g_autoptr (GError) error = NULL;

    test_play (pipeline, &error);
    test_assert_error (error, SETTINGS, cases[i][1]);
  }
}

static void
add_for_each_join (const char *name, GTestDataFunc function)
{
  g_autofree char *merge = g_strconcat ("/join-pads/merge/", name, NULL);
  g_autofree char *hash = g_strconcat ("/join-pads/hash/", name, NULL);

  test_add (merge, "mergejoin", function);
  test_add (hash, "hashjoin", function);
}

int
main (int argc, char **argv)
{
  test_pipelines_init (&argc, &argv);
  test_add ("/join-pads/merge/lazy", NULL, test_lazy);
  add_for_each_join ("lazy-on-files", test_lazy_on_files);
  add_for_each_join ("limit-ends-endless", test_limit_ends_endless);
  test_add ("/join-pads/merge/limit-through-a-queue", "queue ! mergejoin",
      test_limit_ends_endless);
  add_for_each_join ("unmatched", test_unmatched);
  add_for_each_join ("unmatched-after-close", test_unmatched_after_close);
  add_for_each_join ("none-unmatched", test_none_unmatched);
  add_for_each_join ("silent-branch", test_silent_branch);
  add_for_each_join ("stats", test_stats);
  test_add ("/join-pads/hash/index-shared", NULL, test_index_shared);
  test_add ("/join-pads/hash/index-refused", NULL, test_index_refused);
  return g_test_run ();
}
