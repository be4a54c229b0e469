/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The usual cells take a loop for their type, and the builder takes the others. */
#include "formats/arrow/arrow-column.h"

#include <float.h>

#include "formats/arrow/arrow-builder.h"
#include "formats/arrow/arrow-parse.h"
#include "value/date-parse.h"
#include "value/fixed-parse.h"
#include "value/iso-date.h"

#define PREFETCH_ROWS 12

struct _GstRowArrowColumn {
  GstRowArrowNode node;
  GstRowArrowBuilder *builder;
};

/* One source of a column's cells. It gives null where another may have the cell. */
typedef struct {
  const GstRowRecord *records;
  gsize stride;
  guint cell, n_rows;
  GstRowPlainForm form;
} Source;

/* Adds the cells from @row on, and returns the row of the first that it cannot take. */
typedef guint (*Loop) (GstRowArrowBuilder *builder, Source source, guint row);

GstRowArrowColumn *
gst_row_arrow_column_new (const GstRowArrowField *field, gsize capacity)
{
  GstRowArrowColumn *self = g_new (GstRowArrowColumn, 1);

  gst_row_arrow_node_init (&self->node, field);
  self->builder = gst_row_arrow_builder_new (&self->node, capacity);
  return self;
}

void
gst_row_arrow_column_free (GstRowArrowColumn *self)
{
  g_clear_pointer (&self->builder, gst_row_arrow_builder_free);
  gst_row_arrow_node_clear (&self->node);
  g_free (self);
}

void
gst_row_arrow_column_refuse_infinity (GstRowArrowColumn *self)
{
  self->builder->type.has_infinity = FALSE;
}

void
gst_row_arrow_column_finish (GstRowArrowColumn *self, ArrowArray *array)
{
  gst_row_arrow_builder_finish (g_steal_pointer (&self->builder), array);
  gst_row_arrow_column_free (self);
}

G_ALWAYS_INLINE static inline GstRowCell
get_cell (Source source, guint row)
{
  if (source.stride > 1 && row + PREFETCH_ROWS < source.n_rows)
    gst_row_record_prefetch (&source.records[(row + PREFETCH_ROWS) * source.stride]);
  return gst_row_record_cell (&source.records[row * source.stride], source.cell);
}

/* Text */

static inline gboolean
is_plain_text (GstRowCell cell)
{
  return !gst_row_cell_is_null (cell) && !gst_row_cell_is_escaped (cell);
}

static guint
add_texts (GstRowArrowBuilder *builder, Source source, guint row)
{
  const gsize width = builder->type.width;
  char *offset = builder->values->data + builder->length * width;
  char *bytes = builder->bytes->data;
  const gsize capacity = MIN (builder->bytes->capacity, G_MAXINT32);
  gsize end = builder->bytes->size;

  for (; row < source.n_rows; row++) {
    const GstRowCell cell = get_cell (source, row);

    if (G_UNLIKELY (!is_plain_text (cell) || end + cell.size > capacity))
      break;
    if (cell.size <= GST_ROW_PADDING / 2)
      memcpy (bytes + end, cell.bytes, GST_ROW_PADDING / 2);
    else
      gst_row_copy_padded (bytes + end, cell.bytes, cell.size);
    end += cell.size;
    memcpy (offset += width, &(gint64){ (gint64) end }, sizeof (gint64));
  }
  builder->bytes->size = end;
  return row;
}

static guint
add_views (GstRowArrowBuilder *builder, Source source, guint row)
{
  char *value = builder->values->data + builder->length * sizeof (GstRowArrowView);

  for (; row < source.n_rows; row++, value += sizeof (GstRowArrowView)) {
    const GstRowCell cell = get_cell (source, row);
    GstRowArrowView view = { (gint32) cell.size,
      .offset = (gint32) builder->bytes->size };

    if (G_UNLIKELY (
            !is_plain_text (cell) || builder->bytes->size + cell.size > G_MAXINT32))
      break;
    if (cell.size <= GST_ROW_ARROW_INLINE_SIZE) {
      gst_row_arrow_write_short_view (value, cell.bytes, cell.size);
      continue;
    }
    gst_row_copy_padded (
        gst_row_block_reserve (&builder->bytes, cell.size), cell.bytes, cell.size);
    builder->bytes->size += cell.size;
    memcpy (view.prefix, cell.bytes, sizeof view.prefix);
    memcpy (value, &view, sizeof view);
  }
  return row;
}

/* Values of a fixed width. Each is stored as 16 bytes, of which the next value overwrites
 * the rest. */

typedef struct {
  GstRowArrowType type;
  __int128_t least, most;
} Target;

typedef gboolean (*Read) (
    const Target *target, GstRowCell cell, GstRowPlainForm form, __int128_t *value);

G_ALWAYS_INLINE static inline guint
add_values (GstRowArrowBuilder *builder, Source source, guint row, Read read)
{
  const GstRowArrowType *type = &builder->type;
  Target target = { *type };
  char *to = builder->values->data + builder->length * type->width;
  __int128_t value;

  if (type->kind == GST_ROW_ARROW_DECIMAL)
    target.most = gst_row_powers_of_ten[type->precision] - 1;
  else if (type->kind == GST_ROW_ARROW_UNSIGNED)
    target.most = ((__int128_t) 1 << 8 * type->width) - 1;
  else
    target.most = ((__int128_t) 1 << (8 * type->width - 1)) - 1 - type->has_infinity;
  target.least = type->kind == GST_ROW_ARROW_UNSIGNED ? 0 : -target.most;
  for (;
       row < source.n_rows && read (&target, get_cell (source, row), source.form, &value);
       row++) {
    memcpy (to, &value, sizeof value);
    to += target.type.width;
  }
  return row;
}

static inline gboolean
is_in_range (const Target *target, __int128_t value)
{
  return value >= target->least && value <= target->most;
}

G_ALWAYS_INLINE static inline gboolean
read_scaled (
    const Target *target, GstRowCell cell, GstRowPlainForm form, __int128_t *value)
{
  GstRowFixed number;
  guint n_zeros;

  if (!gst_row_fixed_parse_plain (&number, cell, form) ||
      (n_zeros = target->type.scale - number.scale) > GST_ROW_FIXED_SHORT_DIGITS)
    return FALSE;
  *value = (__int128_t) (gint64) number.units * (gint64) gst_row_powers_of_ten[n_zeros];
  return is_in_range (target, *value);
}

/* Both operands are exact, so the division rounds correctly. */
G_ALWAYS_INLINE static inline gboolean
read_double (
    const Target *target, GstRowCell cell, GstRowPlainForm form, __int128_t *value)
{
  GstRowFixed number;
  double nearest;
  gint64 bits;

  if (cell.size > DBL_DIG || !gst_row_fixed_parse_plain (&number, cell, form))
    return FALSE;
  nearest = (double) (gint64) number.units /
      (double) (gint64) gst_row_powers_of_ten[number.scale];
  memcpy (&bits, &nearest, sizeof bits);
  *value = bits | (*cell.bytes == '-' ? G_MININT64 : 0);
  return TRUE;
}

static inline gboolean
read_boolean (
    const Target *target, GstRowCell cell, GstRowPlainForm form, __int128_t *value)
{
  const gboolean is_true = (cell.size == 4) & (memcmp (cell.bytes, "true", 4) == 0);

  *value = is_true;
  return is_true | ((cell.size == 5) & (memcmp (cell.bytes, "false", 5) == 0));
}

static inline gboolean
read_date (const Target *target, GstRowCell cell, GstRowPlainForm form, __int128_t *value)
{
  gint64 day;

  if (cell.size != GST_ROW_ISO_DATE_SIZE || !gst_row_iso_date_read (cell.bytes, &day))
    return FALSE;
  *value = (__int128_t) day * target->type.ticks;
  return TRUE;
}

static inline gboolean
read_timestamp (
    const Target *target, GstRowCell cell, GstRowPlainForm form, __int128_t *value)
{
  const gsize zone_size = strlen ("+00");
  gint64 fraction = 0, unit = target->type.ticks;
  GstRowDateTime time;

  if (target->type.has_zone && cell.size > GST_ROW_ISO_DATE_SIZE + zone_size &&
      memcmp (cell.bytes + cell.size - zone_size, "+00", zone_size) == 0 &&
      gst_row_is_digit (cell.bytes[cell.size - zone_size - 1]))
    cell.size -= zone_size;
  if (!gst_row_date_time_parse_iso (&time, cell) || time.has_zone > target->type.has_zone)
    return FALSE;
  for (gsize i = 0; i < time.fraction_size; i++) {
    if ((unit /= 10) == 0)
      return FALSE;
    fraction = 10 * fraction + time.fraction[i] - '0';
  }
  *value =
      (__int128_t) (time.day * GST_ROW_SECONDS_A_DAY + time.second) * target->type.ticks +
      (gint64) (fraction * unit);
  return is_in_range (target, *value);
}

#define DEFINE_LOOP(name, read) \
  static guint name (GstRowArrowBuilder *builder, Source source, guint row) \
  { \
    return add_values (builder, source, row, read); \
  }

DEFINE_LOOP (add_scaled, read_scaled)
DEFINE_LOOP (add_doubles, read_double)
DEFINE_LOOP (add_booleans, read_boolean)
DEFINE_LOOP (add_dates, read_date)
DEFINE_LOOP (add_timestamps, read_timestamp)

static Loop
choose_loop (const GstRowArrowBuilder *builder)
{
  const GstRowArrowType *type = &builder->type;

  if (builder->dictionary != NULL || type->meaning != GST_ROW_ARROW_PLAIN)
    return NULL;
  switch (type->kind) {
    case GST_ROW_ARROW_TEXT:
      return type->layout == GST_ROW_ARROW_VIEWS ? add_views : add_texts;
    case GST_ROW_ARROW_SIGNED:
    case GST_ROW_ARROW_UNSIGNED:
    case GST_ROW_ARROW_DECIMAL:
      return type->width <= 16 && type->precision <= GST_ROW_FIXED_MAX_DIGITS ? add_scaled
                                                                              : NULL;
    case GST_ROW_ARROW_FLOAT:
      return type->width == sizeof (double) ? add_doubles : NULL;
    case GST_ROW_ARROW_BOOLEAN:
      return add_booleans;
    case GST_ROW_ARROW_DATE:
      return add_dates;
    case GST_ROW_ARROW_TIMESTAMP:
      return type->width == sizeof (gint64) ? add_timestamps : NULL;
    default:
      return NULL;
  }
}

/* The other batches are likely to be as the first, so the bytes need not move again. */
static void
expect_bytes (GstRowArrowBuilder *builder)
{
  gst_row_block_reserve (&builder->bytes,
      MIN (builder->bytes->size * (builder->capacity - builder->length) /
              builder->length * 9 / 8,
          4 * GST_ROW_HUGE_PAGE));
}

guint
gst_row_arrow_column_add (GstRowArrowColumn *self, const GstRowBatch *batch, guint column,
    GstRowConvention *convention, GError **error)
{
  GstRowArrowBuilder *builder = self->builder;
  const gsize first = builder->length;
  const gboolean is_there = column != GST_ROW_NO_COLUMN;
  const GstRowSource from = is_there && batch->view != NULL
      ? batch->view->picks[column].first
      : (GstRowSource){ 0, column };
  const Loop loop =
      is_there && from.part != GST_ROW_NO_PART ? choose_loop (builder) : NULL;
  guint row = 0;

  gst_row_arrow_builder_reserve (builder, batch->n_rows);
  for (; row < batch->n_rows; row++) {
    g_autoptr (GError) cause = NULL;
    GstRowCell cell;

    if (loop != NULL) {
      row = loop (builder,
          (Source){ batch->records + from.part, gst_row_batch_count_parts (batch),
              from.cell, batch->n_rows,
              gst_row_plain_form_find (GST_ROW_DECIMAL_MARK_AUTO, convention) },
          row);
      builder->length = first + row;
      if (row == batch->n_rows)
        break;
    }
    cell = is_there ? gst_row_batch_cell (batch, row, column) : GST_ROW_CELL_ABSENT;
    if (!gst_row_arrow_builder_add (builder, cell, convention, &cause)) {
      gst_row_arrow_fail_to_fit (&self->node.type, cell, &cause);
      g_propagate_error (error, g_steal_pointer (&cause));
      break;
    }
  }
  if (first == 0 && row > 0 && builder->dictionary == NULL)
    expect_bytes (builder);
  return row;
}
