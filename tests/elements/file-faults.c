/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Replacing files, pipes, and what a failure leaves behind. */
#include <fcntl.h>
#include <glib/gstdio.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "support/pipeline.h"

#define OLD "the old contents\n"
#define CSV "id,name\n1,Ada\n"
#define COPY "rowfilesrc location=%s ! rowfilesink location=%s"

static void
assert_file (const char *name, const char *expected)
{
  g_autofree char *text = test_read_file (name);

  g_assert_cmpstr (text, ==, expected);
}

static void
assert_n_files (guint expected)
{
  g_autoptr (GDir) folder = g_dir_open (".", 0, NULL);
  guint count = 0;

  while (g_dir_read_name (folder) != NULL)
    count++;
  g_assert_cmpuint (count, ==, expected);
}

/* Far more than a pipe or a decoder holds. */
static char *
make_large_csv (void)
{
  GString *csv = g_string_new ("id,name\n");

  for (guint i = 0; csv->len < 4 << 20; i++)
    g_string_append_printf (csv, "%u,somebody with a name\n", i);
  return g_string_free (csv, FALSE);
}

static void
write_large_file (const char *name)
{
  g_autofree char *csv = make_large_csv ();

  test_write_file (name, csv);
}

typedef struct {
  const char *name;
  const char *line;
  const char *message;
  GstRowError code;
} Failure;

#define TO_OLD " ! rowfilesink location=old.csv"
#define FROM_GOOD "rowfilesrc location=good.csv ! rowfilesink "

static const Failure failures[] = {
  { "bad-row", "rowfilesrc location=bad.csv" TO_OLD, "bad.csv, line 3: too many cells",
      GST_ROW_ERROR_FORMAT },
  { "bad-row-elsewhere",
      FROM_GOOD "location=old.csv rowfilesrc location=bad.csv ! "
                "rowfilesink location=new.csv",
      "too many cells", GST_ROW_ERROR_FORMAT },
  { "missing-input", "rowfilesrc location=no.csv" TO_OLD,
      "Cannot read no.csv: No such file", GST_ROW_ERROR_IO },
  { "glob-without-files", "rowfilesrc location=*.tsv" TO_OLD, "no file matches *.tsv",
      GST_ROW_ERROR_IO },
  /* Nothing is mapped at address 0, so reading there fails as a bad disk does. */
  { "read-error", "rowfilesrc location=/proc/self/mem" TO_OLD, "Input/output error",
      GST_ROW_ERROR_IO },
  { "no-location", "rowfilesrc" TO_OLD, "location=", GST_ROW_ERROR_SETTINGS },
  { "full-disk", FROM_GOOD "location=/dev/full", "Cannot write /dev/full: No space left",
      GST_ROW_ERROR_IO },
  { "missing-folder", FROM_GOOD "location=no/new.csv", "Cannot write no/new.csv: No such",
      GST_ROW_ERROR_IO },
  { "foreign-format", FROM_GOOD "location=new.Feather.gz",
      "new.Feather.gz names a format that rowjoin does not write",
      GST_ROW_ERROR_SETTINGS },
  { "database-file", FROM_GOOD "location=shop.duckdb", "duckdb:shop.duckdb#table",
      GST_ROW_ERROR_SETTINGS },
  { "folder-as-output", FROM_GOOD "location=.", "Is a directory", GST_ROW_ERROR_IO },
};

static void
test_failure (gconstpointer data)
{
  const Failure *test = data;
  g_autoptr (GError) error = NULL;

  test_write_file ("good.csv", CSV);
  test_write_file ("bad.csv", CSV "1,2,3\n");
  test_write_file ("old.csv", OLD);
  test_launch (&error, "%s", test->line);

  test_assert_outcome (error, test->code, test->message);
  assert_file ("old.csv", OLD);
  assert_n_files (3);
}

static void
test_truncated (gconstpointer data)
{
  const char *name = data;
  g_autoptr (GError) error = NULL;
  struct stat status;

  write_large_file ("a.csv");
  g_assert_true (test_launch (NULL, COPY, "a.csv", name));
  g_assert_no_errno (stat (name, &status));
  g_assert_no_errno (truncate (name, status.st_size * 3 / 4));

  test_launch (&error, COPY, name, "b.csv");
  test_assert_error (error, INCOMPLETE, "is cut off");
  assert_file ("b.csv", NULL);
}

static void
test_output_is_input (gconstpointer data)
{
  g_autofree char *csv = make_large_csv ();

  test_write_file ("a.csv", csv);
  g_assert_true (test_launch (NULL, COPY " delimiter=|", "a.csv", "a.csv"));
  assert_file ("a.csv", g_strdelimit (csv, ",", '|'));
  assert_n_files (1);
}

static void
test_mode (gconstpointer data)
{
  mode_t mask = umask (027);
  struct stat kept, fresh;

  test_write_file ("a.csv", CSV);
  g_assert_no_errno (chmod ("a.csv", 0604));
  g_assert_true (test_launch (NULL, COPY, "a.csv", "a.csv"));
  g_assert_true (test_launch (NULL, COPY, "a.csv", "b.csv"));
  umask (mask);

  g_assert_no_errno (stat ("a.csv", &kept));
  g_assert_no_errno (stat ("b.csv", &fresh));
  g_assert_cmpuint (kept.st_mode & ALLPERMS, ==, 0604);
  g_assert_cmpuint (fresh.st_mode & ALLPERMS, ==, 0640);
}

static void
test_links (gconstpointer data)
{
  test_write_file ("a.csv", CSV);
  g_assert_no_errno (mkdir ("folder", 0700));
  g_assert_no_errno (symlink ("folder/second", "first"));
  g_assert_no_errno (symlink ("real.csv", "folder/second"));

  /* The links lead nowhere at first. */
  g_assert_true (test_launch (NULL, COPY " header=false", "a.csv", "first"));
  assert_file ("folder/real.csv", "1,Ada\n");
  g_assert_true (test_launch (NULL, COPY, "a.csv", "first"));
  assert_file ("folder/real.csv", CSV);
  g_assert_true (g_file_test ("first", G_FILE_TEST_IS_SYMLINK));
}

static GSubprocess *
spawn (const char *line)
{
  g_autofree char *command = g_strconcat ("exec gst-launch-1.0 -q ", line, NULL);
  g_autoptr (GError) error = NULL;
  GSubprocess *child =
      g_subprocess_new (G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE,
          &error, "sh", "-c", command, NULL);

  g_assert_no_error (error);
  return child;
}

static void
test_signal (gconstpointer number)
{
  g_autofree char *csv = make_large_csv ();
  g_autoptr (GSubprocess) child = NULL;

  test_write_file ("old.csv", OLD);
  child = spawn ("rowfilesrc location=-" TO_OLD);
  /* Once the child has taken all this, it has written some. */
  g_assert_true (g_output_stream_write_all (
      g_subprocess_get_stdin_pipe (child), csv, strlen (csv), NULL, NULL, NULL));
  g_subprocess_send_signal (child, GPOINTER_TO_INT (number));
  g_assert_true (g_subprocess_wait (child, NULL, NULL));

  assert_file ("old.csv", OLD);
  assert_n_files (1);
}

static void
test_standard_streams (gconstpointer data)
{
  g_autofree char *csv = make_large_csv ();
  g_autoptr (GSubprocess) child = NULL;

  test_write_file ("a.csv", csv);
  child =
      spawn ("rowfilesrc location=- ! rowfilesink location=- <a.csv | "
             "gst-launch-1.0 -q rowfilesrc location=- ! rowfilesink location=- >b.csv");
  g_assert_true (g_subprocess_wait_check (child, NULL, NULL));
  assert_file ("b.csv", csv);
}

static void
test_appending (gconstpointer data)
{
  g_autoptr (GSubprocess) child = NULL;

  test_write_file ("a.csv", CSV);
  test_write_file ("log", OLD);
  child = spawn ("rowfilesrc location=a.csv ! rowfilesink location=/dev/stdout >>log");
  g_assert_true (g_subprocess_wait_check (child, NULL, NULL));
  assert_file ("log", OLD CSV);
}

/* The argument says which end of the FIFO comes first. */
static void
test_fifo (gconstpointer reader_is_first)
{
  g_autofree char *csv = make_large_csv ();
  g_autoptr (TestPipeline) writer = test_parse (COPY, "a.csv", "fifo.csv.zst");
  g_autoptr (TestPipeline) reader = test_parse (COPY, "fifo.csv.zst", "b.csv");

  test_write_file ("a.csv", csv);
  g_assert_no_errno (mkfifo ("fifo.csv.zst", 0600));
  gst_element_set_state (reader_is_first ? reader : writer, GST_STATE_PLAYING);
  gst_element_set_state (reader_is_first ? writer : reader, GST_STATE_PLAYING);
  g_assert_true (test_play (writer, NULL));
  g_assert_true (test_play (reader, NULL));
  assert_file ("b.csv", csv);
}

static void
test_stop_while_idle (gconstpointer line)
{
  g_autoptr (TestPipeline) pipeline = test_parse ("%s", (const char *) line);
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);

  test_write_file ("good.csv", CSV);
  test_write_file ("old.csv", OLD);
  g_assert_no_errno (mkfifo ("fifo", 0600));
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  g_assert_null (gst_bus_timed_pop_filtered (
      bus, 50 * GST_MSECOND, GST_MESSAGE_EOS | GST_MESSAGE_ERROR));
  g_clear_pointer (&pipeline, test_pipeline_free);
  assert_file ("old.csv", OLD);
}

/* Starts writing a large file to a pipe or a socket, and returns the end to read. */
static int
start_writing (GstElement **pipeline, gboolean is_socket)
{
  int ends[2];

  write_large_file ("a.csv");
  g_assert_no_errno (
      is_socket ? socketpair (AF_UNIX, SOCK_STREAM, 0, ends) : pipe (ends));
  *pipeline = test_parse (COPY "%d", "a.csv", "/dev/fd/", ends[1]);
  gst_element_set_state (*pipeline, GST_STATE_PLAYING);
  g_assert_cmpint (poll (&(struct pollfd){ ends[0], POLLIN }, 1, -1), ==, 1);
  g_assert_false (fcntl (ends[1], F_GETFL) & O_NONBLOCK);
  close (ends[1]);
  return ends[0];
}

static void
test_stop_while_full (gconstpointer is_socket)
{
  GstElement *pipeline;
  int unread = start_writing (&pipeline, is_socket != NULL);

  test_pipeline_free (pipeline);
  close (unread);
}

static void
test_closed_pipe (gconstpointer data)
{
  g_autoptr (TestPipeline) pipeline = NULL;
  g_autoptr (GError) error = NULL;
  void (*handler) (int) = signal (SIGPIPE, SIG_DFL);

  close (start_writing (&pipeline, FALSE));
  test_play (pipeline, &error);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE);
  test_assert_contains (error->message, "its reader has closed it");
  signal (SIGPIPE, handler);
}

int
main (int argc, char **argv)
{
  test_pipelines_init (&argc, &argv);
  test_add_each (test_add, "/failure/", failures, test_failure);
  test_add ("/failure/truncated-gzip", "a.csv.gz", test_truncated);
  test_add ("/failure/truncated-zstd", "a.csv.zst", test_truncated);
  test_add ("/failure/killed", GINT_TO_POINTER (SIGKILL), test_signal);
  test_add ("/failure/interrupted", GINT_TO_POINTER (SIGINT), test_signal);
  test_add ("/replace/output-is-input", NULL, test_output_is_input);
  test_add ("/replace/mode", NULL, test_mode);
  test_add ("/replace/links", NULL, test_links);
  test_add ("/pipe/standard-streams", NULL, test_standard_streams);
  test_add ("/pipe/appending", NULL, test_appending);
  test_add ("/pipe/fifo-reader-first", "", test_fifo);
  test_add ("/pipe/fifo-writer-first", NULL, test_fifo);
  test_add ("/pipe/stop-without-writer", "rowfilesrc location=fifo" TO_OLD,
      test_stop_while_idle);
  test_add ("/pipe/stop-without-reader", FROM_GOOD "location=fifo", test_stop_while_idle);
  test_add ("/pipe/stop-while-full", NULL, test_stop_while_full);
  test_add ("/pipe/stop-while-socket-full", "", test_stop_while_full);
  test_add ("/pipe/closed", NULL, test_closed_pipe);
  return g_test_run ();
}
