/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rows of a batch are their routes, and then each record after the number of lines
 * from the row before. */
#include "ops/join/spill/probe-log.h"

#include "simd/simd.h"
#include "spill/compact-record.h"

/* Smaller rows follow their header in the frame. */
#define MIN_EXTENT_SIZE ((gsize) 16 << 10)

/* What many batches share. */
typedef struct {
  GstRowSchema *schema;
  char *name; /* a GRefString, or NULL */
  GstRowJoinLayout *layout;
} Context;

typedef struct {
  GstRowExtent extent; /* of the rows, or empty */
  guint64 first;
  guint32 context;
  guint32 n_rows;
  char line_end;
} Header;

static void
clear_context (gpointer data)
{
  Context *self = data;

  gst_row_schema_unref (self->schema);
  g_clear_pointer (&self->name, g_ref_string_release);
  gst_row_owner_unref (self->layout);
}

void
gst_row_probe_log_init (GstRowProbeLog *self, GstRowTempFile *file, gsize extent_size)
{
  gst_row_frames_init (&self->frames, file, extent_size);
  self->contexts = g_array_new (FALSE, FALSE, sizeof (Context));
  g_array_set_clear_func (self->contexts, clear_context);
}

void
gst_row_probe_log_clear (GstRowProbeLog *self)
{
  gst_row_frames_clear (&self->frames);
  g_clear_pointer (&self->contexts, g_array_unref);
}

static const char *
find_start (const GstRowRecord *record)
{
  gsize size;

  return gst_row_record_extent (record, &size);
}

static gsize
count_lines (const GstRowBatch *batch, const char *start, const char *end)
{
  return end > start ? gst_row_simd_choose (NULL)->count_byte (
                           start, end - start, batch->origin.line_end)
                     : 0;
}

/* The lines from the row before, or from the origin's first. */
static guint32
measure_gap (const GstRowBatch *batch, guint row)
{
  const GstRowRecord *record = &batch->records[row];

  if (batch->origin.has_numbered_records)
    return record->bounds[-1] - (row > 0 ? record[-1].bounds[-1] : 0);
  if (batch->origin.text == NULL)
    return row > 0;
  return count_lines (
      batch, row > 0 ? find_start (record - 1) : batch->origin.text, find_start (record));
}

GstRowLoggedRows
gst_row_probe_log_encode (
    GstRowTempFile *file, const GstRowBatch *batch, guint n_rows, const guint8 *routes)
{
  const GstRowRecord *records = batch->records;
  const gboolean is_line_by_line = n_rows > 0 && batch->origin.text != NULL &&
      batch->origin.line_end != 0 &&
      count_lines (batch, find_start (records), find_start (records + n_rows - 1)) ==
          n_rows - 1;
  GstRowLoggedRows self = { gst_row_block_new ((gsize) n_rows * 80) };

  gst_row_block_append (&self.bytes, routes, n_rows);
  for (guint row = 0; row < n_rows; row++) {
    char *to = gst_row_block_reserve (
        &self.bytes, GST_ROW_MAX_VARINT_SIZE + gst_row_record_measure (&records[row]));

    gst_row_prefetch_for_writing (to);
    to = gst_row_varint_put (
        to, is_line_by_line && row > 0 ? 1 : measure_gap (batch, row));
    self.bytes->size = gst_row_record_put (to, &records[row]) - self.bytes->data;
  }
  if (self.bytes->size >= MIN_EXTENT_SIZE &&
      gst_row_extent_write (file, self.bytes, &self.extent, NULL))
    g_clear_pointer (&self.bytes, gst_row_owner_unref);
  return self;
}

gboolean
gst_row_probe_log_add (GstRowProbeLog *self, const GstRowBatch *batch, guint n_rows,
    const GstRowLoggedRows *rows, GstRowJoinLayout *layout, GError **error)
{
  const Context context = { batch->schema, batch->origin.name, layout };
  const gsize size = rows->bytes != NULL ? rows->bytes->size : 0;
  Header header = { 0 };
  char *to;

  if (self->contexts->len == 0 ||
      memcmp (&context, &g_array_index (self->contexts, Context, self->contexts->len - 1),
          sizeof context) != 0)
    g_array_append_vals (self->contexts,
        &(Context){ gst_row_schema_ref (context.schema),
            context.name != NULL ? g_ref_string_acquire (context.name) : NULL,
            gst_row_owner_ref (layout) },
        1);
  header.extent = rows->bytes == NULL ? rows->extent : header.extent;
  header.first = batch->origin.first;
  header.context = self->contexts->len - 1;
  header.n_rows = n_rows;
  header.line_end = batch->origin.line_end;

  to = gst_row_frames_start_frame (
      &self->frames, self->n_batches++, sizeof header + size, error);
  if (to == NULL)
    return FALSE;
  to = mempcpy (to, &header, sizeof header);
  gst_row_frames_commit (
      &self->frames, size > 0 ? mempcpy (to, rows->bytes->data, size) : to);
  return TRUE;
}

static Header
read_header (const GstRowFrame *frame)
{
  Header header;

  memcpy (&header, frame->start, sizeof header);
  return header;
}

gsize
gst_row_probe_log_measure (const GstRowFrame *frame)
{
  return read_header (frame).extent.size + (frame->end - frame->start);
}

gboolean
gst_row_probe_log_read (const GstRowProbeLog *self, const GstRowFrame *frame,
    GstRowLoggedBatch *logged, GError **error)
{
  const Header header = read_header (frame);
  const Context *context = &g_array_index (self->contexts, Context, header.context);
  g_autoptr (GstRowBlock) block = header.extent.size > 0
      ? gst_row_extent_read (self->frames.file, header.extent, error)
      : gst_row_owner_ref (frame->block);
  GstRowBoundsRoom room = { NULL };
  GstRowBatch *batch;
  const char *from;
  guint32 line = 0;

  if (block == NULL)
    return FALSE;
  from = header.extent.size > 0 ? block->data : frame->start + sizeof header;
  room.keeper = batch = gst_row_batch_new (context->schema, NULL, header.n_rows);
  gst_row_batch_pin (batch, block);
  gst_row_batch_set_origin (
      batch, &(GstRowOrigin){ context->name, NULL, header.first, header.line_end, TRUE });
  batch->never_waits = TRUE;
  *logged = (GstRowLoggedBatch){ batch, (const guint8 *) from, context->layout };

  for (from += header.n_rows; batch->n_rows < header.n_rows; batch->n_rows++) {
    GstRowRecord *record = &batch->records[batch->n_rows];

    gst_row_prefetch_for_writing (record);
    line += gst_row_varint_take (&from);
    *record = gst_row_record_take (&from, &room, 1);
    ((guint32 *) record->bounds)[-1] = line;
  }
  return TRUE;
}
