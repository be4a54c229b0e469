/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/arrow/arrow-builder.h"

#include "base/hash.h"
#include "formats/arrow/arrow-nested.h"
#include "formats/arrow/arrow-parse.h"
#include "formats/arrow/json-cell.h"
#include "value/hex.h"
#include "value/text-cursor.h"
#include "value/wkt.h"

#define FIRST_ENTRIES 64

typedef struct _GstRowArrowEntry {
  guint32 hash, start, size; /* of the cell */
  gint32 number;             /* in the dictionary, from 1; 0 if the entry is free */
} Entry;

static GstRowArrowBuilder *
new_builder (const GstRowArrowNode *node, gboolean has_dictionary, gsize capacity)
{
  static const GstRowArrowType indices = { GST_ROW_ARROW_SIGNED, sizeof (gint32) };
  GstRowArrowBuilder *self = g_new (GstRowArrowBuilder, 1);

  *self = (GstRowArrowBuilder){ node, has_dictionary ? indices : node->type,
    .validity = gst_row_block_new (0), .values = gst_row_block_new (0),
    .bytes = gst_row_block_new (0), .scratch = gst_row_block_new (0),
    .json = gst_row_block_new (0), .n_children = has_dictionary ? 0 : node->n_children };
  gst_row_arrow_builder_reserve (self, capacity);
  memset (self->values->data, 0, sizeof (gint64));
  self->children = g_new (GstRowArrowBuilder *, self->n_children);
  for (guint i = 0; i < self->n_children; i++) {
    self->children[i] = gst_row_arrow_builder_new (&node->children[i], 0);
    self->children[i]->is_child = TRUE;
  }
  if (has_dictionary) {
    self->dictionary = new_builder (node, FALSE, 0);
    self->entries = g_new0 (Entry, self->n_entries = FIRST_ENTRIES);
  }
  return self;
}

GstRowArrowBuilder *
gst_row_arrow_builder_new (const GstRowArrowNode *node, gsize capacity)
{
  return new_builder (node, node->has_dictionary, capacity);
}

void
gst_row_arrow_builder_free (GstRowArrowBuilder *self)
{
  for (guint i = 0; i < self->n_children; i++)
    g_clear_pointer (&self->children[i], gst_row_arrow_builder_free);
  for (guint i = 0; self->arrays != NULL && i <= self->n_children; i++)
    gst_row_arrow_release (&self->arrays[i]);
  g_clear_pointer (&self->dictionary, gst_row_arrow_builder_free);
  g_free (self->children);
  g_free (self->entries);
  g_free (self->arrays);
  g_free (self->pointers);
  gst_row_owner_unref (self->validity);
  gst_row_owner_unref (self->values);
  gst_row_owner_unref (self->bytes);
  gst_row_owner_unref (self->scratch);
  gst_row_owner_unref (self->json);
  g_free (self);
}

/* The bytes that a value takes in the second buffer. */
static gsize
measure_value (const GstRowArrowType *type)
{
  return type->kind >= GST_ROW_ARROW_LIST && type->layout == GST_ROW_ARROW_FIXED
      ? 0
      : type->width;
}

static void
resize (GstRowBlock **block, gsize size)
{
  gst_row_block_reserve (block, size - (*block)->size);
  (*block)->size = size;
}

void
gst_row_arrow_builder_reserve (GstRowArrowBuilder *self, gsize count)
{
  gsize old_size = self->validity->size;

  if (self->length + count <= self->capacity)
    return;
  self->capacity = MAX (self->length + count, 2 * self->capacity);
  resize (&self->validity, self->capacity / 8 + 1);
  memset (self->validity->data + old_size, 0xff, self->validity->size - old_size);
  resize (&self->values,
      (self->capacity + (self->type.layout != GST_ROW_ARROW_FIXED)) *
          measure_value (&self->type));
  if (self->length == 0)
    memset (self->values->data, 0, sizeof (gint64));
}

/* These put the next value, which there is room for, and do not count it. */

static char *
find_next_value (const GstRowArrowBuilder *self)
{
  return self->values->data + self->length * measure_value (&self->type);
}

/* A narrow offset's upper half is overwritten by the next, or lies in the padding. */
static gboolean
put_end (GstRowArrowBuilder *self, gint64 end)
{
  memcpy (find_next_value (self) + self->type.width, &end, sizeof end);
  return end <= G_MAXINT32 || self->type.width == sizeof end;
}

/* @bytes lie in a block. */
static gboolean
put_bytes (GstRowArrowBuilder *self, const char *bytes, gsize size)
{
  GstRowArrowView view = { (gint32) size, .offset = (gint32) self->bytes->size };

  if (self->type.layout == GST_ROW_ARROW_FIXED) {
    memcpy (find_next_value (self), bytes, MIN (size, self->type.width));
    return size == self->type.width;
  }
  if (self->type.layout == GST_ROW_ARROW_VIEWS && size <= GST_ROW_ARROW_INLINE_SIZE) {
    gst_row_arrow_write_short_view (find_next_value (self), bytes, size);
    return TRUE;
  }
  gst_row_block_append (&self->bytes, bytes, size);
  if (self->type.layout == GST_ROW_ARROW_OFFSETS)
    return put_end (self, (gint64) self->bytes->size);
  memcpy (view.prefix, bytes, sizeof view.prefix);
  memcpy (find_next_value (self), &view, sizeof view);
  return self->bytes->size <= G_MAXINT32;
}

/* A null parent still has slots in a struct's members, and in a list of fixed size. Those
 * of a required child are not null. */
static void
put_nothing (GstRowArrowBuilder *self, gboolean is_null)
{
  const gboolean is_struct = self->type.kind == GST_ROW_ARROW_STRUCT;

  if (is_null || self->dictionary != NULL || self->type.kind == GST_ROW_ARROW_NULL) {
    ((guint8 *) self->validity->data)[self->length / 8] &= ~(1 << self->length % 8);
    self->n_nulls++;
  }
  if (self->type.layout != GST_ROW_ARROW_FIXED) {
    if (self->n_children > 0)
      put_end (self, (gint64) self->children[0]->length);
    else
      put_bytes (self, gst_row_no_bytes, 0);
    return;
  }
  memset (find_next_value (self), 0, measure_value (&self->type));
  for (gsize i = 0;
       self->n_children > 0 && i < (is_struct ? self->n_children : self->type.width);
       i++) {
    GstRowArrowBuilder *child = self->children[is_struct ? i : 0];

    gst_row_arrow_builder_reserve (child, 1);
    put_nothing (child, !child->node->is_required);
    child->length++;
  }
}

static gboolean
put_binary (GstRowArrowBuilder *self, GstRowCell cell)
{
  gssize size;

  self->json->size = 0;
  if (self->type.meaning == GST_ROW_ARROW_GEOMETRY && *cell.bytes != '\\')
    size = gst_row_wkt_parse (cell, &self->json) ? (gssize) self->json->size : -1;
  else
    size = gst_row_binary_parse (cell, gst_row_block_reserve (&self->json, cell.size));
  return size >= 0 && put_bytes (self, self->json->data, size);
}

static Entry *
find_entry (const GstRowArrowBuilder *self, guint32 hash, const char *text, gsize size)
{
  for (gsize at = hash;; at++) {
    Entry *entry = &self->entries[at & (self->n_entries - 1)];

    if (entry->number == 0 ||
        (entry->hash == hash && entry->size == size &&
            memcmp (self->bytes->data + entry->start, text, size) == 0))
      return entry;
  }
}

static void
grow_entries (GstRowArrowBuilder *self)
{
  g_autofree Entry *old = self->entries;

  self->entries = g_new0 (Entry, self->n_entries *= 2);
  for (gsize i = 0; i < self->n_entries / 2; i++)
    if (old[i].number != 0)
      *find_entry (self, old[i].hash, self->bytes->data + old[i].start, old[i].size) =
          old[i];
}

static gboolean
put_index (GstRowArrowBuilder *self, GstRowCell cell, GstRowConvention *convention,
    GError **error)
{
  const guint32 hash = gst_row_hash_bytes (cell.bytes, cell.size, gst_row_hash_seed ());
  Entry *entry;

  if (2 * self->dictionary->length >= self->n_entries)
    grow_entries (self);
  if ((entry = find_entry (self, hash, cell.bytes, cell.size))->number == 0) {
    self->dictionary->is_child = self->is_child;
    if (self->bytes->size > G_MAXINT32 ||
        !gst_row_arrow_builder_add (self->dictionary, cell, convention, error))
      return FALSE;
    *entry =
        (Entry){ hash, self->bytes->size, cell.size, (gint32) self->dictionary->length };
    gst_row_block_append (&self->bytes, cell.bytes, cell.size);
  }
  memcpy (find_next_value (self), &(gint32){ entry->number - 1 }, sizeof (gint32));
  return TRUE;
}

static gboolean
put_value (GstRowArrowBuilder *self, GstRowCell cell, GstRowConvention *convention,
    GError **error)
{
  if (self->dictionary != NULL)
    return put_index (self, cell, convention, error);
  if (self->type.kind == GST_ROW_ARROW_BINARY)
    return put_binary (self, cell);
  if (self->type.kind != GST_ROW_ARROW_TEXT)
    return gst_row_arrow_parse (
        &self->type, cell, convention, find_next_value (self), error);
  return (self->type.meaning != GST_ROW_ARROW_JSON || self->is_child ||
             cell.spelling == GST_ROW_SPELLING_JSON ||
             gst_row_cell_is_json (cell, &self->json)) &&
      put_bytes (self, cell.bytes, cell.size);
}

/* CSV has no other way than an empty cell to leave a value out. */
static GstRowCell
find_value (const GstRowArrowBuilder *self, GstRowCell cell)
{
  const GstRowArrowType *type = &self->node->type;

  if (type->kind != GST_ROW_ARROW_TEXT && type->kind != GST_ROW_ARROW_BINARY)
    cell = gst_row_cell_trim (cell);
  else if (type->meaning == GST_ROW_ARROW_PLAIN || self->is_child)
    return cell;
  return cell.size > 0 ? cell : GST_ROW_CELL_NULL;
}

gboolean
gst_row_arrow_builder_add (GstRowArrowBuilder *self, GstRowCell cell,
    GstRowConvention *convention, GError **error)
{
  gst_row_arrow_builder_reserve (self, 1);
  if (!gst_row_cell_is_null (cell))
    cell = find_value (self, gst_row_cell_plain (cell, &self->scratch));
  if (gst_row_cell_is_null (cell)) {
    if (self->node->is_required && self->node->type.kind != GST_ROW_ARROW_NULL)
      return FALSE;
    put_nothing (self, TRUE);
  } else if (self->type.kind >= GST_ROW_ARROW_LIST) {
    return gst_row_arrow_nested_add (self, cell, error);
  } else if (!put_value (self, cell, convention, error)) {
    return FALSE;
  }
  self->length++;
  return TRUE;
}

gboolean
gst_row_arrow_builder_close_nested (GstRowArrowBuilder *self)
{
  gst_row_arrow_builder_reserve (self, 1);
  if (self->type.layout != GST_ROW_ARROW_FIXED
          ? !put_end (self, (gint64) self->children[0]->length)
          : self->type.kind == GST_ROW_ARROW_LIST &&
              self->children[0]->length != (self->length + 1) * self->type.width)
    return FALSE;
  self->length++;
  return TRUE;
}

/* Finishing */

static void
pack_booleans (guint8 *values, gsize length)
{
  for (gsize i = 0; i < length; i++)
    values[i / 8] = (i % 8 > 0 ? values[i / 8] : 0) | values[i] << i % 8;
}

/* A list's views are its offsets, with the sizes in the third buffer. */
static void
list_sizes (GstRowArrowBuilder *self)
{
  const guint width = self->type.width;

  for (gsize i = 0; i < self->length; i++) {
    gint64 start = 0, end = 0;

    memcpy (&start, self->values->data + i * width, width);
    memcpy (&end, self->values->data + (i + 1) * width, width);
    gst_row_block_append (&self->bytes, &(gint64){ end - start }, width);
  }
}

static gint64
count_buffers (const GstRowArrowType *type)
{
  static const gint64 counts[] = {
    [GST_ROW_ARROW_FIXED] = 2, [GST_ROW_ARROW_OFFSETS] = 3, [GST_ROW_ARROW_VIEWS] = 4
  };

  if (type->kind == GST_ROW_ARROW_NULL)
    return 0;
  return counts[type->layout] - (type->kind >= GST_ROW_ARROW_LIST);
}

static void
release_array (ArrowArray *array)
{
  gst_row_arrow_builder_free (array->private_data);
  array->release = NULL;
}

void
gst_row_arrow_builder_finish (GstRowArrowBuilder *self, ArrowArray *array)
{
  if (self->type.kind == GST_ROW_ARROW_BOOLEAN)
    pack_booleans ((guint8 *) self->values->data, self->length);
  if (self->type.kind == GST_ROW_ARROW_LIST && self->type.layout == GST_ROW_ARROW_VIEWS)
    list_sizes (self);
  self->node = NULL;
  self->n_bytes = (gint64) self->bytes->size;
  self->buffers[0] = self->n_nulls > 0 ? self->validity->data : NULL;
  self->buffers[1] = self->values->data;
  self->buffers[2] = self->bytes->data;
  self->buffers[3] = &self->n_bytes;
  self->arrays = g_new0 (ArrowArray, self->n_children + 1);
  self->pointers = g_new (ArrowArray *, self->n_children);
  *array = (ArrowArray){ .length = (gint64) self->length,
    .null_count = (gint64) self->n_nulls,
    .n_buffers = count_buffers (&self->type),
    .n_children = self->n_children,
    .buffers = self->buffers,
    .children = self->pointers,
    .release = release_array,
    .private_data = self };
  for (guint i = 0; i < self->n_children; i++)
    gst_row_arrow_builder_finish (
        g_steal_pointer (&self->children[i]), self->pointers[i] = &self->arrays[i]);
  if (self->dictionary != NULL) {
    array->dictionary = self->arrays;
    gst_row_arrow_builder_finish (g_steal_pointer (&self->dictionary), array->dictionary);
    g_clear_pointer (&self->entries, g_free);
  }
}
