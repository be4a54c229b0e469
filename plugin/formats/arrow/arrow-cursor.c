/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/arrow/arrow-cursor.h"

#include "value/digits-write.h"

#define GUESSED_CELL_SIZE 10

#define SLOW ((GstRowCell){ NULL, G_MAXUINT32 })

#define LOAD(type, slot) \
  (*(type *) memcpy (&(type){ 0 }, self->values + (slot) * sizeof (type), sizeof (type)))

static inline GstRowCell
make_cell (const char *start, const char *end, GstRowSpelling spelling)
{
  return end != NULL ? (GstRowCell){ start, end - start, spelling } : SLOW;
}

static inline gint64
load_integer (const GstRowArrowCursor *self, gint64 slot)
{
  return gst_row_arrow_get_integer (&self->type, self->values, slot);
}

/* These give the cell of a value that is not null, which they may write at @to. */

static inline GstRowCell
get_nothing (const GstRowArrowCursor *self, gint64 slot, char *to)
{
  return SLOW;
}

static inline GstRowCell
get_spelled (const GstRowArrowCursor *self, gint64 slot, char *to)
{
  const GstRowArrowSpellings *spellings = self->slice.spellings;
  const guint64 index = load_integer (self, slot);

  if (G_UNLIKELY (index >= spellings->n_cells))
    return SLOW;
  __builtin_prefetch (spellings->cells[index].bytes);
  return spellings->cells[index];
}

static inline GstRowCell
get_text (const GstRowArrowCursor *self, gint64 slot, char *to)
{
  const gint64 start = load_integer (self, slot);
  const gsize size = load_integer (self, slot + 1) - start;

  if (G_UNLIKELY (size > GST_ROW_ARROW_CELL_ROOM ||
          start + GST_ROW_ARROW_CELL_ROOM > self->n_bytes ||
          gst_row_arrow_starts_within_character (self->bytes + start, size)))
    return SLOW;
  return (GstRowCell){ self->bytes + start, size, GST_ROW_SPELLING_TEXT };
}

static inline GstRowCell
get_view (const GstRowArrowCursor *self, gint64 slot, char *to)
{
  const char *value = self->values + slot * sizeof (GstRowArrowView);
  GstRowArrowView view;

  memcpy (&view, value, sizeof view);
  if (G_UNLIKELY ((gsize) view.size > GST_ROW_ARROW_CELL_ROOM ||
          gst_row_arrow_starts_within_character (view.prefix, view.size)))
    return SLOW;
  if (view.size <= GST_ROW_ARROW_INLINE_SIZE)
    memcpy (to, value + sizeof view.size, GST_ROW_ARROW_INLINE_SIZE);
  else
    memcpy (to, (const char *) self->slice.array->buffers[2 + view.buffer] + view.offset,
        view.size);
  return (GstRowCell){ to, view.size, GST_ROW_SPELLING_TEXT };
}

static inline GstRowCell
get_boolean (const GstRowArrowCursor *self, gint64 slot, char *to)
{
  static const char words[2][GST_ROW_ARROW_CELL_ROOM] = { "false", "true" };
  const gboolean is_true = gst_row_arrow_get_bit ((const guint8 *) self->values, slot);

  return (
      GstRowCell){ words[is_true], strlen ("false") - is_true, GST_ROW_SPELLING_JSON };
}

G_ALWAYS_INLINE static inline GstRowCell
get_unsigned (const GstRowArrowCursor *self, gint64 slot, char *to)
{
  return make_cell (
      to, gst_row_put_unsigned (to, load_integer (self, slot)), GST_ROW_SPELLING_JSON);
}

G_ALWAYS_INLINE static inline GstRowCell
get_scaled (const GstRowArrowCursor *self, gint64 slot, char *to)
{
  const gboolean is_wide = self->type.width > sizeof (gint64);
  const gint64 units = is_wide ? LOAD (gint64, 2 * slot) : load_integer (self, slot);

  if (is_wide && LOAD (gint64, 2 * slot + 1) != -(units < 0))
    return SLOW;
  return make_cell (to,
      self->type.scale > 0 ? gst_row_put_scaled (to, units, self->type.scale)
                           : gst_row_put_signed (to, units),
      GST_ROW_SPELLING_JSON);
}

static inline GstRowCell
get_double (const GstRowArrowCursor *self, gint64 slot, char *to)
{
  return make_cell (
      to, gst_row_put_short_double (to, LOAD (double, slot)), GST_ROW_SPELLING_JSON);
}

static inline GstRowCell
get_date (const GstRowArrowCursor *self, gint64 slot, char *to)
{
  const gint32 day = LOAD (gint32, slot);

  if (day < GST_ROW_FIRST_SHORT_DAY || day > GST_ROW_LAST_SHORT_DAY)
    return SLOW;
  return make_cell (to, gst_row_put_date (to, day), GST_ROW_SPELLING_TEXT);
}

/* Division by a constant is a multiplication. */
static inline GstRowInstant
split_ticks (gint64 ticks, gint64 unit)
{
  if (unit == 1000000)
    return gst_row_instant_from_ticks (ticks, 1000000);
  if (unit == 1000000000)
    return gst_row_instant_from_ticks (ticks, 1000000000);
  return unit == 1000 ? gst_row_instant_from_ticks (ticks, 1000)
                      : (GstRowInstant){ ticks };
}

static inline GstRowCell
get_timestamp (const GstRowArrowCursor *self, gint64 slot, char *to)
{
  const GstRowInstant instant = split_ticks (LOAD (gint64, slot), self->type.ticks);

  return make_cell (
      to, gst_row_put_instant (to, instant, self->type.has_zone), GST_ROW_SPELLING_TEXT);
}

/* Each loop is for one @width, unless that is 0. No store can change its copy of the
 * cursor. */
#define DEFINE_READ(name, get, known_width) \
  static void name (const GstRowArrowCursor *self, gsize row, gsize count, \
      GstRowCell *cells, gsize stride, char *room) \
  { \
    GstRowArrowCursor copy = *self; \
    const gint64 first = copy.first + (gint64) row; \
\
    copy.type.width = (known_width) > 0 ? (known_width) : copy.type.width; \
    for (gint64 slot = first; slot < first + (gint64) count; slot++) { \
      *cells = copy.validity == NULL || gst_row_arrow_get_bit (copy.validity, slot) \
          ? get (&copy, slot, room) \
          : GST_ROW_CELL_NULL; \
      cells += stride; \
      room += GST_ROW_ARROW_CELL_ROOM; \
    } \
  }

DEFINE_READ (read_nothing, get_nothing, 0)
DEFINE_READ (read_spelled, get_spelled, 0)
DEFINE_READ (read_spelled_32, get_spelled, 4)
DEFINE_READ (read_texts_32, get_text, 4)
DEFINE_READ (read_texts_64, get_text, 8)
DEFINE_READ (read_views, get_view, 0)
DEFINE_READ (read_booleans, get_boolean, 0)
DEFINE_READ (read_unsigned, get_unsigned, 0)
DEFINE_READ (read_scaled, get_scaled, 0)
DEFINE_READ (read_scaled_64, get_scaled, 8)
DEFINE_READ (read_doubles, get_double, 0)
DEFINE_READ (read_dates, get_date, 0)
DEFINE_READ (read_timestamps, get_timestamp, 0)

static void
choose_loop (GstRowArrowCursor *self)
{
  const GstRowArrowType *type = &self->type;
  const gboolean is_64 = type->width == sizeof (gint64);

  switch (type->kind) {
    case GST_ROW_ARROW_TEXT:
      self->read = type->layout == GST_ROW_ARROW_VIEWS ? read_views
          : is_64                                      ? read_texts_64
                                                       : read_texts_32;
      break;
    case GST_ROW_ARROW_BOOLEAN:
      self->read = read_booleans;
      break;
    case GST_ROW_ARROW_UNSIGNED:
      self->read = read_unsigned;
      break;
    case GST_ROW_ARROW_SIGNED:
    case GST_ROW_ARROW_DECIMAL:
      if (type->scale >= 0 && type->scale <= GST_ROW_FIXED_SHORT_DIGITS &&
          type->width <= 16)
        self->read = is_64 ? read_scaled_64 : read_scaled;
      break;
    case GST_ROW_ARROW_FLOAT:
      self->read = is_64 ? read_doubles : read_nothing;
      break;
    case GST_ROW_ARROW_DATE:
      self->read = is_64 ? read_nothing : read_dates;
      break;
    case GST_ROW_ARROW_TIMESTAMP:
      self->read = is_64 && type->local_zone == NULL ? read_timestamps : read_nothing;
      break;
    default:
      break;
  }
}

gsize
gst_row_arrow_cursor_init (GstRowArrowCursor *self, const GstRowArrowNode *node,
    guint column, GstRowArrowSlice slice, gsize n_rows)
{
  const ArrowArray *array = slice.array;

  *self = (GstRowArrowCursor){ read_nothing, column, slice, node->type,
    array->offset + slice.start };
  if (n_rows == 0 || slice.start + (gint64) n_rows > array->length ||
      node->type.kind == GST_ROW_ARROW_NULL) {
    self->slice.spellings = NULL;
    return 0;
  }
  if (slice.spellings != NULL) {
    self->type = node->index;
    self->read = node->index.width == sizeof (gint32) ? read_spelled_32 : read_spelled;
  } else if (array->dictionary == NULL && node->type.meaning == GST_ROW_ARROW_PLAIN) {
    choose_loop (self);
  }
  self->validity = gst_row_arrow_get_validity (array);
  if (self->read != read_nothing)
    self->values = array->buffers[1];
  if (slice.spellings != NULL)
    return n_rows * (slice.spellings->text->size / MAX (slice.spellings->n_cells, 1) + 1);
  if (self->read != read_texts_32 && self->read != read_texts_64)
    return n_rows * GUESSED_CELL_SIZE *
        (node->type.kind == GST_ROW_ARROW_TIMESTAMP ? 3 : 1);
  self->bytes = array->buffers[2];
  self->n_bytes = load_integer (self, array->offset + array->length);
  return load_integer (self, self->first + (gint64) n_rows) -
      load_integer (self, self->first);
}
