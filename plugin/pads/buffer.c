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

/* Posts an error itself, since filesink silently skips memory that it cannot map. */
static gpointer
memory_map (GstMemory *memory, gsize size, GstMapFlags flags)
{
  g_autoptr (GError) error = g_error_new_literal (GST_ROW_ERROR, GST_ROW_ERROR_SETTINGS,
      "rows went to an element that takes bytes.\nPut csvenc or jsonlenc before it.");

  gst_row_post_error (((RowMemory *) memory)->maker, error);
  return NULL;
}

static void
memory_unmap (GstMemory *memory)
{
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
  allocator->mem_map = memory_map;
  allocator->mem_unmap = memory_unmap;
  allocator->mem_copy = memory_share;
  allocator->mem_share = memory_share;
  GST_OBJECT_FLAG_SET (self, GST_ALLOCATOR_FLAG_CUSTOM_ALLOC);
}

GstBuffer *
gst_row_buffer_new (GstRowBatch *batch, GstElement *maker, GstRowSerial serial)
{
  GstBuffer *buffer = gst_buffer_new ();

  gst_buffer_append_memory (buffer, memory_new (batch, maker, serial));
  return buffer;
}

GstRowBatch *
gst_row_buffer_get_batch (GstBuffer *buffer)
{
  GstMemory *memory =
      gst_buffer_n_memory (buffer) == 1 ? gst_buffer_peek_memory (buffer, 0) : NULL;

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
