/* Runs that do not get to their end: cancelled, stopped, or out of disk. */
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/resource.h>

#include "support/numbered.h"

#define FILE_LEFT " filesrc location=left.csv ! csvdec ! j.left "
#define FILE_RIGHT " filesrc location=right.csv ! csvdec ! j.right "
#define TO_DISK " memory-limit=64K temp-dir=spill "

typedef struct {
  const char *name;
  const char *line;
} Case;

/* Each keeps the rowsrc "src" busy for ever, and gives no row. */
static const Case endless_work[] = {
  { "build", FILE_LEFT "rowsrc name=src ! j.right hashjoin name=j on=k" },
  { "spilled-build", FILE_LEFT "rowsrc name=src ! j.right hashjoin name=j on=k" TO_DISK },
  { "sort", "rowsrc name=src ! rowsort on=k" TO_DISK },
  { "sort-between-queues", "rowsrc name=src ! queue ! rowsort on=k" TO_DISK "! queue" },
  { "unmatched-merge", FILE_RIGHT "rowsrc name=src ! j.left mergejoin name=j on=k" },
  { "unmatched-probe", FILE_RIGHT "rowsrc name=src ! j.left hashjoin name=j on=k" },
  { "unmatched-pad",
      FILE_RIGHT "rowsrc name=src ! j.left j.unmatched_left ! queue ! csvenc ! "
                 "fakesink mergejoin name=j on=k" },
};

static void
prepare_folder (guint n_rows)
{
  test_write_numbered ("left.csv", "l", n_rows, 1);
  test_write_numbered ("right.csv", "r", n_rows, 1);
  g_assert_no_errno (g_mkdir ("spill", 0700));
}

static guint
count_open_spills (void)
{
  g_autoptr (GDir) descriptors = g_dir_open ("/proc/self/fd", 0, NULL);
  guint count = 0;

  for (const char *name; (name = g_dir_read_name (descriptors)) != NULL;) {
    g_autofree char *path = g_build_filename ("/proc/self/fd", name, NULL);
    g_autofree char *target = g_file_read_link (path, NULL);

    count += target != NULL && strstr (target, "/spill/") != NULL;
  }
  return count;
}

/* Files without a name are gone after a kill too. */
static void
assert_spills_are_nameless (void)
{
  g_autoptr (GDir) folder = g_dir_open ("spill", 0, NULL);

  g_assert_null (g_dir_read_name (folder));
}

typedef struct {
  GstRowSink *sink;
  GCancellable *cancellable;
} Pull;

static gpointer
pull_until_cancelled (gpointer data)
{
  const Pull *pull = data;
  g_autoptr (GError) error = NULL;

  g_assert_null (gst_row_sink_pull (pull->sink, 2000, pull->cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  return NULL;
}

static void
interrupt_once (const char *line, gboolean cancels)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (TestPipeline) pipeline = test_parse ("%s ! rowsink name=out", line);
  Pull pull = { .cancellable = cancellable };
  GThread *puller;

  test_make_endless (pipeline, "src", "!");
  pull.sink = test_start (pipeline);
  puller = g_thread_new ("puller", pull_until_cancelled, &pull);
  test_await_given (pipeline, "src", 10000);
  while (strstr (line, TO_DISK) != NULL && count_open_spills () == 0)
    g_usleep (200);
  assert_spills_are_nameless ();

  if (cancels)
    g_cancellable_cancel (cancellable);
  else
    gst_element_set_state (pipeline, GST_STATE_READY);
  g_thread_join (puller);
  test_assert_no_error_posted (pipeline);
}

static void
test_interrupt (gconstpointer line)
{
  prepare_folder (10);
  for (guint run = 0; run < 8; run++)
    interrupt_once (line, run % 2);
  g_assert_cmpuint (count_open_spills (), ==, 0);
}

static gpointer
cancel_build (gpointer pipeline)
{
  test_await_given (pipeline, "src", 10000);
  g_cancellable_cancel (g_object_get_data (pipeline, "cancellable"));
  return NULL;
}

static void
test_cancel_index (gconstpointer data)
{
  g_autoptr (TestPipeline) pipeline = test_parse ("rowsrc name=src ! rowsink name=out");
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;
  GThread *canceller;

  test_make_endless (pipeline, "src", "");
  g_object_set_data (G_OBJECT (pipeline), "cancellable", cancellable);
  canceller = g_thread_new ("canceller", cancel_build, pipeline);
  g_assert_null (
      gst_row_index_new (test_start (pipeline), "k", NULL, cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_thread_join (canceller);
}

/* As gst-launch-1.0 -e answers Ctrl-C. */
static void
test_forced_end (gconstpointer data)
{
  g_autoptr (TestPipeline) pipeline =
      test_parse ("rowsrc name=src ! queue ! rowfilesink location=out.csv");
  g_autoptr (GError) error = NULL;

  test_make_endless (pipeline, "src", "");
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  test_await_given (pipeline, "src", 10000);
  gst_element_send_event (pipeline, gst_event_new_eos ());
  test_play (pipeline, &error);

  test_assert_error (error, INCOMPLETE, "interrupted");
  gst_element_set_state (pipeline, GST_STATE_NULL);
  test_assert_file ("out.csv", NULL);
}

static const Case disk_work[] = {
  { "sort", "filesrc location=left.csv ! csvdec ! rowsort on=k" TO_DISK },
  { "build", FILE_LEFT FILE_RIGHT "hashjoin name=j on=k" TO_DISK },
  { "group",
      "filesrc location=one-key.csv ! csvdec ! j.left" FILE_RIGHT
      "mergejoin name=j on=k" TO_DISK },
};

static void
test_full_disk (gconstpointer line)
{
  g_autoptr (GError) error = NULL;
  struct rlimit before;

  prepare_folder (10000);
  test_write_numbered ("one-key.csv", "l", 10000, 0);
  g_assert_true (signal (SIGXFSZ, SIG_IGN) != SIG_ERR);
  g_assert_no_errno (getrlimit (RLIMIT_FSIZE, &before));
  g_assert_no_errno (setrlimit (RLIMIT_FSIZE, &(struct rlimit){ 5000, before.rlim_max }));
  test_launch (&error, "%s ! fakesink", (const char *) line);
  g_assert_no_errno (setrlimit (RLIMIT_FSIZE, &before));

  test_assert_error (error, IO, "cannot write a temporary file in spill");
  test_assert_contains (error->message, "temp-dir=...");
  g_assert_cmpuint (count_open_spills (), ==, 0);
  g_assert_no_errno (g_rmdir ("spill"));

  g_clear_error (&error);
  test_launch (&error, "%s ! fakesink", (const char *) line);
  test_assert_error (error, IO, "cannot make a temporary file in spill");
}

/* All read in bulk, so the decoders run threads of their own. */
static const Case threaded_work[] = {
  { "pulled",
      FILE_LEFT FILE_RIGHT "mergejoin name=j on=k ! csvenc ! fakesink name=sink" },
  { "pushed",
      "filesrc location=left.csv ! queue ! csvdec ! queue ! j.left" FILE_RIGHT
      "mergejoin name=j on=k ! queue ! csvenc ! fakesink name=sink" },
  { "branches",
      "rowfilesrc location=left.csv ! tee name=t ! queue ! j.left t. ! queue ! "
      "rowsort on=l ! rowfilesink location=out.csv" FILE_RIGHT
      "j.unmatched_left ! csvenc ! fakesink "
      "hashjoin name=j on=k ! csvenc ! fakesink name=sink" },
};

static GstPadProbeReturn
count_bytes (GstPad *pad, GstPadProbeInfo *info, gpointer n_bytes)
{
  g_atomic_int_add ((gint *) n_bytes, gst_buffer_get_size (info->data));
  return GST_PAD_PROBE_OK;
}

static guint
play_to_end (GstElement *pipeline, gint *n_bytes)
{
  g_autoptr (GError) error = NULL;

  g_atomic_int_set (n_bytes, 0);
  test_play (pipeline, &error);
  g_assert_no_error (error);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return g_atomic_int_get (n_bytes);
}

/* Stops come at any point: at once, a little later, or once rows flow. */
static void
test_thousand_starts (gconstpointer line)
{
  g_autoptr (GRand) dice = g_rand_new_with_seed (1);
  g_autoptr (TestPipeline) pipeline = test_parse ("%s", (const char *) line);
  g_autoptr (GstPad) pad =
      gst_element_get_static_pad (test_get (pipeline, "sink"), "sink");
  gint n_bytes = 0;
  guint whole;

  prepare_folder (30000);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, count_bytes, &n_bytes, NULL);
  whole = play_to_end (pipeline, &n_bytes);
  g_assert_cmpuint (whole, >, 30000 * strlen ("000000000,0,0\n"));

  for (guint run = 0; run < TEST_ROUNDS (1000); run++) {
    g_atomic_int_set (&n_bytes, 0);
    gst_element_set_state (
        pipeline, run % 16 == 1 ? GST_STATE_PAUSED : GST_STATE_PLAYING);
    while (run % 16 == 0 && g_atomic_int_get (&n_bytes) == 0)
      g_usleep (50);
    g_usleep (g_rand_int_range (dice, 0, 1 << g_rand_int_range (dice, 0, 11)));
    gst_element_set_state (pipeline, GST_STATE_READY);
    test_assert_no_error_posted (pipeline);
  }
  g_assert_cmpuint (play_to_end (pipeline, &n_bytes), ==, whole);
}

static void
test_pauses (gconstpointer line)
{
  g_autoptr (TestPipeline) pipeline = test_parse ("%s", (const char *) line);
  g_autoptr (GstPad) pad =
      gst_element_get_static_pad (test_get (pipeline, "sink"), "sink");
  gint n_bytes = 0;
  guint whole;

  prepare_folder (30000);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, count_bytes, &n_bytes, NULL);
  whole = play_to_end (pipeline, &n_bytes);

  g_atomic_int_set (&n_bytes, 0);
  for (guint run = 0; run < 100; run++) {
    gst_element_set_state (pipeline, run % 2 ? GST_STATE_PAUSED : GST_STATE_PLAYING);
    g_usleep (100);
  }
  g_assert_true (test_play (pipeline, NULL));
  g_assert_cmpuint (g_atomic_int_get (&n_bytes), ==, whole);
}

static void
end_slowly (gpointer has_ended)
{
  g_usleep (100 * G_TIME_SPAN_MILLISECOND);
  g_atomic_int_set ((gint *) has_ended, TRUE);
}

static GstPadProbeReturn
watch_thread (GstPad *pad, GstPadProbeInfo *info, gpointer has_ended)
{
  static GPrivate ending = G_PRIVATE_INIT (end_slowly);

  g_private_set (&ending, has_ended);
  return GST_PAD_PROBE_REMOVE;
}

/* One that is still ending could hold a lock when the program forks. */
static void
test_thread_is_joined (gconstpointer unused)
{
  g_autoptr (TestPipeline) pipeline =
      test_parse ("rowfilesrc location=left.csv ! csvenc ! fakesink name=sink");
  g_autoptr (GstPad) pad =
      gst_element_get_static_pad (test_get (pipeline, "sink"), "sink");
  gint has_ended = FALSE;

  prepare_folder (3);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, watch_thread, &has_ended, NULL);
  g_assert_true (test_play (pipeline, NULL));
  gst_element_set_state (pipeline, GST_STATE_NULL);
  g_assert_true (g_atomic_int_get (&has_ended));
}

static void
add_cases (const char *group, const Case *cases, gsize n_cases, GTestDataFunc function)
{
  for (const Case *test = cases; test < cases + n_cases; test++) {
    g_autofree char *path = g_strjoin ("/", "/stopping", group, test->name, NULL);

    test_add (path, test->line, function);
  }
}

int
main (int argc, char **argv)
{
  test_pipelines_init (&argc, &argv);
  add_cases ("interrupt", endless_work, G_N_ELEMENTS (endless_work), test_interrupt);
  test_add ("/stopping/interrupt/index", NULL, test_cancel_index);
  test_add ("/stopping/interrupt/forced-end", NULL, test_forced_end);
  test_add ("/stopping/thread-is-joined", NULL, test_thread_is_joined);
  add_cases ("full-disk", disk_work, G_N_ELEMENTS (disk_work), test_full_disk);
  add_cases ("pauses", threaded_work, G_N_ELEMENTS (threaded_work), test_pauses);
  add_cases (
      "thousand", threaded_work, G_N_ELEMENTS (threaded_work), test_thousand_starts);
  return g_test_run ();
}
