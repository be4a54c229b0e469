#include "support/numbered.h"

#define COUNT_KEY "test-given"

char *
test_numbered_csv (const char *column, guint n_rows, guint step)
{
  GString *csv = g_string_new (NULL);

  g_string_printf (csv, "k,%s\n", column);
  for (guint row = 0; row < n_rows; row++) {
    char line[32];

    g_string_append_len (
        csv, line, g_snprintf (line, sizeof line, "%09u,%u\n", row * step, row * step));
  }
  return g_string_free (csv, FALSE);
}

void
test_write_numbered (const char *name, const char *column, guint n_rows, guint step)
{
  g_autofree char *csv = test_numbered_csv (column, n_rows, step);

  test_write_file (name, csv);
}

static void
give_rows (GstRowSrc *src, guint n_rows, gpointer prefix)
{
  gint *n_given = g_object_get_data (G_OBJECT (src), COUNT_KEY);

  for (guint i = 0; i < n_rows; i++) {
    char key[32];

    g_snprintf (
        key, sizeof key, "%s%09d", (char *) prefix, g_atomic_int_add (n_given, 1));
    gst_row_src_push_row (src, (const char *[]){ "k", NULL }, (const char *[]){ key }, 1);
  }
}

void
test_make_endless (GstElement *pipeline, const char *name, const char *prefix)
{
  GObject *src = test_get (pipeline, name);

  g_object_set_data_full (src, COUNT_KEY, g_new0 (gint, 1), g_free);
  g_signal_connect (src, "need-rows", G_CALLBACK (give_rows), (gpointer) prefix);
}

guint
test_count_given (GstElement *pipeline, const char *name)
{
  return g_atomic_int_get (
      (gint *) g_object_get_data (test_get (pipeline, name), COUNT_KEY));
}

void
test_await_given (GstElement *pipeline, const char *name, guint n_rows)
{
  while (test_count_given (pipeline, name) < n_rows)
    g_usleep (200);
}

void
test_add_for_each_link (const char *path, GTestDataFunc function)
{
  g_autofree char *pulled = g_strconcat (path, "/pulled", NULL);
  g_autofree char *pushed = g_strconcat (path, "/pushed", NULL);

  test_add (pulled, "!", function);
  test_add (pushed, "! queue max-size-buffers=2 !", function);
}

GstRowSink *
test_start (GstElement *pipeline)
{
  g_assert_cmpint (
      gst_element_set_state (pipeline, GST_STATE_PLAYING), !=, GST_STATE_CHANGE_FAILURE);
  return test_get (pipeline, "out");
}

char *
test_pull (GstRowSink *sink, guint max_rows)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstRowBatch) batch = gst_row_sink_pull (sink, max_rows, NULL, &error);
  GString *text;

  g_assert_no_error (error);
  if (batch == NULL)
    return NULL;
  text = g_string_new (NULL);
  test_append_rows (text, batch);
  return g_string_free (text, FALSE);
}

void
test_assert_pull (GstRowSink *sink, guint max_rows, const char *rows)
{
  g_autofree char *pulled = test_pull (sink, max_rows);

  g_assert_cmpstr (pulled, ==, rows);
}

guint
test_count_rows (GstRowSink *sink, guint demand, GError **error)
{
  GstRowBatch *batch;
  guint n_rows = 0;

  while ((batch = gst_row_sink_pull (sink, demand, NULL, error)) != NULL) {
    n_rows += gst_row_batch_get_n_rows (batch);
    gst_row_batch_unref (batch);
  }
  return n_rows;
}

void
test_assert_file (const char *name, const char *text)
{
  g_autofree char *found = test_read_file (name);

  g_assert_cmpstr (found, ==, text);
}
