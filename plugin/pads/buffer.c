/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The batch is a GstMemory of its own kind: as a GstMeta it would vanish in elements that
 * copy only a buffer's bytes. */
#include "pads/buffer.h"

#include "pads/job.h"

#define MEMORY_TYPE "GstRowMemory"

typedef struct {
  GstMemory parent;
  GstRowBatch *batch;
  GstElement *maker;
  GstRowSerial serial;
} RowMemory;

G_DECLARE_FINAL_TYPE (
    GstRowAllocator, gst_row_allocator, GST, ROW_ALLOCATOR, GstAllocator)

struct _GstRowAllocator {
  GstAllocator parent;
};

G_DEFINE_FINAL_TYPE (GstRowAllocator, gst_row_allocator, GST_TYPE_ALLOCATOR)

static GstAllocator *
get_allocator (void)
{
  static GstAllocator *allocator;

  if (g_once_init_enter (&allocator)) {
    GstAllocator *made =
        gst_object_ref_sink (g_object_new (gst_row_allocator_get_type (), NULL));

    GST_OBJECT_FLAG_SET (made, GST_OBJECT_FLAG_MAY_BE_LEAKED);
    g_once_init_leave (&allocator, made);
  }
  return allocator;
}

static GstMemory *
memory_new (GstRowBatch *batch, GstElement *maker, GstRowSerial serial)
{
  RowMemory *self = g_new (RowMemory, 1);
  gsize size = batch->owner.weight;

  gst_memory_init (
      &self->parent, GST_MEMORY_FLAG_READONLY, get_allocator (), NULL, size, 0, 0, size);
  self->batch = batch;
  self->maker = gst_object_ref (maker);
  self->serial = serial;
  return &self->parent;
}

static void
memory_free (GstAllocator *allocator, GstMemory *memory)
{
  RowMemory *self = (RowMemory *) memory;

  gst_row_batch_unref (self->batch);
  gst_object_unref (self->maker);
  g_free (self);
}

static GstMemory *
memory_share (GstMemory *memory, gssize offset, gssize size)
{
  RowMemory *self = (RowMemory *) memory;

  return memory_new (gst_row_batch_ref (self->batch), self->maker, self->serial);
}

/* Posts an error, and maps no bytes. It must not fail: filesink and fdsink would say
 * nothing, and then unmap what they have not mapped. The zeros are for code that goes by
 * the buffer's size rather than the map's. */
static gpointer
memory_map (GstMemory *memory, GstMapInfo *info, gsize size)
{
  g_autoptr (GError) error = g_error_new_literal (GST_ROW_ERROR, GST_ROW_ERROR_SETTINGS,
      "rows went to an element that takes bytes.\nPut csvenc or jsonlenc before it.");

  gst_row_post_error (((RowMemory *) memory)->maker, error);
  info->size = 0;
  return info->user_data[0] = g_malloc0 (size);
}

static void
memory_unmap (GstMemory *memory, GstMapInfo *info)
{
  g_free (info->user_data[0]);
}

static void
gst_row_allocator_class_init (GstRowAllocatorClass *klass)
{
  GST_ALLOCATOR_CLASS (klass)->free = memory_free;
}

static void
gst_row_allocator_init (GstRowAllocator *self)
{
  GstAllocator *allocator = GST_ALLOCATOR (self);

  allocator->mem_type = MEMORY_TYPE;
  allocator->mem_map_full = memory_map;
  allocator->mem_unmap_full = memory_unmap;
  allocator->mem_copy = memory_share;
  allocator->mem_share = memory_share;
  GST_OBJECT_FLAG_SET (self, GST_ALLOCATOR_FLAG_CUSTOM_ALLOC);
}

GstBuffer *
gst_row_buffer_wrap (GstRowBatch *batch, GstElement *maker, GstRowSerial serial)
{
  GstBuffer *buffer = gst_buffer_new ();

  gst_buffer_append_memory (buffer, memory_new (batch, maker, serial));
  return buffer;
}

/**
 * gst_row_buffer_new:
 * @pad: the source pad that the buffer will leave by, which is in an element
 * @batch: (transfer none): the rows
 * @number: how many buffers came before, since the start or the last flush
 *
 * Wraps rows for an element that is their source. The numbers let the row elements
 * downstream notice a dropped buffer. After the last, push gst_row_event_new_complete().
 *
 * Returns: (transfer full): a buffer with the caps %GST_ROW_CAPS
 */
GstBuffer *
gst_row_buffer_new (GstPad *pad, GstRowBatch *batch, guint64 number)
{
  g_return_val_if_fail (
      GST_IS_PAD (pad) && GST_IS_ELEMENT (GST_OBJECT_PARENT (pad)) && batch != NULL,
      NULL);

  return gst_row_buffer_wrap (gst_row_batch_ref (batch), GST_PAD_PARENT (pad),
      gst_row_serial_for_pad (pad, number));
}

/**
 * gst_row_buffer_new_replacing:
 * @original: a buffer of rows
 * @batch: (transfer none): the rows to pass on in its place
 *
 * Wraps rows for an element that changes them. The buffer has the number of @original,
 * so the rows count as complete exactly when the input's do, if the element gives one
 * buffer for each that it takes and passes all events on. To drop a buffer's rows,
 * replace them with a batch of none. All batches need the same columns, as one
 * #GstRowBatchBuilder makes them.
 *
 * Returns: (transfer full): a buffer with the caps %GST_ROW_CAPS
 */
GstBuffer *
gst_row_buffer_new_replacing (GstBuffer *original, GstRowBatch *batch)
{
  const RowMemory *memory;

  g_return_val_if_fail (
      gst_row_buffer_get_batch (original) != NULL && batch != NULL, NULL);

  memory = (RowMemory *) gst_buffer_peek_memory (original, 0);
  return gst_row_buffer_wrap (gst_row_batch_ref (batch), memory->maker,
      (GstRowSerial){ memory->serial.series, memory->serial.index, TRUE });
}

/**
 * gst_row_buffer_get_batch:
 * @buffer: a #GstBuffer
 *
 * Gets the rows of a buffer, which last as long as it does unless a reference is taken.
 * Such a buffer has no bytes, and mapping it fails the run.
 *
 * Returns: (transfer none) (nullable): the rows, or %NULL if it holds something else
 */
GstRowBatch *
gst_row_buffer_get_batch (GstBuffer *buffer)
{
  GstMemory *memory;

  g_return_val_if_fail (GST_IS_BUFFER (buffer), NULL);

  memory = gst_buffer_n_memory (buffer) == 1 ? gst_buffer_peek_memory (buffer, 0) : NULL;
  if (memory == NULL || memory->allocator != get_allocator ())
    return NULL;
  return ((RowMemory *) memory)->batch;
}

GstRowSerial
gst_row_buffer_get_serial (GstBuffer *buffer)
{
  return ((RowMemory *) gst_buffer_peek_memory (buffer, 0))->serial;
}

GstEvent *
gst_row_event_new (GstEventType type, const char *name)
{
  return gst_event_new_custom (type, gst_structure_new_empty (name));
}

GstEvent *
gst_row_event_mark (GstEvent *event, const char *field)
{
  gst_structure_set (
      gst_event_writable_structure (event), field, G_TYPE_BOOLEAN, TRUE, NULL);
  return event;
}

gboolean
gst_row_event_is_marked (GstEvent *event, const char *field)
{
  const GstStructure *fields = gst_event_get_structure (event);

  return fields != NULL && gst_structure_has_field (fields, field);
}
