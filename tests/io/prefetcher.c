/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io/prefetcher.h"

#include "base/error.h"
#include "base/wait.h"

#define FILE_SIZE ((guint64) 12 << 20)
#define NOWHERE G_MAXUINT64

typedef struct {
  GstRowReader parent;
  guint64 bad_offset, stalled_offset; /* a read of that byte fails, or never ends */
  GCancellable *to_cancel;            /* once a read stalls */
  GMutex lock;
  GCond never;
  guint n_requests;
  guint64 n_sent;
} File;

static char
byte_at (guint64 offset)
{
  return (char) (offset ^ offset >> 8 ^ offset >> 16);
}

static gboolean
is_never (gpointer data)
{
  return FALSE;
}

static gboolean
file_read_at (GstRowReader *reader, guint64 offset, char *buffer, gsize size,
    GCancellable *cancellable, GError **error)
{
  File *self = (File *) reader;
  const gboolean stalls = self->stalled_offset - offset < size;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = NULL;

  for (gsize i = 0; i < size; i++)
    buffer[i] = byte_at (offset + i);
  if (stalls)
    g_cancellable_cancel (self->to_cancel);
  locker = g_mutex_locker_new (&self->lock);
  self->n_requests++;
  self->n_sent += size;
  if (stalls)
    return gst_row_wait_locked (
        &self->never, &self->lock, is_never, NULL, cancellable, error);
  return self->bad_offset - offset >= size || gst_row_fail (error, IO, "It broke.");
}

#define FILE_INIT \
  { \
    { .name = "file", .file_size = FILE_SIZE, .read_at = file_read_at }, NOWHERE, \
        NOWHERE \
  }

/* Reads and releases the next bytes of @range. */
static gboolean
take (GstRowPrefetcher *bytes, GstRowByteRange *range, gsize size,
    GCancellable *cancellable, GError **error)
{
  g_autofree char *buffer = g_malloc (size + 1);

  size = MIN (size, range->end - range->offset);
  if (!gst_row_prefetcher_read (bytes, range->offset, buffer, size, cancellable, error))
    return FALSE;
  for (gsize i = 0; i < size; i += 97)
    g_assert_cmpint (buffer[i], ==, byte_at (range->offset + i));
  gst_row_prefetcher_release (bytes, range->offset, range->offset + size);
  range->offset += size;
  return TRUE;
}

/* As the chunks of the first @n_needed of @n_columns in a Parquet file. */
static guint
count_requests (guint n_rounds, guint n_columns, guint n_needed)
{
  const guint64 size = FILE_SIZE / n_rounds / n_columns;
  const guint n_ranges = n_rounds * n_needed;
  g_autofree GstRowByteRange *ranges = g_new (GstRowByteRange, n_ranges);
  File file = FILE_INIT;
  GstRowPrefetcher *bytes;

  for (guint i = 0; i < n_ranges; i++) {
    const guint64 offset = (i / n_needed * n_columns + i % n_needed) * size;

    ranges[i] = (GstRowByteRange){ offset, offset + size, i / n_needed };
  }
  bytes = gst_row_prefetcher_new (&file.parent, ranges, n_ranges, n_needed);
  for (guint first = 0; first < n_ranges; first += n_needed)
    while (ranges[first].offset < ranges[first].end)
      for (guint i = first; i < first + n_needed; i++)
        g_assert_true (take (bytes, &ranges[i], 30000, NULL, NULL));
  gst_row_prefetcher_free (bytes);
  g_assert_cmpuint (file.n_sent, ==, n_ranges * size);
  return file.n_requests;
}

static void
test_each_byte_is_fetched_once (void)
{
  /* A block has at least 512 KiB, with one thread. */
  g_assert_cmpuint (count_requests (1, 3, 2), <=, 16);
  g_assert_cmpuint (count_requests (100, 4, 4), <=, 25);
  g_assert_cmpuint (count_requests (100, 7, 2), ==, 100);
}

static void
test_bytes_outside_the_plan (void)
{
  GstRowByteRange ranges[] = { { 500, 900 }, { 100, 600 }, { 200, 300 }, { 5000, 5000 } };
  File file = FILE_INIT;
  GstRowPrefetcher *bytes = gst_row_prefetcher_new (&file.parent, ranges, 4, 4);

  g_assert_true (take (bytes, &(GstRowByteRange){ 800, 1000 }, 200, NULL, NULL));
  g_assert_true (take (bytes, &(GstRowByteRange){ 0, 200 }, 200, NULL, NULL));
  for (guint i = 0; i < G_N_ELEMENTS (ranges); i++)
    g_assert_true (take (bytes, &ranges[i], 1000, NULL, NULL));
  gst_row_prefetcher_free (bytes);
}

static void
test_an_error_waits_its_turn (void)
{
  GstRowByteRange ranges[] = { { 0, 1000 }, { 9000, 10000 } };
  g_autoptr (GError) error = NULL;
  File file = FILE_INIT;
  GstRowPrefetcher *bytes = gst_row_prefetcher_new (&file.parent, ranges, 2, 2);

  file.bad_offset = 9500;
  g_assert_true (take (bytes, &ranges[0], 1000, NULL, NULL));
  g_assert_false (take (bytes, &ranges[1], 1000, NULL, &error));
  g_assert_error (error, GST_ROW_ERROR, GST_ROW_ERROR_IO);
  gst_row_prefetcher_free (bytes);
}

static void
test_a_stalled_read_is_cancelled (void)
{
  GstRowByteRange ranges[] = { { 0, 1000 }, { 9000, 10000 } };
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;
  File file = FILE_INIT;
  GstRowPrefetcher *bytes = gst_row_prefetcher_new (&file.parent, ranges, 2, 2);

  file.stalled_offset = 9500;
  file.to_cancel = cancellable;
  g_assert_true (take (bytes, &ranges[0], 1000, NULL, NULL));
  g_assert_false (take (bytes, &ranges[1], 1000, cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  gst_row_prefetcher_free (bytes);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/prefetcher/once", test_each_byte_is_fetched_once);
  g_test_add_func ("/prefetcher/outside", test_bytes_outside_the_plan);
  g_test_add_func ("/prefetcher/error", test_an_error_waits_its_turn);
  g_test_add_func ("/prefetcher/stall", test_a_stalled_read_is_cancelled);
  return g_test_run ();
}
