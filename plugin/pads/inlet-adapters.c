/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An inlet as a stream of rows, and as a reader of bytes. */
#include "io/descriptor.h"
#include "io/file-stamp.h"
#include "pads/buffer.h"
#include "pads/element-log.h"
#include "pads/inlet.h"
#include "pads/later-files.h"
#include "pads/upstream.h"
#include "row/given-rows.h"

typedef struct {
  GstRowStream parent;
  GstRowInlet *inlet;
  GstRowSchema *schema; /* of the latest batch */
  guint series;         /* of the same */
} Stream;

static gboolean
follow_columns (Stream *self, GstBuffer *buffer, GError **error)
{
  const GstRowSerial serial = gst_row_buffer_get_serial (buffer);
  GstRowSchema *schema = gst_row_buffer_get_batch (buffer)->schema;

  if (serial.is_foreign && self->schema != NULL && self->series == serial.series &&
      !gst_row_given_may_follow (schema, self->schema))
    return gst_row_fail (error, COLUMN,
        "the columns that come to %s:%s have changed.\n"
        "Make all batches of a stream with one builder.",
        GST_DEBUG_PAD_NAME (self->inlet));
  if (gst_row_schema_replace (&self->schema, schema))
    gst_row_element_log_columns (GST_ROW_ELEMENT (GST_PAD_PARENT (self->inlet)),
        GST_PAD_NAME (self->inlet), schema);
  self->series = serial.series;
  return TRUE;
}

static GstRowBatch *
stream_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  GstRowInlet *inlet = ((Stream *) stream)->inlet;
  g_autoptr (GstBuffer) buffer = NULL;
  GstRowBatch *batch;

  if (!gst_row_inlet_take (inlet, max_rows, &buffer, cancellable, error) ||
      !follow_columns ((Stream *) stream, buffer, error))
    return NULL;
  batch = gst_row_buffer_get_batch (buffer);
  if (!batch->never_waits || GST_PAD_MODE (inlet) == GST_PAD_MODE_PULL)
    return gst_row_batch_ref (batch);

  /* Another's element may follow a file's rows with those of a live source. */
  batch = gst_row_batch_slice (batch, 0, batch->n_rows);
  batch->never_waits = FALSE;
  return batch;
}

static void
stream_close (GstRowStream *stream)
{
  gst_row_inlet_close (((Stream *) stream)->inlet);
}

static void
stream_clear (GstRowStream *stream)
{
  g_clear_pointer (&((Stream *) stream)->schema, gst_row_schema_unref);
  gst_object_unref (((Stream *) stream)->inlet);
}

GstRowStream *
gst_row_inlet_stream_new (GstRowInlet *inlet)
{
  static const GstRowStreamClass klass = { stream_next, stream_close, stream_clear };
  Stream *self = gst_row_stream_new (&klass, sizeof *self);

  self->inlet = gst_object_ref (inlet);
  return &self->parent;
}

typedef struct {
  GstRowReader parent;
  GstRowInlet *inlet;
  GstBuffer *buffer; /* pushed, and not yet read to its end */
  gsize position;
  int fd; /* upstream's file until it is checked, or -1 */
  GstRowFileStamp stamp;
  GError *refusal;               /* for the next read */
  GstRowLaterFiles *later_files; /* or NULL */
} Reader;

static gboolean
check_unchanged (Reader *self, GError **error)
{
  gboolean is_unchanged = self->fd < 0 ||
      gst_row_file_stamp_check (&self->stamp, self->fd, self->parent.name, error);

  gst_row_descriptor_close (&self->fd);
  return is_unchanged;
}

/* Fails if fewer bytes came than the source has: on Ctrl-C, gst-launch-1.0 -e sends an
 * EOS in the middle of the input. */
static gssize
check_end (Reader *self, GError **error)
{
  guint64 count = gst_row_inlet_count (self->inlet);
  gint64 size = 0;

  if (*error == NULL && check_unchanged (self, error) &&
      gst_pad_peer_query_duration (GST_PAD (self->inlet), GST_FORMAT_BYTES, &size) &&
      size > (gint64) count)
    gst_row_set_error (error, INCOMPLETE,
        "{input:%s}: reading stopped after %" G_GUINT64_FORMAT " of %" G_GINT64_FORMAT
        " bytes.",
        self->parent.name, count, size);
  return *error != NULL ? -1 : 0;
}

/* The source reads straight into the decoder's block. */
static gssize
read_pulled (
    Reader *self, char *bytes, gsize size, GCancellable *cancellable, GError **error)
{
  g_autoptr (GstBuffer) buffer =
      gst_buffer_new_wrapped_full (0, bytes, size, 0, size, NULL, NULL);

  if (!gst_row_inlet_take (self->inlet, size, &buffer, cancellable, error))
    return check_end (self, error);
  return gst_buffer_get_size (buffer);
}

static gssize
read_pushed (
    Reader *self, char *bytes, gsize size, GCancellable *cancellable, GError **error)
{
  gsize count;

  while (self->buffer == NULL || self->position == gst_buffer_get_size (self->buffer)) {
    gboolean has_buffer;

    gst_clear_buffer (&self->buffer);
    self->position = 0;
    has_buffer =
        gst_row_inlet_take (self->inlet, size, &self->buffer, cancellable, error);
    if (*error == NULL && self->later_files != NULL)
      gst_row_later_files_check (self->later_files, self->buffer, error);
    if (!has_buffer || *error != NULL)
      return check_end (self, error);
  }
  count = gst_buffer_extract (self->buffer, self->position, bytes, size);
  self->position += count;
  return count;
}

static gssize
reader_read (GstRowReader *reader, char *bytes, gsize size, GCancellable *cancellable,
    GError **error)
{
  Reader *self = (Reader *) reader;
  gsize count = 0;

  if (self->refusal != NULL) {
    g_propagate_error (error, g_steal_pointer (&self->refusal));
    return -1;
  }
  if (GST_PAD_MODE (self->inlet) == GST_PAD_MODE_PULL)
    return read_pulled (self, bytes, size, cancellable, error);

  /* Small buffers are gathered, as long as that takes no waiting. */
  do {
    gssize more = read_pushed (self, bytes + count, size - count, cancellable, error);

    /* The rows before an error go out first. */
    if (more < 0 && count > 0) {
      self->refusal = g_steal_pointer (error);
      break;
    }
    if (more <= 0)
      return count > 0 ? (gssize) count : more;
    count += more;
  } while (count < size && gst_row_inlet_has_bytes (self->inlet));
  return count;
}

static void
reader_close (GstRowReader *reader)
{
  Reader *self = (Reader *) reader;
  g_autoptr (GError) error = NULL;

  if (!check_unchanged (self, &error))
    gst_row_post_error (GST_PAD_PARENT (self->inlet), error);
  gst_row_inlet_close (self->inlet);
}

static void
reader_free (GstRowReader *reader)
{
  Reader *self = (Reader *) reader;

  gst_clear_buffer (&self->buffer);
  gst_row_descriptor_close (&self->fd);
  g_clear_error (&self->refusal);
  g_clear_pointer (&self->later_files, gst_row_later_files_free);
  gst_object_unref (self->inlet);
  g_free ((char *) reader->name);
  g_free (self);
}

void
gst_row_inlet_reader_expect_header (GstRowReader *reader)
{
  Reader *self = (Reader *) reader;

  self->later_files = gst_row_later_files_new (self->inlet);
}

gboolean
gst_row_inlet_reader_may_be_cut (GstRowReader *reader)
{
  GstRowInlet *inlet = ((Reader *) reader)->inlet;
  gint64 size = 0;

  /* Too few bytes of a known size have failed the read. */
  return !gst_row_job_allows_partial (gst_row_inlet_get_job (inlet)) &&
      !(gst_pad_peer_query_duration (GST_PAD (inlet), GST_FORMAT_BYTES, &size) &&
          size > 0);
}

GstRowReader *
gst_row_inlet_reader_new (GstRowInlet *inlet)
{
  Reader *self = g_new0 (Reader, 1);

  self->parent = (GstRowReader){ reader_read, reader_close, reader_free,
    gst_row_upstream_describe (GST_PAD (inlet)),
    gst_row_upstream_serves_bytes (GST_PAD (inlet)) };
  self->fd = gst_row_upstream_open_file (GST_PAD (inlet));
  gst_row_file_stamp_init (&self->stamp, self->fd);
  gst_row_job_claim_file (gst_row_inlet_get_job (inlet), GST_PAD_PARENT (inlet), self->fd,
      self->parent.name, &self->refusal);
  self->inlet = gst_object_ref (inlet);
  return &self->parent;
}
