/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/arrow/arrow-column.h"

#include "base/hash.h"
#include "formats/arrow/arrow-parse.h"
#include "value/hex.h"
#include "value/text-cursor.h"

typedef struct {
  GstRowCell cell;
  gint32 number; /* in the dictionary, from 1; 0 if the entry is free */
} Entry;

struct _GstRowArrowColumn {
  GstRowArrowType type;
  gsize length, capacity, n_nulls;
  guint8 *validity;
  GstRowBlock *values; /* or offsets, views or indices */
  GstRowBlock *bytes;  /* that offsets and views point into */
  GstRowBlock *scratch;

  GstRowArrowColumn *dictionary;
  Entry *entries;
  gsize n_entries; /* a power of two */

  /* What the array points to. */
  const void *buffers[4];
  gint64 n_bytes;
  ArrowArray dictionary_array;
};

GstRowArrowColumn *
gst_row_arrow_column_new (
    const GstRowArrowType *type, gboolean has_dictionary, gsize capacity)
{
  static const GstRowArrowType indices = { GST_ROW_ARROW_SIGNED, sizeof (gint32) };
  GstRowArrowColumn *self = g_new0 (GstRowArrowColumn, 1);

  self->type = has_dictionary ? indices : *type;
  self->capacity = capacity;
  self->validity = memset (g_malloc (capacity / 8 + 1), 0xff, capacity / 8 + 1);
  /* The last offset lies in the padding. */
  self->values = gst_row_block_new (capacity * self->type.width);
  memset (self->values->data, 0, sizeof (gint64));
  self->bytes = gst_row_block_new (0);
  self->scratch = gst_row_block_new (0);
  if (has_dictionary) {
    self->dictionary = gst_row_arrow_column_new (type, FALSE, capacity);
    self->n_entries = (gsize) 2 << g_bit_storage (capacity);
    self->entries = g_new0 (Entry, self->n_entries);
  }
  return self;
}

void
gst_row_arrow_column_free (GstRowArrowColumn *self)
{
  gst_row_arrow_release (&self->dictionary_array);
  g_clear_pointer (&self->dictionary, gst_row_arrow_column_free);
  g_free (self->entries);
  g_free (self->validity);
  gst_row_owner_unref (self->values);
  gst_row_owner_unref (self->bytes);
  gst_row_owner_unref (self->scratch);
  g_free (self);
}

static inline char *
find_next_value (const GstRowArrowColumn *self)
{
  return self->values->data + self->length * self->type.width;
}

/* Zeros follow the value. @bytes lie in a block, so more of them can be read. */
static inline void
write_short_view (char *view, const char *bytes, guint32 size)
{
  static const guint32 masks[6] = { G_MAXUINT32, G_MAXUINT32, G_MAXUINT32 };
  const char *mask = (const char *) masks + GST_ROW_ARROW_INLINE_SIZE - size;
  guint64 head, head_mask;
  guint32 tail, tail_mask;

  memcpy (&head, bytes, sizeof head);
  memcpy (&head_mask, mask, sizeof head);
  memcpy (&tail, bytes + sizeof head, sizeof tail);
  memcpy (&tail_mask, mask + sizeof head, sizeof tail);
  head &= head_mask;
  tail &= tail_mask;
  memcpy (view, &size, sizeof size);
  memcpy (view + sizeof size, &head, sizeof head);
  memcpy (view + sizeof size + sizeof head, &tail, sizeof tail);
}

/* Adds a value whose bytes lie in a block. */
static inline void
put_bytes (GstRowArrowColumn *self, const char *bytes, guint32 size)
{
  gboolean is_view = self->type.layout == GST_ROW_ARROW_VIEWS;
  gint64 start = (gint64) self->bytes->size;
  char *value = find_next_value (self);

  if (is_view && size <= GST_ROW_ARROW_INLINE_SIZE) {
    write_short_view (value, bytes, size);
    return;
  }
  gst_row_copy_padded (gst_row_block_reserve (&self->bytes, size), bytes, size);
  self->bytes->size += size;
  if (is_view) {
    GstRowArrowView view = { (gint32) size, .offset = (gint32) start };

    memcpy (view.prefix, bytes, sizeof view.prefix);
    memcpy (value, &view, sizeof view);
  } else { /* a narrow offset's upper half is overwritten by the next */
    memcpy (value + self->type.width, &(gint64){ start + size }, sizeof (gint64));
  }
}

static void
put_null (GstRowArrowColumn *self)
{
  self->validity[self->length / 8] &= ~(1 << self->length % 8);
  self->n_nulls++;
  if (self->type.layout == GST_ROW_ARROW_FIXED)
    memset (find_next_value (self), 0, self->type.width);
  else
    put_bytes (self, gst_row_no_bytes, 0);
}

static inline gboolean
put_text (GstRowArrowColumn *self, GstRowCell cell)
{
  GstRowCell text = gst_row_cell_plain (cell, &self->scratch);

  put_bytes (self, text.bytes, text.size);
  return self->bytes->size <= G_MAXINT32;
}

static gboolean
put_binary (GstRowArrowColumn *self, GstRowCell cell)
{
  char *bytes = gst_row_block_reserve (&self->scratch, cell.size);
  gssize size = gst_row_binary_parse (gst_row_cell_plain (cell, &self->scratch), bytes);

  if (size < 0)
    return FALSE;
  if (self->type.layout != GST_ROW_ARROW_FIXED)
    put_bytes (self, bytes, size);
  else if (size == self->type.width)
    memcpy (find_next_value (self), bytes, size);
  else
    return FALSE;
  return self->bytes->size <= G_MAXINT32;
}

static gboolean
put_parsed (GstRowArrowColumn *self, GstRowCell cell)
{
  cell = gst_row_cell_plain (cell, &self->scratch);
  if (cell.size > 0 &&
      !(gst_row_is_digit (cell.bytes[0]) && gst_row_is_digit (cell.bytes[cell.size - 1])))
    cell = gst_row_cell_trim (cell);
  if (cell.size > 0)
    return gst_row_arrow_parse (&self->type, cell, NULL, find_next_value (self), NULL);
  put_null (self);
  return TRUE;
}

static inline gboolean put_cell (GstRowArrowColumn *self, GstRowCell cell);

static gboolean
is_same (GstRowCell a, GstRowCell b)
{
  return a.size == b.size && gst_row_cell_is_escaped (a) == gst_row_cell_is_escaped (b) &&
      memcmp (a.bytes, b.bytes, a.size) == 0;
}

static gboolean
put_index (GstRowArrowColumn *self, GstRowCell cell)
{
  gsize at = gst_row_hash_bytes (cell.bytes, cell.size, gst_row_hash_seed ());
  Entry *entry;

  do
    entry = &self->entries[at++ & (self->n_entries - 1)];
  while (entry->number != 0 && !is_same (entry->cell, cell));
  if (entry->number == 0) {
    if (!put_cell (self->dictionary, cell))
      return FALSE;
    *entry = (Entry){ cell, (gint32) ++self->dictionary->length };
  }
  memcpy (find_next_value (self), &(gint32){ entry->number - 1 }, sizeof (gint32));
  return TRUE;
}

static inline gboolean
put_cell (GstRowArrowColumn *self, GstRowCell cell)
{
  if (gst_row_cell_is_null (cell)) {
    put_null (self);
    return TRUE;
  }
  if (self->dictionary != NULL)
    return put_index (self, cell);
  if (self->type.kind == GST_ROW_ARROW_TEXT)
    return put_text (self, cell);
  return (self->type.kind == GST_ROW_ARROW_BINARY ? put_binary : put_parsed) (self, cell);
}

guint
gst_row_arrow_column_add (GstRowArrowColumn *self, const GstRowBatch *batch, guint column)
{
  gboolean has_text_views =
      self->type.kind == GST_ROW_ARROW_TEXT && self->type.layout == GST_ROW_ARROW_VIEWS;
  /* Copies, which a write through a char pointer cannot change. */
  guint n_rows = batch->n_rows;
  char *values = self->values->data;
  gsize first = self->length;
  guint row = 0;

  for (; row < n_rows; row++) {
    GstRowCell cell = column != GST_ROW_NO_COLUMN
        ? gst_row_batch_cell (batch, row, column)
        : GST_ROW_CELL_ABSENT;

    if (has_text_views && cell.size <= GST_ROW_ARROW_INLINE_SIZE &&
        !gst_row_cell_is_null (cell) && !gst_row_cell_is_escaped (cell)) {
      write_short_view (
          values + (first + row) * sizeof (GstRowArrowView), cell.bytes, cell.size);
      continue;
    }
    self->length = first + row;
    if (!put_cell (self, cell))
      break;
  }
  self->length = first + row;
  /* The other batches are likely to be as this one, so the bytes need not move again. */
  if (first == 0 && row > 0)
    gst_row_block_reserve (&self->bytes,
        MIN (self->bytes->size * (self->capacity - row) / row * 9 / 8,
            4 * GST_ROW_HUGE_PAGE));
  return row;
}

static void
pack_booleans (guint8 *values, gsize length)
{
  for (gsize i = 0; i < length; i++)
    values[i / 8] = (i % 8 > 0 ? values[i / 8] : 0) | values[i] << i % 8;
}

static void
release_array (ArrowArray *array)
{
  gst_row_arrow_column_free (array->private_data);
  array->release = NULL;
}

void
gst_row_arrow_column_finish (GstRowArrowColumn *self, ArrowArray *array)
{
  static const gint64 n_buffers[] = {
    [GST_ROW_ARROW_FIXED] = 2, [GST_ROW_ARROW_OFFSETS] = 3, [GST_ROW_ARROW_VIEWS] = 4
  };

  if (self->type.kind == GST_ROW_ARROW_BOOLEAN)
    pack_booleans ((guint8 *) self->values->data, self->length);
  self->n_bytes = (gint64) self->bytes->size;
  self->buffers[0] = self->n_nulls > 0 ? self->validity : NULL;
  self->buffers[1] = self->values->data;
  self->buffers[2] = self->bytes->data;
  self->buffers[3] = &self->n_bytes;
  *array = (ArrowArray){ .length = (gint64) self->length,
    .null_count = (gint64) self->n_nulls,
    .n_buffers = self->type.kind != GST_ROW_ARROW_NULL ? n_buffers[self->type.layout] : 0,
    .buffers = self->buffers,
    .release = release_array,
    .private_data = self };
  if (self->dictionary != NULL) {
    array->dictionary = &self->dictionary_array;
    gst_row_arrow_column_finish (g_steal_pointer (&self->dictionary), array->dictionary);
    g_clear_pointer (&self->entries, g_free);
  }
}
