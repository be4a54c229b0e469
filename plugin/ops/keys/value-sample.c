/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/keys/value-sample.h"

void
gst_row_value_sample_init (GstRowValueSample *self, guint capacity)
{
  *self = (GstRowValueSample){ g_array_new (FALSE, FALSE, sizeof (GstRowSampledValue)),
    GST_ROW_SAMPLE_IS_WHOLE, .capacity = capacity, .texts = g_byte_array_sized_new (1) };
}

void
gst_row_value_sample_clear (GstRowValueSample *self)
{
  g_clear_pointer (&self->values, g_array_unref);
  g_clear_pointer (&self->slots, g_free);
  g_clear_pointer (&self->texts, g_byte_array_unref);
}

/* A slot holds one more than the index of its value, or 0. */
static guint16 *
find_slot (GstRowValueSample *self, guint64 identity)
{
  const guint mask = 2 * self->capacity - 1;
  guint at = identity >> 32 & mask;

  if (self->slots == NULL)
    self->slots = g_new0 (guint16, mask + 1);
  while (self->slots[at] != 0 &&
      gst_row_value_sample_get (self, self->slots[at] - 1)->digest.identity != identity)
    at = (at + 1) & mask;
  return &self->slots[at];
}

static void
copy_text (GByteArray *to, GstRowSampledValue *value, const GByteArray *from)
{
  const guint start = to->len;

  g_byte_array_append (to, from->data + value->start, value->sizes[0] + value->sizes[1]);
  value->start = start;
}

/* The priority that has @rank others before it, by quickselect. */
static guint64
select_priority (const GstRowValueSample *self, gint rank)
{
  gint low = 0, high = (gint) self->values->len - 1;
  g_autofree guint64 *all = g_new0 (guint64, self->capacity);

  for (gint i = low; i <= high; i++)
    all[i] = gst_row_value_sample_get (self, i)->priority;
  while (low < high) {
    const guint64 pivot = all[rank];
    gint up = low, down = high;

    while (up <= down) {
      const guint64 held = all[up];

      if (held < pivot) {
        up++;
      } else if (all[down] > pivot) {
        down--;
      } else {
        all[up++] = all[down];
        all[down--] = held;
      }
    }
    low = down < rank ? up : low;
    high = rank < up ? down : high;
  }
  return all[rank];
}

static void
drop_a_quarter (GstRowValueSample *self)
{
  g_autoptr (GByteArray) texts = self->texts;
  guint n_kept = 0;

  self->limit = select_priority (self, (gint) self->capacity / 4 * 3);
  self->texts = g_byte_array_sized_new (texts->len + 1);
  g_clear_pointer (&self->slots, g_free);
  for (guint i = 0; i < self->values->len; i++) {
    GstRowSampledValue value = *gst_row_value_sample_get (self, i);

    if (value.priority >= self->limit)
      continue;
    copy_text (self->texts, &value, texts);
    g_array_index (self->values, GstRowSampledValue, n_kept) = value;
    *find_slot (self, value.digest.identity) = ++n_kept;
  }
  g_array_set_size (self->values, n_kept);
}

/* A long text is kept as its checksum. */
static void
keep_part (
    GstRowValueSample *self, GstRowSampledValue *value, guint part, GstRowCell cell)
{
  char buffer[2 * GST_ROW_MAX_SAMPLED_SIZE + GST_ROW_PADDING];
  g_autofree char *large = cell.size > 2 * GST_ROW_MAX_SAMPLED_SIZE
      ? g_malloc (cell.size + GST_ROW_PADDING)
      : NULL;
  g_autofree char *checksum = NULL;
  char *text = large != NULL ? large : buffer;
  gsize size = gst_row_cell_unescape (cell, text);

  if (size > GST_ROW_MAX_SAMPLED_SIZE) {
    text = checksum = g_compute_checksum_for_data (G_CHECKSUM_MD5, (guchar *) text, size);
    size = strlen (checksum);
  }
  g_byte_array_append (self->texts, (guint8 *) text, size);
  value->sizes[part] = size;
  value->spellings[part] =
      gst_row_cell_is_escaped (cell) ? GST_ROW_SPELLING_TEXT : cell.spelling;
}

void
gst_row_value_sample_add (
    GstRowValueSample *self, GstRowSampledValue value, const GstRowCell *parts)
{
  guint16 *slot;

  if (value.priority >= self->limit)
    return;
  slot = find_slot (self, value.digest.identity);
  self->has_repeat |= *slot != 0 || value.count > 1;
  if (*slot != 0) {
    g_array_index (self->values, GstRowSampledValue, *slot - 1).count += value.count;
    return;
  }
  if (self->values->len == self->capacity) {
    drop_a_quarter (self);
    if (value.priority >= self->limit)
      return;
    slot = find_slot (self, value.digest.identity);
  }
  value.start = self->texts->len;
  for (guint part = 0; part < GST_ROW_MAX_KEY_PARTS; part++)
    keep_part (self, &value, part, parts[part]);
  g_array_append_val (self->values, value);
  *slot = self->values->len;
}

static int
compare_values (gconstpointer a, gconstpointer b)
{
  const GstRowDigest *first = a, *second = b;

  if (first->hash != second->hash)
    return first->hash < second->hash ? -1 : 1;
  return (first->identity > second->identity) - (first->identity < second->identity);
}

void
gst_row_value_sample_finish (GstRowValueSample *self, GstRowValueSample *other)
{
  for (guint i = 0; i < other->values->len; i++) {
    GstRowSampledValue value = *gst_row_value_sample_get (other, i);

    if (value.digest.hash < self->limit)
      continue;
    copy_text (self->texts, &value, other->texts);
    g_array_append_val (self->values, value);
  }
  self->has_repeat |= other->has_repeat;
  gst_row_value_sample_clear (other);
  g_clear_pointer (&self->slots, g_free);
  g_array_sort (self->values, compare_values);
}

GstRowCell
gst_row_value_sample_get_cell (const GstRowValueSample *self, guint index, guint part)
{
  const GstRowSampledValue *value = gst_row_value_sample_get (self, index);

  return (GstRowCell){ (const char *) self->texts->data + value->start +
        (part > 0 ? value->sizes[0] : 0),
    value->sizes[part], value->spellings[part] };
}
