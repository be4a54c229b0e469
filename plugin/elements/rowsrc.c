/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* rowsrc: an application gives rows. */
#include <gst/row/src.h>

#include "elements/elements.h"
#include "pads/input-watch.h"
#include "row/given-rows.h"
#include "stream/row-queue.h"

struct _GstRowSrc {
  GstRowElement parent;
  GstRowQueue *queue;
  gint64 max_rows; /* object lock */
};

typedef struct {
  GstRowElementClass parent;
} GstRowSrcClass;

G_DEFINE_FINAL_TYPE (GstRowSrc, gst_row_src, GST_TYPE_ROW_ELEMENT)

static const GstRowOption options[] = {
  GST_ROW_OPTION_INT64 ("max-rows", GstRowSrc, max_rows, 10000,
      "How many rows may wait before enough-data is emitted, or 0 for any number"),
  { NULL },
};

static guint need_rows_signal, enough_data_signal;

static void
ask (gpointer element, guint n_rows)
{
  g_signal_emit (element, need_rows_signal, 0, n_rows);
}

static GstRowStream *
open_rows (GstRowElement *element, GError **error)
{
  if (GST_ROW_SRC (element)->max_rows < 0) {
    gst_row_set_error (error, SETTINGS, "{max-rows} cannot be negative.");
    return NULL;
  }
  gst_row_element_forbid_restart (element);
  g_signal_connect_object (gst_row_element_get_ending (element), "cancelled",
      G_CALLBACK (gst_row_src_end_of_stream), element, G_CONNECT_SWAPPED);
  return gst_row_input_watch_wrap (
      gst_row_input_watch_new (element, GST_OBJECT_NAME (element), -1, FALSE),
      gst_row_queue_open (GST_ROW_SRC (element)->queue, ask, element));
}

/* Comes before the rows are queued, so that the need-rows which follows them cannot
 * overtake the signal and leave the application holding back for good. */
static void
tell_if_enough (GstRowSrc *self, guint n_new_rows)
{
  gint64 max_rows;

  GST_OBJECT_LOCK (self);
  max_rows = self->max_rows;
  GST_OBJECT_UNLOCK (self);
  if (max_rows > 0 &&
      gst_row_queue_count_rows (self->queue) + n_new_rows >= (guint64) max_rows)
    g_signal_emit (self, enough_data_signal, 0);
}

/* Fails the run unless all names and cells are UTF-8. */
static gboolean
check_text (
    GstRowSrc *self, const char *const *names, const GstRowCell *cells, guint n_cells)
{
  GError *error = NULL;

  for (guint i = 0; names != NULL && names[i] != NULL && error == NULL; i++)
    gst_row_given_check_text (names[i], strlen (names[i]), &error);
  for (guint i = 0; i < n_cells && error == NULL; i++)
    if (!gst_row_given_check_text (cells[i].bytes, cells[i].size, &error))
      gst_row_error_prepend (&error, "cell %u of a row: ", i + 1);
  if (error == NULL)
    return TRUE;
  gst_row_queue_end (self->queue, error);
  return FALSE;
}

static gboolean
add_row (
    GstRowSrc *self, const char *const *names, const GstRowCell *cells, guint n_cells)
{
  if (!check_text (self, names, cells, n_cells))
    return FALSE;
  tell_if_enough (self, 1);
  return gst_row_queue_add (self->queue, names, cells, n_cells);
}

/**
 * gst_row_src_set_columns:
 * @self: a #GstRowSrc
 * @names: (array zero-terminated=1): the columns' names
 * @types: (array length=n_types) (nullable): the types of the first columns
 * @n_types: the length of @types
 *
 * Fixes the columns, once, before the first row. Without this call they are the names
 * that the rows bring, and more may appear at any time.
 */
void
gst_row_src_set_columns (GstRowSrc *self, const char *const *names,
    const GstRowColumnType *types, guint n_types)
{
  g_return_if_fail (
      GST_IS_ROW_SRC (self) && names != NULL && (types != NULL || n_types == 0));

  if (check_text (self, names, NULL, 0))
    gst_row_queue_set_columns (self->queue, names, types, n_types);
}

/**
 * gst_row_src_push_row:
 * @self: a #GstRowSrc
 * @names: (array zero-terminated=1) (nullable): a name for each cell, or %NULL if the
 * cells are those of gst_row_src_set_columns()
 * @cells: (array length=n_cells): the cells' text in UTF-8, each %NULL for a null
 * @n_cells: the length of @cells
 *
 * Gives a row, which is copied. The columns that it does not name are absent from it. A
 * row that does not fit the columns, or is not UTF-8, fails the run.
 *
 * Returns: whether more rows are wanted
 */
gboolean
gst_row_src_push_row (
    GstRowSrc *self, const char *const *names, const char *const *cells, guint n_cells)
{
  g_autofree GstRowCell *row = NULL;

  g_return_val_if_fail (GST_IS_ROW_SRC (self) && (cells != NULL || n_cells == 0), FALSE);

  row = g_new (GstRowCell, n_cells);
  for (guint i = 0; i < n_cells; i++)
    row[i] = cells[i] != NULL ? gst_row_given_cell (cells[i], strlen (cells[i]))
                              : GST_ROW_CELL_NULL;
  return add_row (self, names, row, n_cells);
}

/**
 * gst_row_src_push_row_bytes:
 * @self: a #GstRowSrc
 * @names: (array zero-terminated=1) (nullable): a name for each cell, or %NULL
 * @cells: (array length=n_cells): the cells' text in UTF-8, each %NULL for a null
 * @n_cells: the length of @cells
 *
 * As gst_row_src_push_row(), for text that may contain NUL bytes.
 *
 * Returns: whether more rows are wanted
 */
gboolean
gst_row_src_push_row_bytes (
    GstRowSrc *self, const char *const *names, GBytes *const *cells, guint n_cells)
{
  g_autofree GstRowCell *row = NULL;

  g_return_val_if_fail (GST_IS_ROW_SRC (self) && (cells != NULL || n_cells == 0), FALSE);

  row = g_new (GstRowCell, n_cells);
  for (guint i = 0; i < n_cells; i++)
    row[i] = cells[i] != NULL ? gst_row_given_cell (g_bytes_get_data (cells[i], NULL),
                                    g_bytes_get_size (cells[i]))
                              : GST_ROW_CELL_NULL;
  return add_row (self, names, row, n_cells);
}

/**
 * gst_row_src_push_batch:
 * @self: a #GstRowSrc
 * @batch: (transfer none): rows from a #GstRowSink, a buffer or a #GstRowBatchBuilder
 *
 * Gives all rows of a batch. If the source has no columns yet, it takes those of @batch
 * with their types, and they are fixed unless the batch's own stream may gain more.
 * Otherwise the cells go to the columns of their names, and an unknown name or another
 * type fails the run. Rows that have the source's columns are not copied.
 *
 * Returns: whether more rows are wanted
 */
gboolean
gst_row_src_push_batch (GstRowSrc *self, GstRowBatch *batch)
{
  g_return_val_if_fail (GST_IS_ROW_SRC (self) && batch != NULL, FALSE);

  tell_if_enough (self, batch->n_rows);
  return gst_row_queue_add_batch (self->queue, batch);
}

/**
 * gst_row_src_end_of_stream:
 * @self: a #GstRowSrc
 *
 * Says that all rows have been given.
 */
void
gst_row_src_end_of_stream (GstRowSrc *self)
{
  g_return_if_fail (GST_IS_ROW_SRC (self));

  gst_row_queue_end (self->queue, NULL);
}

/**
 * gst_row_src_fail:
 * @self: a #GstRowSrc
 * @message: what went wrong
 *
 * Fails the run with %GST_ROW_ERROR_FAILED, once the rows given so far have been used.
 */
void
gst_row_src_fail (GstRowSrc *self, const char *message)
{
  g_return_if_fail (GST_IS_ROW_SRC (self) && message != NULL);

  gst_row_queue_end (
      self->queue, g_error_new_literal (GST_ROW_ERROR, GST_ROW_ERROR_FAILED, message));
}

static void
set_columns_action (GstRowSrc *self, const char *const *names)
{
  gst_row_src_set_columns (self, names, NULL, 0);
}

static gboolean
push_row_action (GstRowSrc *self, const char *const *names, const char *const *cells)
{
  return gst_row_src_push_row (
      self, names, cells, cells ? g_strv_length ((GStrv) cells) : 0);
}

static void
finalize (GObject *object)
{
  gst_row_queue_free (GST_ROW_SRC (object)->queue);
  G_OBJECT_CLASS (gst_row_src_parent_class)->finalize (object);
}

static void
add_signals (void)
{
  const GSignalFlags action = G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION;

  /**
   * GstRowSrc::need-rows:
   * @self: the #GstRowSrc
   * @n_rows: how many are wanted
   *
   * Downstream asks for rows, and there are none. The element then waits until at least
   * one is given, or the stream is ended, by the handler or later by another thread.
   */
  need_rows_signal = g_signal_new ("need-rows", GST_TYPE_ROW_SRC, G_SIGNAL_RUN_LAST, 0,
      NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);

  /**
   * GstRowSrc::enough-data:
   * @self: the #GstRowSrc
   *
   * Rows are being given that bring those that wait to `max-rows` or more. It is emitted
   * on the thread that gives them. They are kept, but the application should give no more
   * until #GstRowSrc::need-rows.
   */
  enough_data_signal = g_signal_new ("enough-data", GST_TYPE_ROW_SRC, G_SIGNAL_RUN_LAST,
      0, NULL, NULL, NULL, G_TYPE_NONE, 0);

  /**
   * GstRowSrc::set-columns:
   * @self: the #GstRowSrc
   * @names: the columns' names
   *
   * As gst_row_src_set_columns(), without types.
   */
  g_signal_new_class_handler ("set-columns", GST_TYPE_ROW_SRC, action,
      G_CALLBACK (set_columns_action), NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRV);

  /**
   * GstRowSrc::push-row:
   * @self: the #GstRowSrc
   * @names: (nullable): a name for each cell
   * @cells: the cells' text
   *
   * As gst_row_src_push_row(), but no cell can be null: leave it out.
   *
   * Returns: whether more rows are wanted
   */
  g_signal_new_class_handler ("push-row", GST_TYPE_ROW_SRC, action,
      G_CALLBACK (push_row_action), NULL, NULL, NULL, G_TYPE_BOOLEAN, 2, G_TYPE_STRV,
      G_TYPE_STRV);

  /**
   * GstRowSrc::push-batch:
   * @self: the #GstRowSrc
   * @batch: the rows
   *
   * As gst_row_src_push_batch().
   *
   * Returns: whether more rows are wanted
   */
  g_signal_new_class_handler ("push-batch", GST_TYPE_ROW_SRC, action,
      G_CALLBACK (gst_row_src_push_batch), NULL, NULL, NULL, G_TYPE_BOOLEAN, 1,
      GST_TYPE_ROW_BATCH);

  /**
   * GstRowSrc::end-of-stream:
   * @self: the #GstRowSrc
   *
   * As gst_row_src_end_of_stream().
   */
  g_signal_new_class_handler ("end-of-stream", GST_TYPE_ROW_SRC, action,
      G_CALLBACK (gst_row_src_end_of_stream), NULL, NULL, NULL, G_TYPE_NONE, 0);

  /**
   * GstRowSrc::fail:
   * @self: the #GstRowSrc
   * @message: what went wrong
   *
   * As gst_row_src_fail().
   */
  g_signal_new_class_handler ("fail", GST_TYPE_ROW_SRC, action,
      G_CALLBACK (gst_row_src_fail), NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
gst_row_src_class_init (GstRowSrcClass *src_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (src_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Row source",
      "Source/Rows", "Lets an application give rows when they are asked for",
      GST_ROW_AUTHOR);
  gst_row_element_class_add_pad (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_ROW_CAPS);
  gst_row_element_class_add_options (klass, options, 0);
  klass->open_rows = open_rows;
  G_OBJECT_CLASS (klass)->finalize = finalize;
  add_signals ();
}

static void
gst_row_src_init (GstRowSrc *self)
{
  self->queue = gst_row_queue_new ();
}
