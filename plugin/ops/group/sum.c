/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* sum and avg. They are exact, also of binary floats' shortest spellings, and so the same
 * in any order. */
#include "base/error.h"
#include "ops/group/aggregate-class.h"
#include "row/native-type.h"

/* Leaves room below the limit of arithmetic for any number of rows. */
#define MAX_DIGITS (GST_ROW_DECIMAL_MAX_DIGITS - 100)

/* The sum is @units at @scale, plus @rest. */
typedef struct {
  GstRowInt128 units;
  guint64 count;
  guint32 scale;
  guint32 n_places;    /* the most that a number had, unless @scale is more */
  GstRowDecimal *rest; /* what did not fit, packed in the heap; or NULL */
} Sum;

enum {
  BLANK = G_MAXUINT32,
  LONG = G_MAXUINT32 - 1
};

typedef struct {
  union {
    gint64 units;
    const GstRowValue *value; /* if LONG */
  };
  guint32 scale; /* or one of the above */
} Item;

static gboolean
keep_long (const GstRowValue *value, const GstRowVector *vector, Item *item)
{
  GstRowValue *copy = gst_row_scratch_allocate (vector->kept, sizeof *copy);

  *copy = *value;
  *item = (Item){ .value = copy, LONG };
  if (!value->is_decimal)
    return TRUE;
  copy->decimal = gst_row_decimal_pack (value->decimal,
      gst_row_scratch_allocate (vector->kept, gst_row_decimal_measure (value->decimal)));
  return MAX (gst_row_decimal_count_whole (value->decimal),
             gst_row_decimal_count_places (value->decimal)) <= MAX_DIGITS ||
      gst_row_fail (vector->evaluation->frame.error, LIMIT,
          "a number has more than %d digits before or after its decimal mark, which is the "
          "limit for a sum.",
          MAX_DIGITS);
}

static gboolean
read_numbers (const GstRowAggregate *self, const GstRowOperand *operand,
    const GstRowVector *vector, gpointer items)
{
  const GstRowValue *values = gst_row_evaluation_run (
      vector->evaluation, operand->what, operand->what.program->root);
  const guint count = vector->evaluation->count;
  Item *item = items;

  if (values == NULL)
    return FALSE;
  for (const GstRowValue *value = values; value < values + count; value++, item++) {
    if (value->is_null)
      item->scale = BLANK;
    else if (G_LIKELY (!value->is_decimal && gst_row_fixed_is_short (&value->fixed)))
      *item = (Item){ { (gint64) value->fixed.units }, value->fixed.scale };
    else if (!keep_long (value, vector, item))
      return FALSE;
  }
  return TRUE;
}

static void
add_decimal (Sum *sum, const GstRowDecimal *number, GstRowStateHeap *heap)
{
  g_auto (GstRowDecimal) total = { 0 };
  gsize size;

  if (sum->rest != NULL) {
    gst_row_decimal_add (&total, sum->rest, number, NULL);
    gst_row_state_heap_release (heap, sum->rest, gst_row_decimal_measure (sum->rest));
    number = &total;
  }
  size = gst_row_decimal_measure (number);
  sum->rest = gst_row_state_heap_allocate (heap, &size);
  gst_row_decimal_pack (number, sum->rest);
}

/* If the two do not fit together, the sum so far makes room. */
static void
add_fixed (Sum *sum, GstRowFixed number, GstRowStateHeap *heap)
{
  const GstRowFixed so_far = { sum->units, sum->scale };

  if (!gst_row_fixed_add (&number, &so_far, &number, FALSE)) {
    g_auto (GstRowDecimal) moved = { 0 };

    gst_row_decimal_set_fixed (&moved, &so_far);
    add_decimal (sum, &moved, heap);
    sum->n_places = MAX (sum->n_places, sum->scale);
  }
  sum->units = number.units;
  sum->scale = number.scale;
}

static void
add_slowly (Sum *sum, const Item *item, GstRowStateHeap *heap)
{
  const GstRowDecimal *number;

  if (item->scale != LONG) {
    add_fixed (sum, (GstRowFixed){ item->units, item->scale }, heap);
  } else if (!item->value->is_decimal) {
    add_fixed (sum, item->value->fixed, heap);
  } else {
    number = item->value->decimal;
    add_decimal (sum, number, heap);
    sum->n_places = MAX (MAX (sum->n_places, MIN (number->n_written_places, MAX_DIGITS)),
        gst_row_decimal_count_places (number));
  }
}

static void
add (const GstRowAggregate *self, gconstpointer items, gpointer const *states,
    guint count, GstRowStateHeap *heap)
{
  const Item *item = items;

  for (guint i = 0; i < count; i++, item++) {
    Sum *sum;

    if (item->scale == BLANK)
      continue;
    sum = gst_row_aggregate_get_state (self, states[i]);
    sum->count++;
    /* 2^125 plus a product below 2^123 has at most 38 digits. */
    if (G_LIKELY (item->scale <= sum->scale &&
            sum->scale - item->scale <= GST_ROW_FIXED_SHORT_DIGITS &&
            (guint64) ((sum->units >> 125) + 1) <= 1))
      sum->units += (GstRowInt128) item->units *
          (gint64) gst_row_powers_of_ten[sum->scale - item->scale];
    else
      add_slowly (sum, item, heap);
  }
}

static void
merge (const GstRowAggregate *self, gpointer state, gconstpointer data,
    GstRowStateHeap *heap)
{
  const Sum *other = data;
  Sum *sum = state;

  sum->count += other->count;
  sum->n_places = MAX (sum->n_places, other->n_places);
  add_fixed (sum, (GstRowFixed){ other->units, other->scale }, heap);
  if (other->rest != NULL)
    add_decimal (sum, other->rest, heap);
}

/* The rest follows as a text that ends in a zero byte. */
static void
save (const GstRowAggregate *self, gconstpointer state, GstRowBlock **out)
{
  const Sum *sum = state;

  gst_row_block_append (out, sum, G_STRUCT_OFFSET (Sum, rest));
  if (sum->rest != NULL)
    gst_row_decimal_write (sum->rest, out);
  gst_row_block_append_byte (out, '\0');
}

static const char *
merge_saved (
    const GstRowAggregate *self, gpointer state, const char *saved, GstRowStateHeap *heap)
{
  const char *text = saved + G_STRUCT_OFFSET (Sum, rest);
  const GstRowCell cell = { text, strlen (text), GST_ROW_SPELLING_JSON };
  g_auto (GstRowDecimal) rest = { 0 };
  Sum other = { 0 };

  memcpy (&other, saved, G_STRUCT_OFFSET (Sum, rest));
  if (cell.size > 0) {
    if (!gst_row_decimal_parse (&rest, cell, &(GstRowNotation){ 0 }, NULL, NULL))
      g_error ("Cannot read a saved sum: %s", text);
    other.rest = &rest;
  }
  merge (self, state, &other, heap);
  return text + cell.size + 1;
}

static GstRowColumn
describe_sum (const GstRowOperand *operand)
{
  const GstRowColumn *column = &operand->described;
  g_autofree char *native_type = NULL;
  guint precision, scale;

  if (column->has_untyped_cells)
    return (GstRowColumn){ .type = GST_ROW_COLUMN_TYPE_DECIMAL };
  if (column->type == GST_ROW_COLUMN_TYPE_INTEGER ||
      column->type == GST_ROW_COLUMN_TYPE_FLOAT)
    return (GstRowColumn){ .type = column->type };
  if (column->type == GST_ROW_COLUMN_TYPE_DECIMAL && column->native_type != NULL &&
      gst_row_column_get_decimal_size (column, &precision, &scale))
    native_type = g_strdup_printf (
        GST_ROW_ARROW_PREFIX "d:%d,%u", GST_ROW_MAX_NATIVE_DIGITS, scale);
  return (
      GstRowColumn){ NULL, GST_ROW_COLUMN_TYPE_DECIMAL, g_intern_string (native_type) };
}

/* No decimal type of a table or a frame holds all quotients. */
static GstRowColumn
describe_avg (const GstRowOperand *operand)
{
  return (GstRowColumn){ .type = GST_ROW_COLUMN_TYPE_FLOAT };
}

static GstRowValue
find_total (const Sum *sum, GstRowScratch *scratch)
{
  GstRowValue total = { .fixed = { sum->units, sum->scale } };

  if (sum->rest != NULL) {
    gst_row_decimal_add (&scratch->result, sum->rest,
        gst_row_value_get_decimal (&total, &scratch->operands[0]), NULL);
    gst_row_value_set_decimal (&total, &scratch->result, scratch);
  }
  return total;
}

static GstRowCell
pad_places (GstRowCell number, gsize n_places, GstRowScratch *scratch)
{
  const char *point = memchr (number.bytes, '.', number.size);
  const gsize n_whole = point != NULL ? (gsize) (point - number.bytes) : number.size;
  const gsize size = n_whole + 1 + n_places;
  char *text;

  if (n_places == 0 || size <= number.size || number.spelling != GST_ROW_SPELLING_JSON)
    return number;
  text = gst_row_scratch_allocate (scratch, size);
  memset (text, '0', size);
  memcpy (text, number.bytes, number.size);
  text[n_whole] = '.';
  return (GstRowCell){ text, size, GST_ROW_SPELLING_JSON };
}

static gboolean
write_sum (const GstRowAggregate *self, const GstRowOperand *operand, gconstpointer state,
    GstRowScratch *scratch, GstRowCell *cell, GCancellable *cancellable, GError **error)
{
  const Sum *sum = state;
  const GstRowValue total = find_total (sum, scratch);

  *cell = sum->count == 0
      ? GST_ROW_CELL_NULL
      : pad_places (gst_row_value_write (&total, GST_ROW_NODE_TYPE_NUMBER, scratch),
            MAX (sum->scale, sum->n_places), scratch);
  return TRUE;
}

static gboolean
write_avg (const GstRowAggregate *self, const GstRowOperand *operand, gconstpointer state,
    GstRowScratch *scratch, GstRowCell *cell, GCancellable *cancellable, GError **error)
{
  const Sum *sum = state;
  const GstRowValue count = { .fixed = { sum->count } };
  GstRowValue total = find_total (sum, scratch);

  *cell = GST_ROW_CELL_NULL;
  if (sum->count == 0)
    return TRUE;
  if (total.is_decimal ||
      !gst_row_fixed_divide (&total.fixed, &total.fixed, &count.fixed)) {
    if (!gst_row_decimal_divide (&scratch->result,
            gst_row_value_get_decimal (&total, &scratch->operands[0]),
            gst_row_value_get_decimal (&count, &scratch->operands[1]), error))
      return FALSE;
    gst_row_value_set_decimal (&total, &scratch->result, scratch);
  }
  *cell = gst_row_value_write (&total, GST_ROW_NODE_TYPE_NUMBER, scratch);
  return TRUE;
}

const GstRowAggregateClass gst_row_sum_class = { sizeof (Sum), sizeof (Item), TRUE,
  read_numbers, add, merge, save, merge_saved, describe_sum, write_sum };

const GstRowAggregateClass gst_row_avg_class = { sizeof (Sum), sizeof (Item), TRUE,
  read_numbers, add, merge, save, merge_saved, describe_avg, write_avg };
