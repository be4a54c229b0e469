/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A node's slots and nulls follow from the levels of its first leaf. */
#include "formats/parquet/array-assembly.h"

#include "base/cell.h"
#include "formats/parquet/value-conversion.h"

#define MAX_BUFFERS 3

typedef struct {
  const GstRowParquetLeaf *leaves;
  GstRowParquetValues *values;
  guint first_leaf;
  GstRowParquetScratch *scratch;
} Assembly;

static ArrowArray *
new_array (gsize length, guint n_buffers, GstRowParquetScratch *scratch)
{
  ArrowArray *array = gst_row_parquet_scratch_alloc0 (
      scratch, sizeof *array + MAX_BUFFERS * sizeof (gpointer));

  array->length = (gint64) length;
  array->n_buffers = n_buffers;
  array->buffers = (const void **) (array + 1);
  return array;
}

static inline gboolean
starts_slot (
    const GstRowParquetNode *node, const GstRowParquetValues *values, gsize entry)
{
  const guint32 *repetitions = values->repetitions.data,
                *definitions = values->definitions.data;

  return repetitions == NULL ||
      (repetitions[entry] <= node->repetition &&
          definitions[entry] >= node->slot_definition);
}

static ArrowArray *
find_slots (const GstRowParquetNode *node, const GstRowParquetValues *values,
    GstRowParquetScratch *scratch)
{
  const guint32 *definitions = values->definitions.data;
  ArrowArray *array = new_array (values->n_entries, 1, scratch);
  gsize length = 0, n_valid = 0;
  guint64 *validity, word = 0;

  if (definitions == NULL)
    return array;
  validity = gst_row_parquet_scratch_alloc (scratch, values->n_entries / 8 + sizeof word);
  for (gsize i = 0; i < values->n_entries; i++) {
    const guint64 has_value = definitions[i] >= node->definition;

    if (!starts_slot (node, values, i))
      continue;
    word |= has_value << length % 64;
    n_valid += has_value;
    if (++length % 64 == 0) {
      validity[length / 64 - 1] = word;
      word = 0;
    }
  }
  validity[length / 64] = word;
  array->length = (gint64) length;
  array->null_count = (gint64) (length - n_valid);
  array->buffers[0] = array->null_count > 0 ? validity : NULL;
  return array;
}

static inline gboolean
is_valid (const ArrowArray *array, gsize slot)
{
  return ((const guint8 *) array->buffers[0])[slot / 8] >> slot % 8 & 1;
}

/* Gives each slot a value. @from has one for each that is not null. */
static gpointer
spread (
    const ArrowArray *array, gpointer from, gsize width, GstRowParquetScratch *scratch)
{
  const gsize n_values = array->length - array->null_count;
  char *to;

  if (array->null_count == 0 && from != NULL)
    return from;
  /* Nulls are not read, and only a value shows that the file has a reason for its width.
   */
  if (n_values == 0 || from == NULL)
    return gst_row_parquet_scratch_alloc0 (scratch, array->length);
  to = gst_row_parquet_scratch_alloc0 (scratch, array->length * width);
  for (gsize i = 0, n_done = 0; i < (gsize) array->length; i++) {
    const char *value = (const char *) from + n_done * width;

    if (!is_valid (array, i))
      continue;
    if (width == sizeof (guint32))
      memcpy (to + i * sizeof (guint32), value, sizeof (guint32));
    else if (width == sizeof (guint64))
      memcpy (to + i * sizeof (guint64), value, sizeof (guint64));
    else
      memcpy (to + i * width, value, width);
    n_done++;
  }
  return to;
}

static const guint32 *
spread_offsets (
    const ArrowArray *array, const guint32 *from, GstRowParquetScratch *scratch)
{
  const gsize size = (array->length + 1) * sizeof *from;
  guint32 *to;

  if (from == NULL)
    return gst_row_parquet_scratch_alloc0 (scratch, size);
  if (array->null_count == 0)
    return from;
  to = gst_row_parquet_scratch_alloc (scratch, size);
  to[0] = 0;
  for (gsize i = 0; i < (gsize) array->length; i++) {
    from += is_valid (array, i);
    to[i + 1] = *from;
  }
  return to;
}

static const guint8 *
pack_booleans (const guint8 *from, gsize count, GstRowParquetScratch *scratch)
{
  guint8 *to = gst_row_parquet_scratch_alloc0 (scratch, count / 8 + 1);

  for (gsize i = 0; i < count; i++)
    to[i / 8] |= from[i] << i % 8;
  return to;
}

static gboolean
add_values (ArrowArray *array, const GstRowParquetLeaf *leaf, GstRowParquetValues *values,
    GstRowParquetScratch *scratch, GError **error)
{
  const GstRowArrowType *type = &leaf->node->type;
  const gsize width = values->has_indices ? sizeof (guint32) : type->width;

  if (array->length - array->null_count != values->n_values)
    return gst_row_parquet_fail_on_page (error, "its levels contradict each other");
  if (type->kind == GST_ROW_ARROW_NULL)
    return values->n_values == 0 ||
        gst_row_parquet_fail_on_page (error, "a column of nulls has a value");
  if (!values->has_indices &&
      !gst_row_parquet_convert_values (leaf, values, scratch, error))
    return FALSE;
  if (type->layout == GST_ROW_ARROW_OFFSETS && !values->has_indices) {
    array->n_buffers = 3;
    array->buffers[1] = spread_offsets (array, values->offsets.data, scratch);
    array->buffers[2] = values->data.data != NULL ? values->data.data : gst_row_no_bytes;
    return TRUE;
  }
  array->n_buffers = 2;
  array->buffers[1] = spread (array, values->data.data, width, scratch);
  if (type->kind == GST_ROW_ARROW_BOOLEAN && !values->has_indices)
    array->buffers[1] = pack_booleans (array->buffers[1], array->length, scratch);
  return TRUE;
}

/* Returns the number of items, or -1 if an entry goes on with a list that has none. */
static gint64
add_list_offsets (ArrowArray *array, const GstRowParquetNode *node,
    const GstRowParquetValues *values, GstRowParquetScratch *scratch)
{
  const guint32 *repetitions = values->repetitions.data;
  guint32 *offsets =
      gst_row_parquet_scratch_alloc (scratch, (array->length + 1) * sizeof *offsets);
  guint32 n_lists = 0, n_items = 0;
  gboolean has_items = FALSE;

  for (gsize i = 0; i < values->n_entries; i++) {
    const gboolean is_item = starts_slot (node->children, values, i);

    if (starts_slot (node, values, i))
      offsets[n_lists++] = n_items;
    if (repetitions[i] <= node->repetition)
      has_items = is_item;
    else if (!has_items || (repetitions[i] == node->children->repetition && !is_item))
      return -1;
    n_items += is_item;
  }
  offsets[n_lists] = n_items;
  array->n_buffers = 2;
  array->buffers[1] = offsets;
  return n_items;
}

static ArrowArray *
assemble (const Assembly *self, const GstRowParquetNode *node, GError **error)
{
  const guint leaf = node->first_leaf - self->first_leaf;
  GstRowParquetValues *values = &self->values[leaf];
  ArrowArray *array = find_slots (node, values, self->scratch);
  gint64 length = array->length;

  if (node->n_children == 0)
    return add_values (array, &self->leaves[leaf], values, self->scratch, error) ? array
                                                                                 : NULL;
  if (node->type.kind != GST_ROW_ARROW_STRUCT)
    length = add_list_offsets (array, node, values, self->scratch);
  array->n_children = node->n_children;
  array->children =
      gst_row_parquet_scratch_alloc (self->scratch, node->n_children * sizeof (gpointer));
  for (guint i = 0; i < node->n_children; i++) {
    if ((array->children[i] = assemble (self, &node->children[i], error)) == NULL)
      return NULL;
    if (array->children[i]->length != length) {
      gst_row_parquet_fail_on_page (error, "its levels contradict each other");
      return NULL;
    }
  }
  return array;
}

const ArrowArray *
gst_row_parquet_assemble (const GstRowParquetNode *column,
    const GstRowParquetLeaf *leaves, GstRowParquetValues *values,
    GstRowParquetScratch *scratch, GError **error)
{
  return assemble (
      &(Assembly){ leaves, values, column->first_leaf, scratch }, column, error);
}

const ArrowArray *
gst_row_parquet_make_range (
    guint64 first, guint64 step, guint count, GstRowParquetScratch *scratch)
{
  ArrowArray *array = new_array (count, 2, scratch);
  guint64 *numbers = gst_row_parquet_scratch_alloc (scratch, count * sizeof *numbers);

  for (guint i = 0; i < count; i++)
    numbers[i] = first + i * step;
  array->buffers[1] = numbers;
  return array;
}
