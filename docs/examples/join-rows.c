/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Joins two sorted tables that the application holds, and prints the result. */
#include <gst/row/row.h>

#define N_COLUMNS 2

typedef struct {
  const char *names[N_COLUMNS + 1];
  const char *rows[3][N_COLUMNS];
  guint next;
} Table;

/* Called whenever the join needs rows. */
static void
give_rows (GstRowSrc *src, guint n_rows, Table *table)
{
  for (; n_rows > 0 && table->next < G_N_ELEMENTS (table->rows); n_rows--)
    gst_row_src_push_row (src, table->names, table->rows[table->next++], N_COLUMNS);
  if (table->next == G_N_ELEMENTS (table->rows))
    gst_row_src_end_of_stream (src);
}

static void
connect_table (GstElement *pipeline, const char *name, Table *table)
{
  g_autoptr (GstElement) src = gst_bin_get_by_name (GST_BIN (pipeline), name);

  g_signal_connect (src, "need-rows", G_CALLBACK (give_rows), table);
}

static void
print_rows (const GstRowBatch *batch)
{
  const GstRowSchema *schema = gst_row_batch_get_schema (batch);

  for (guint row = 0; row < gst_row_batch_get_n_rows (batch); row++) {
    for (guint column = 0; column < gst_row_schema_get_n_columns (schema); column++) {
      g_autofree char *text = gst_row_batch_dup_text (batch, row, column);

      g_print ("%s%s=%s", column > 0 ? " " : "",
          gst_row_schema_get_column_name (schema, column), text ? text : "(null)");
    }
    g_print ("\n");
  }
}

static void
run (GstElement *pipeline, GError **error)
{
  Table people = { { "id", "name" }, { { "1", "Ada" }, { "2", "Bo" }, { "3", "Cy" } } };
  Table pets = { { "id", "pet" }, { { "1", "cat" }, { "1", "dog" }, { "3", "eel" } } };
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  GstRowBatch *batch;

  connect_table (pipeline, "people", &people);
  connect_table (pipeline, "pets", &pets);

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  while ((batch = gst_row_sink_pull (GST_ROW_SINK (sink), 1000, NULL, error)) != NULL) {
    print_rows (batch);
    gst_row_batch_unref (batch);
  }
  gst_element_set_state (pipeline, GST_STATE_NULL);
}

int
main (int argc, char **argv)
{
  g_autoptr (GstElement) pipeline = NULL;
  g_autoptr (GError) error = NULL;

  gst_init (&argc, &argv);
  pipeline = gst_parse_launch ("mergejoin name=j on=id how=left ! rowsink name=sink "
                               "rowsrc name=people ! j.left rowsrc name=pets ! j.right",
      &error);
  if (error == NULL)
    run (pipeline, &error);
  if (error != NULL)
    g_printerr ("%s\n", error->message);
  return error != NULL;
}
