/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/slab.h"

#include "base/error.h"
#include "formats/parquet/leaf-values.h"
#include "formats/parquet/plain-encoder.h"

#define NONE G_MAXSIZE

/* Where the parts of a leaf start in the block, or NONE. */
typedef struct _GstRowParquetStripPlace {
  gsize n_entries, n_values;
  gsize repetitions, definitions, offsets, bytes;
} Place;

/* Finds the levels of one leaf. */
typedef struct {
  guint leaf;
  GstRowBlock *repetitions, *definitions;
  GstRowBlock *slots;   /* a guint32 for each value: where it is in the leaf's array */
  gboolean lacks_value; /* the latest null is where its type allows none */
} Shredder;

static void
free_slab (GstRowOwner *owner)
{
  GstRowParquetSlab *self = (GstRowParquetSlab *) owner;

  gst_row_owner_unref (self->block);
  g_free (self->places);
  g_free (self->starts);
  g_free (self);
}

/* Until it is finished, starts[row + 1] is the row's own size, less what all rows take.
 */
GstRowParquetSlab *
gst_row_parquet_slab_new (const GstRowParquetLayout *layout, guint n_rows, gsize size)
{
  GstRowParquetSlab *self = g_new (GstRowParquetSlab, 1);

  *self = (GstRowParquetSlab){ .n_rows = n_rows,
    .starts = g_new0 (guint64, n_rows + 1),
    .layout = layout,
    .places = g_new (Place, layout->n_leaves),
    .block = gst_row_block_new (size) };
  gst_row_owner_init (&self->owner, 0, free_slab);
  return self;
}

/* What a value takes beside the bytes of a byte array. */
static guint
measure_value (const GstRowParquetLeaf *leaf)
{
  return leaf->type == GST_ROW_PARQUET_BYTE_ARRAY ? sizeof (guint32)
                                                  : gst_row_parquet_leaf_get_width (leaf);
}

void
gst_row_parquet_slab_finish (GstRowParquetSlab *self)
{
  const GstRowParquetLayout *layout = self->layout;
  gsize least = 0;

  for (guint i = 0; i < layout->n_leaves; i++)
    least += measure_value (&layout->leaves[i]);
  for (guint row = 0; row < self->n_rows; row++)
    self->starts[row + 1] += self->starts[row] + least;
  self->owner.weight = self->block->capacity + layout->n_leaves * sizeof (Place);
}

/* Returns where @size more bytes start, which is aligned. */
static gsize
allot (GstRowParquetSlab *self, gsize size)
{
  const gsize start = self->block->size;

  size = (size + sizeof (guint64) - 1) & -sizeof (guint64);
  gst_row_block_reserve (&self->block, size);
  self->block->size += size;
  return start;
}

static gsize
store (GstRowParquetSlab *self, const void *bytes, gsize size)
{
  const gsize start = allot (self, size);

  memcpy (self->block->data + start, bytes, size);
  return start;
}

/* Values */

/* The slots that are left out are nulls, which have no bytes. */
static void
store_byte_arrays (
    GstRowParquetSlab *self, Place *place, const ArrowArray *array, const guint32 *slots)
{
  const guint32 *from = array->buffers[1];
  guint32 *to;

  place->bytes = store (self, array->buffers[2], from[array->length]);
  if (slots == NULL) {
    place->offsets = store (self, from, (place->n_values + 1) * sizeof *from);
    return;
  }
  place->offsets = allot (self, (place->n_values + 1) * sizeof *to);
  to = (guint32 *) (self->block->data + place->offsets);
  for (gsize i = 0; i < place->n_values; i++)
    to[i] = from[slots[i]];
  to[place->n_values] = from[array->length];
}

static void
store_values (
    GstRowParquetSlab *self, guint index, const ArrowArray *array, const guint32 *slots)
{
  const GstRowParquetLeaf *leaf = &self->layout->leaves[index];
  Place *place = &self->places[index];

  if (leaf->type == GST_ROW_PARQUET_BYTE_ARRAY) {
    store_byte_arrays (self, place, array, slots);
    return;
  }
  place->bytes = allot (self, place->n_values * gst_row_parquet_leaf_get_width (leaf));
  gst_row_parquet_write_plain (
      leaf, array, slots, place->n_values, self->block->data + place->bytes);
}

/* Columns that are not nested */

static inline gboolean
is_null (const GstRowParquetNode *node, const ArrowArray *array, gsize slot)
{
  return node->type.kind == GST_ROW_ARROW_NULL ||
      (array->null_count != 0 && !gst_row_parquet_get_bit (array->buffers[0], slot));
}

static guint
set_flat (GstRowParquetSlab *self, const GstRowParquetNode *node, const ArrowArray *array)
{
  const guint n_rows = self->n_rows;
  Place *place = &self->places[node->first_leaf];
  g_autofree guint32 *slots = NULL;

  *place = (Place){ n_rows, n_rows, NONE, NONE, NONE };
  if (array->null_count != 0 || node->type.kind == GST_ROW_ARROW_NULL) {
    gsize count = 0;
    char *definitions;

    slots = g_new (guint32, n_rows);
    place->definitions = allot (self, n_rows);
    definitions = self->block->data + place->definitions;
    for (guint row = 0; row < n_rows; row++) {
      slots[count] = row;
      count += definitions[row] = (char) !is_null (node, array, row);
    }
    place->n_values = count;
  }
  for (guint row = 0; node->type.kind == GST_ROW_ARROW_INTERVAL && row < n_rows; row++)
    if (!is_null (node, array, row) && !gst_row_parquet_value_fits (node, array, row))
      return row;
  store_values (self, node->first_leaf, array, slots);
  if (place->offsets != NONE) {
    const guint32 *restrict offsets = array->buffers[1];
    guint64 *restrict sizes = self->starts + 1;

    for (gsize row = 0; row < n_rows; row++)
      sizes[row] += offsets[row + 1] - offsets[row];
  }
  return n_rows;
}

/* Nested columns */

static inline void
add_entry (Shredder *self, guint repetition, guint definition)
{
  gst_row_block_append_byte (&self->repetitions, (char) repetition);
  gst_row_block_append_byte (&self->definitions, (char) definition);
}

/* Which child of @node leads to @leaf. */
static guint
find_child (const GstRowParquetNode *node, guint leaf)
{
  guint low = 0, high = node->n_children;

  while (high - low > 1) {
    const guint middle = (low + high) / 2;

    *(node->children[middle].first_leaf <= leaf ? &low : &high) = middle;
  }
  return low;
}

/* Adds the entries of a slot, the first with @repetition. @definition is the level at
 * which it is null. Returns FALSE if it cannot be written. */
static gboolean
shred (Shredder *self, const GstRowParquetNode *node, const ArrowArray *array,
    guint32 slot, guint repetition, guint definition)
{
  const guint32 *offsets;
  guint child;

  if (is_null (node, array, slot)) {
    add_entry (self, repetition, definition);
    self->lacks_value = definition == node->definition;
    return !self->lacks_value;
  }
  if (node->n_children == 0) {
    add_entry (self, repetition, node->definition);
    gst_row_block_append (&self->slots, &slot, sizeof slot);
    return gst_row_parquet_value_fits (node, array, slot);
  }
  if (node->type.kind == GST_ROW_ARROW_STRUCT) {
    child = find_child (node, self->leaf);
    return shred (self, &node->children[child], array->children[child], slot, repetition,
        node->definition);
  }

  offsets = array->buffers[1];
  if (offsets[slot] == offsets[slot + 1])
    add_entry (self, repetition, node->definition);
  for (guint32 item = offsets[slot]; item < offsets[slot + 1]; item++)
    if (!shred (self, node->children, array->children[0], item,
            item == offsets[slot] ? repetition : node->children->repetition,
            node->definition + 1))
      return FALSE;
  return TRUE;
}

static const ArrowArray *
find_leaf_array (const GstRowParquetNode *node, const ArrowArray *array, guint leaf)
{
  while (node->n_children > 0) {
    const guint child = find_child (node, leaf);

    node = &node->children[child];
    array = array->children[child];
  }
  return array;
}

static guint
set_nested_leaf (GstRowParquetSlab *self, const GstRowParquetNode *root,
    const ArrowArray *array, Shredder *shredder)
{
  const GstRowParquetLeaf *leaf = &self->layout->leaves[shredder->leaf];
  const ArrowArray *values = find_leaf_array (root, array, shredder->leaf);
  const gsize entry_size = measure_value (leaf) + 2;
  Place *place = &self->places[shredder->leaf];
  guint32 n_bytes = 0;

  shredder->repetitions->size = shredder->definitions->size = shredder->slots->size = 0;
  for (guint row = 0; row < self->n_rows; row++) {
    const gsize n_before = shredder->definitions->size;
    const guint32 *end;

    if (!shred (shredder, root, array, row, 0, 0))
      return row;
    self->starts[row + 1] += (shredder->definitions->size - n_before - 1) * entry_size;
    end = (const guint32 *) (shredder->slots->data + shredder->slots->size);
    if (leaf->type == GST_ROW_PARQUET_BYTE_ARRAY && shredder->slots->size > 0) {
      const guint32 offset = ((const guint32 *) values->buffers[1])[end[-1] + 1];

      self->starts[row + 1] += offset - n_bytes;
      n_bytes = offset;
    }
  }

  *place = (Place){ shredder->definitions->size, shredder->slots->size / sizeof (guint32),
    NONE, NONE, NONE };
  if (leaf->node->repetition > 0)
    place->repetitions = store (self, shredder->repetitions->data, place->n_entries);
  if (place->n_values < place->n_entries)
    place->definitions = store (self, shredder->definitions->data, place->n_entries);
  store_values (self, shredder->leaf, values, (const guint32 *) shredder->slots->data);
  return self->n_rows;
}

static guint
set_nested (GstRowParquetSlab *self, const GstRowParquetNode *root,
    const ArrowArray *array, gboolean *lacks_value)
{
  guint n_good = self->n_rows;
  Shredder shredder = { root->first_leaf, gst_row_block_new (self->n_rows),
    gst_row_block_new (self->n_rows), gst_row_block_new (self->n_rows) };

  for (; shredder.leaf < root->first_leaf + root->n_leaves; shredder.leaf++) {
    const guint count = set_nested_leaf (self, root, array, &shredder);

    if (count < n_good)
      *lacks_value = shredder.lacks_value;
    n_good = MIN (n_good, count);
    shredder.lacks_value = FALSE;
  }
  gst_row_owner_unref (shredder.repetitions);
  gst_row_owner_unref (shredder.definitions);
  gst_row_owner_unref (shredder.slots);
  return n_good;
}

guint
gst_row_parquet_slab_set_column (
    GstRowParquetSlab *self, guint column, const ArrowArray *array, GError **error)
{
  const GstRowParquetNode *root = &self->layout->columns[column];
  gboolean lacks_value = FALSE;
  const guint n_good = root->n_children > 0 ? set_nested (self, root, array, &lacks_value)
                                            : set_flat (self, root, array);

  if (lacks_value)
    gst_row_set_error (error, FORMAT, "the value has a null where its type allows none.");
  else if (n_good < self->n_rows)
    gst_row_set_error (error, FORMAT,
        "an interval in Parquet cannot be negative, or finer than a millisecond, "
        "or have more than 1,193 hours beside its days.");
  return n_good;
}

/* Reading */

/* The entries that the first @n_rows rows of @strip have. */
static gsize
count_entries (const GstRowParquetStrip *strip, gsize n_rows)
{
  gsize at = 0;

  if (strip->repetitions == NULL)
    return n_rows;
  for (; at < strip->n_entries; at++)
    if (strip->repetitions[at] == 0 && n_rows-- == 0)
      break;
  return at;
}

static gsize
count_values (const GstRowParquetStrip *strip, gsize n_entries, guint8 definition)
{
  gsize count = 0;

  if (strip->definitions == NULL)
    return n_entries;
  for (gsize i = 0; i < n_entries; i++)
    count += strip->definitions[i] == definition;
  return count;
}

static const void *
find (const GstRowParquetSlab *self, gsize start, gsize skipped)
{
  return start != NONE ? self->block->data + start + skipped : NULL;
}

static GstRowParquetStrip
skip (const GstRowParquetSlab *self, guint leaf, gsize n_entries, gsize n_values)
{
  const Place *place = &self->places[leaf];
  const guint width = gst_row_parquet_leaf_get_width (&self->layout->leaves[leaf]);

  return (GstRowParquetStrip){ place->n_entries - n_entries,
    find (self, place->repetitions, n_entries),
    find (self, place->definitions, n_entries),
    { place->n_values - n_values, width, find (self, place->bytes, n_values * width),
        find (self, place->offsets, n_values * sizeof (guint32)) } };
}

GstRowParquetStrip
gst_row_parquet_slab_get_strip (
    const GstRowParquetSlab *self, guint leaf, guint first_row, guint n_rows)
{
  const guint8 definition = self->layout->leaves[leaf].node->definition;
  GstRowParquetStrip strip = skip (self, leaf, 0, 0);
  const gsize n_before = count_entries (&strip, first_row);

  strip = skip (self, leaf, n_before, count_values (&strip, n_before, definition));
  if (first_row + n_rows < self->n_rows) {
    strip.n_entries = count_entries (&strip, n_rows);
    strip.values.count = count_values (&strip, strip.n_entries, definition);
  }
  return strip;
}
