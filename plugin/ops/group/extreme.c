/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* min and max: the first and the last cell, were a group's rows sorted. Which order that
 * is, is known only after its last row, so the state has a candidate for each. */
#include "base/error.h"
#include "ops/group/aggregate-class.h"
#include "value/clues.h"

typedef enum {
  BY_TEXT,
  BY_VALUE, /* among the cells that have one reading */
  /* Among those that have two, such as 1,234 and 03/04/2025. */
  BY_FIRST_READING,
  BY_SECOND_READING,
  N_ORDERS,
} Order;

/* The key is that of the cell's value, and empty in the order of texts. */
typedef struct {
  GstRowCell cell;
  const char *key;
  guint32 key_size;
} Candidate;

/* The cell's bytes follow, and then those of the key. */
typedef struct {
  guint32 capacity; /* with this header */
  guint32 size, spelling, key_size;
} Held;

typedef struct {
  Held *held[N_ORDERS];
  guint32 clues;
} Extreme;

/* Which candidates a cell is. */
typedef struct {
  GstRowCell cell; /* empty if blank */
  const char *keys;
  guint32 key_sizes[2]; /* the second is 0 unless the cell has two readings */
  guint16 clues;
  guint16 is_typed; /* so it is no candidate by its text */
} Item;

/* Reading */

static GstRowKeyType
get_key_type (GstRowAspect aspect)
{
  return aspect == GST_ROW_ASPECT_DATE_ORDER ? GST_ROW_KEY_TYPE_TIMESTAMP
                                             : GST_ROW_KEY_TYPE_NUMBER;
}

static gboolean
append_key (const GstRowAggregate *self, GstRowAspect aspect, GstRowCell value,
    guint reading, GstRowBlock **out, GError **error)
{
  return gst_row_value_append_key (get_key_type (aspect), value,
      &(GstRowNotation){ reading, reading, .zone = self->notation.zone }, NULL, out,
      error);
}

/* Appends the keys of a cell without a type. */
static gboolean
read_untyped (const GstRowAggregate *self, Item *item, GstRowBlock **out, GError **error)
{
  const GstRowCell value = gst_row_cell_trim (item->cell);
  const guint clues = item->clues = gst_row_cell_find_clues (value);
  const GstRowAspect aspect = gst_row_clues_get_aspect (clues);
  guint reading = gst_row_notation_get_reading (&self->notation, aspect);

  if (clues & GST_ROW_CLUE_CODE)
    return TRUE;
  if (clues == 0) {
    gst_row_order_append_prefix (GST_ROW_ORDER_POINT_NUMBERS, item->cell, NULL, out);
    return TRUE;
  }
  if (reading == 0 && gst_row_clues_need_verdict (clues, aspect)) {
    gst_row_order_append_prefix (
        gst_row_order_by_value (aspect, 1), item->cell, self->notation.zone, out);
    item->key_sizes[0] = (*out)->size;
    gst_row_order_append_prefix (
        gst_row_order_by_value (aspect, 2), item->cell, self->notation.zone, out);
    item->key_sizes[1] = (*out)->size - item->key_sizes[0];
    return TRUE;
  }
  if (reading == 0)
    reading = MAX (gst_row_clues_get_verdict (clues, aspect), 1);
  return append_key (self, aspect, value, reading, out, error);
}

static gboolean
read_cells (const GstRowAggregate *self, const GstRowOperand *operand,
    const GstRowVector *vector, gpointer items)
{
  const GstRowColumn *column = &operand->described;
  const GstRowNodeType type = operand->what.program->root->type;
  const gboolean has_values =
      type == GST_ROW_NODE_TYPE_NUMBER || gst_row_node_type_is_time (type);
  const GstRowCell *cells = gst_row_vector_read_cells (vector, operand, FALSE);
  const GstRowCell *values = cells != NULL && has_values &&
          operand->column != GST_ROW_NO_COLUMN &&
          gst_row_column_has_free_spelling (column)
      ? gst_row_vector_read_cells (vector, operand, TRUE)
      : cells;
  GError **error = vector->evaluation->frame.error;
  Item *item = items;

  for (guint i = 0; values != NULL && i < vector->evaluation->count; i++, item++) {
    GstRowBlock **keys = gst_row_scratch_start_text (vector->kept);

    *item = (Item){ GST_ROW_CELL_NULL, .is_typed = has_values };
    if (gst_row_cell_is_blank (cells[i]))
      continue;
    item->cell = gst_row_vector_keep_cell (vector, cells[i]);
    if (has_values ? !append_key (self,
                         type == GST_ROW_NODE_TYPE_NUMBER ? GST_ROW_ASPECT_DECIMAL_MARK
                                                          : GST_ROW_ASPECT_DATE_ORDER,
                         values[i], 1, keys, error)
                   : column->type == GST_ROW_COLUMN_TYPE_UNTYPED &&
                !read_untyped (self, item, keys, error))
      return gst_row_error_name_column (error, column->name);
    item->key_sizes[0] = (*keys)->size - item->key_sizes[1];
    item->keys = gst_row_scratch_keep_text (vector->kept).bytes;
  }
  return values != NULL;
}

/* States */

static Candidate
get_candidate (const Held *held)
{
  const char *bytes = (const char *) (held + 1);

  return (Candidate){ { bytes, held->size, held->spelling }, bytes + held->size,
    held->key_size };
}

/* As value/value-order.h. The spelling only makes the choice the same in any order. */
static inline int
compare (Candidate a, Candidate b)
{
  int order = memcmp (a.key, b.key, MIN (a.key_size, b.key_size));

  if (order == 0 && a.key_size > 0)
    order =
        gst_row_text_is_plain_integer (b.cell) - gst_row_text_is_plain_integer (a.cell);
  if (order == 0)
    order = gst_row_texts_compare (a.cell, b.cell);
  return order != 0 ? order : (int) a.cell.spelling - (int) b.cell.spelling;
}

static inline gboolean
beats (const GstRowAggregate *self, Candidate candidate, const Held *held)
{
  int order;

  if (held == NULL)
    return TRUE;
  order = compare (candidate, get_candidate (held));
  return self->klass == &gst_row_min_class ? order < 0 : order > 0;
}

static void
offer (
    const GstRowAggregate *self, Held **held, Candidate candidate, GstRowStateHeap *heap)
{
  gsize size = sizeof (Held) + candidate.cell.size + candidate.key_size;

  if (!beats (self, candidate, *held))
    return;
  if (*held != NULL && (*held)->capacity >= size) {
    size = (*held)->capacity;
  } else {
    if (*held != NULL)
      gst_row_state_heap_release (heap, *held, (*held)->capacity);
    *held = gst_row_state_heap_allocate (heap, &size);
  }
  **held =
      (Held){ size, candidate.cell.size, candidate.cell.spelling, candidate.key_size };
  memcpy (mempcpy (*held + 1, candidate.cell.bytes, candidate.cell.size), candidate.key,
      candidate.key_size);
}

static void
add (const GstRowAggregate *self, gconstpointer items, gpointer const *states,
    guint count, GstRowStateHeap *heap)
{
  const Item *item = items;

  for (guint i = 0; i < count; i++, item++) {
    const guint32 *sizes = item->key_sizes;
    Extreme *state;

    if (item->cell.size == 0)
      continue;
    state = gst_row_aggregate_get_state (self, states[i]);
    state->clues |= item->clues;
    if (!item->is_typed)
      offer (self, &state->held[BY_TEXT], (Candidate){ item->cell, item->keys }, heap);
    if (sizes[0] > 0)
      offer (self, &state->held[sizes[1] > 0 ? BY_FIRST_READING : BY_VALUE],
          (Candidate){ item->cell, item->keys, sizes[0] }, heap);
    if (sizes[1] > 0)
      offer (self, &state->held[BY_SECOND_READING],
          (Candidate){ item->cell, item->keys + sizes[0], sizes[1] }, heap);
  }
}

static void
merge (const GstRowAggregate *self, gpointer data, gconstpointer other_data,
    GstRowStateHeap *heap)
{
  const Extreme *other = other_data;
  Extreme *state = data;

  state->clues |= other->clues;
  for (Order order = 0; order < N_ORDERS; order++)
    if (other->held[order] != NULL)
      offer (self, &state->held[order], get_candidate (other->held[order]), heap);
}

/* The clues, and for each order a byte that says whether a candidate follows. */
static void
save (const GstRowAggregate *self, gconstpointer data, GstRowBlock **out)
{
  const Extreme *state = data;

  gst_row_block_append (out, &state->clues, sizeof state->clues);
  for (Order order = 0; order < N_ORDERS; order++) {
    const Held *held = state->held[order];

    gst_row_block_append_byte (out, (char) (held != NULL));
    if (held != NULL)
      gst_row_block_append (out, held, sizeof *held + held->size + held->key_size);
  }
}

static const char *
merge_saved (
    const GstRowAggregate *self, gpointer data, const char *saved, GstRowStateHeap *heap)
{
  Extreme *state = data;
  guint32 clues;

  memcpy (&clues, saved, sizeof clues);
  saved += sizeof clues;
  state->clues |= clues;
  for (Order order = 0; order < N_ORDERS; order++) {
    Held held;

    if (*saved++ == 0)
      continue;
    memcpy (&held, saved, sizeof held);
    saved += sizeof held;
    offer (self, &state->held[order],
        (Candidate){
            { saved, held.size, held.spelling }, saved + held.size, held.key_size },
        heap);
    saved += held.size + held.key_size;
  }
  return saved;
}

/* Results */

static GstRowColumn
describe (const GstRowOperand *operand)
{
  return operand->described;
}

static gboolean
check_clues (const GstRowAggregate *self, guint clues, GError **error)
{
  const GstRowAspect aspect = gst_row_clues_get_aspect (clues);

  if (gst_row_notation_get_reading (&self->notation, aspect) == 0 &&
      gst_row_clues_get_verdict (clues, aspect) == GST_ROW_VERDICT_MIXED)
    return aspect == GST_ROW_ASPECT_DATE_ORDER
        ? gst_row_fail (error, VALUE,
              "some dates have the day first, and some the month.\nCorrect them.")
        : gst_row_fail (error, VALUE,
              "some numbers have a decimal point, and some a comma.\nCorrect them.");
  return self->notation.zone != NULL || !(clues & GST_ROW_CLUE_ZONED) ||
      !(clues & GST_ROW_CLUE_ZONELESS) ||
      gst_row_fail (
          error, VALUE, "some times have a zone, and some none.\n" GST_ROW_ZONE_ADVICE);
}

/* For a group that has cells with two readings. */
static gboolean
find_reading (const GstRowAggregate *self, const GstRowColumn *column,
    const Extreme *state, GstRowScratch *scratch, guint *reading, GError **error)
{
  const GstRowAspect aspect = gst_row_clues_get_aspect (state->clues);

  if ((*reading = gst_row_clues_get_verdict (state->clues, aspect)) == 0)
    *reading = gst_row_evidence_consult (column->evidence, aspect);
  if (*reading != GST_ROW_VERDICT_OPEN && *reading < GST_ROW_VERDICT_MIXED)
    return TRUE;

  /* Nothing else tells, so the cells have to be read alone. */
  *reading = 1;
  for (Order order = BY_FIRST_READING; order <= BY_SECOND_READING; order++)
    if (!gst_row_value_append_key (get_key_type (aspect),
            gst_row_cell_trim (get_candidate (state->held[order]).cell), &self->notation,
            &(GstRowConvention){
                .doubts_point = (column->traits & GST_ROW_TRAIT_DOUBTS_POINT) != 0 },
            gst_row_scratch_start_text (scratch), error))
      return FALSE;
  return TRUE;
}

static gboolean
write_extreme (const GstRowAggregate *self, const GstRowOperand *operand,
    gconstpointer data, GstRowScratch *scratch, GstRowCell *cell,
    GCancellable *cancellable, GError **error)
{
  const Extreme *state = data;
  const Held *best = state->held[BY_VALUE], *ambiguous;
  guint reading;

  if (state->held[BY_TEXT] != NULL &&
      (state->clues == 0 || gst_row_clues_mean_text (state->clues))) {
    best = state->held[BY_TEXT];
  } else if (!check_clues (self, state->clues, error)) {
    return gst_row_error_name_column (error, operand->described.name);
  } else if (state->held[BY_FIRST_READING] != NULL) {
    if (!find_reading (self, &operand->described, state, scratch, &reading, error))
      return gst_row_error_name_column (error, operand->described.name);
    ambiguous = state->held[BY_VALUE + reading];
    best = beats (self, get_candidate (ambiguous), best) ? ambiguous : best;
  }
  *cell = best != NULL ? get_candidate (best).cell : GST_ROW_CELL_NULL;
  return TRUE;
}

const GstRowAggregateClass gst_row_min_class = { sizeof (Extreme), sizeof (Item), FALSE,
  read_cells, add, merge, save, merge_saved, describe, write_extreme };

const GstRowAggregateClass gst_row_max_class = { sizeof (Extreme), sizeof (Item), FALSE,
  read_cells, add, merge, save, merge_saved, describe, write_extreme };
