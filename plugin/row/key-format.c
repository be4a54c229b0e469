/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The format of keys. The key of a single column is its value: for text, usually the cell
 * itself. With several columns each part is NULL_PART, or VALUE_PART and the value. Text
 * then ends in two zero bytes and has 0xff after each zero byte within it, so (a, bc)
 * never equals (ab, c). A part that descends has that form too, with its bits inverted.
 * Text that is in an order by value has that order's prefix before it.
 */
#include "base/error.h"
#include "row/keyer-private.h"
#include "value/clues.h"
#include "value/decimal.h"

#define NULL_PART '\0'
#define VALUE_PART '\1'

static inline gboolean
has_parts (const GstRowKeyer *self)
{
  return self->n_keys > 1 || self->descends != NULL;
}

static inline gboolean
is_text (const GstRowKeyer *self, guint part)
{
  return self->types[part] == GST_ROW_KEY_TYPE_TEXT ||
      self->types[part] == GST_ROW_KEY_TYPE_BOOLEAN ||
      (self->types[part] == GST_ROW_KEY_TYPE_NUMBER && self->compares_numbers_as_text);
}

/* The cell as far as it counts for comparing, letter case aside. */
static inline GstRowCell
read_part (GstRowKeyer *self, GstRowCell cell, guint part)
{
  const gboolean has_type = !is_text (self, part) && !self->is_untyped_bound;

  cell = gst_row_cell_plain (cell, &self->scratch);
  if (self->options.trim || has_type)
    cell = gst_row_cell_trim (cell);
  if (cell.size == 0 &&
      (has_type || self->options.empty_keys == GST_ROW_BLANK_KEYS_SKIP ||
          gst_row_keyer_infers_missing (self, part)))
    return GST_ROW_CELL_NULL;
  return cell;
}

static void
append_folded (GstRowBlock **out, const char *text, gsize size)
{
  char *lowered = gst_row_block_reserve (out, size);
  guchar all_bits = 0;

  for (gsize i = 0; i < size; i++) {
    all_bits |= text[i];
    lowered[i] = text[i] >= 'A' && text[i] <= 'Z' ? text[i] - 'A' + 'a' : text[i];
  }
  if (all_bits >= 0x80 && g_utf8_validate_len (text, size, NULL)) {
    g_autofree char *folded = g_utf8_casefold (text, size);

    gst_row_block_append (out, folded, strlen (folded));
  } else {
    (*out)->size += size;
  }
}

static void
append_text (GstRowKeyer *self, GstRowCell cell, gboolean ignores_case)
{
  const char *text = cell.bytes, *end = text + cell.size;
  gsize zero_size = has_parts (self) ? 2 : 1;

  for (;;) {
    const char *zero = memchr (text, '\0', end - text);
    gsize size = (zero != NULL ? zero : end) - text;

    if (ignores_case)
      append_folded (&self->key_bytes, text, size);
    else
      gst_row_block_append (&self->key_bytes, text, size);
    if (zero == NULL)
      break;
    gst_row_block_append (&self->key_bytes, "\0\xff", zero_size);
    text = zero + 1;
  }
  if (has_parts (self))
    gst_row_block_append (&self->key_bytes, "\0\0", 2);
}

static inline gboolean
may_warn (const GstRowKeyer *self)
{
  return self->warnings.warn != NULL && !self->learned->has_warned;
}

/* Takes @warning, which is about a cell. */
static void
warn_once (
    GstRowKeyer *self, const GstRowBatch *batch, guint row, guint part, GError *warning)
{
  gst_row_error_name_column (&warning, self->names[part]);
  gst_row_error_locate (&warning, gst_row_batch_locate (batch, row), ", ");
  gst_row_warn_of (&self->warnings, warning);
  self->learned->has_warned = TRUE;
}

/* A cell that is no value of its type sorts before or after all values, as its text does.
 */
static void
append_misfit (GstRowKeyer *self, GstRowCell cell)
{
  gst_row_append_misfit_mark (cell, &self->key_bytes);
  append_text (self, cell, FALSE);
}

static gboolean
fits_untyped_bound (const GstRowKeyer *self, GstRowCell cell)
{
  guint kind = gst_row_cell_find_clues (gst_row_cell_trim (cell)) & GST_ROW_VALUE_CLUES;

  return self->types[0] == GST_ROW_KEY_TYPE_TEXT ? kind == 0
                                                 : kind ==
          (self->types[0] == GST_ROW_KEY_TYPE_NUMBER ? GST_ROW_CLUE_NUMBER
                                                     : GST_ROW_CLUE_DATE);
}

G_GNUC_NO_INLINE static gboolean
append_plain_spelling (GstRowKeyer *self, guint part, GstRowCell cell)
{
  g_auto (GstRowDecimal) number = { 0 };

  if (!gst_row_decimal_parse (&number, gst_row_cell_trim (cell), &self->options.notation,
          &self->learned->columns[part], &self->error))
    return FALSE;
  gst_row_decimal_write (&number, &self->key_bytes);
  append_text (self, (GstRowCell){ gst_row_no_bytes }, FALSE);
  return TRUE;
}

/* Appends one cell of a key. With implied types, a cell that cannot be of its type only
 * warns. Any other bad cell sets the keyer's error and returns FALSE. */
static gboolean
append_part (
    GstRowKeyer *self, const GstRowBatch *batch, guint row, guint part, GstRowCell cell)
{
  GstRowKeyType type = self->types[part];

  if (G_UNLIKELY (self->is_untyped_bound)) {
    if (!fits_untyped_bound (self, cell)) {
      append_misfit (self, cell);
      return TRUE;
    }
    cell = is_text (self, part) ? cell : gst_row_cell_trim (cell);
  }
  if (!is_text (self, part)) {
    if (gst_row_value_append_key (type, cell, &self->options.notation,
            &self->learned->columns[part], &self->key_bytes, &self->error))
      return TRUE;
  } else if (type == GST_ROW_KEY_TYPE_NUMBER && gst_row_number_is_respelled (cell)) {
    if (append_plain_spelling (self, part, cell))
      return TRUE;
  } else {
    if (self->orders != NULL && self->orders[part] != GST_ROW_ORDER_TEXT)
      cell = gst_row_order_append_prefix (
          self->orders[part], cell, self->options.notation.zone, &self->key_bytes);
    append_text (
        self, cell, self->options.ignore_case || type == GST_ROW_KEY_TYPE_BOOLEAN);
    return TRUE;
  }
  if (!self->is_bound &&
      (!self->types_are_implied ||
          !gst_row_error_has_reason (self->error, GST_ROW_REASON_NOT_A_VALUE))) {
    gst_row_error_name_column (&self->error, self->names[part]);
    return gst_row_error_locate (&self->error, gst_row_batch_locate (batch, row), ", ");
  }

  append_misfit (self, cell);
  if (may_warn (self)) {
    gst_row_error_append (
        &self->error, " It matches no %s.", gst_row_key_type_get_name (type));
    warn_once (self, batch, row, part, g_steal_pointer (&self->error));
  }
  g_clear_error (&self->error);
  return TRUE;
}

/* For a formula that has set the keyer's error. */
static gboolean
append_failure (GstRowKeyer *self, const GstRowBatch *batch, guint row)
{
  if (!self->is_bound)
    return gst_row_error_locate (&self->error, gst_row_batch_locate (batch, row), ", ");
  g_clear_error (&self->error);
  append_misfit (self, (GstRowCell){ "?", 1, GST_ROW_SPELLING_TEXT });
  return TRUE;
}

/* Leaves the key's bytes unset, since their block may still move. */
static gboolean
build_key (GstRowKeyer *self, const GstRowBatch *batch, guint row)
{
  GstRowKey *key = &self->keys[row];
  gsize start = self->key_bytes->size;
  gboolean has_null = FALSE;

  for (guint part = 0; part < self->n_keys; part++) {
    gsize part_start = self->key_bytes->size;
    GstRowCell cell;

    if (G_LIKELY (self->computed == NULL)) {
      cell = gst_row_record_cell (&batch->records[row], self->columns[part]);
    } else if (!gst_row_keyer_compute (
                   self, &batch->records[row], part, &cell, &self->error)) {
      if (!append_failure (self, batch, row))
        return FALSE;
      continue;
    }
    cell = read_part (self, cell, part);
    if (has_parts (self))
      gst_row_block_append_byte (
          &self->key_bytes, gst_row_cell_is_null (cell) ? NULL_PART : VALUE_PART);
    if (gst_row_cell_is_null (cell)) {
      has_null = TRUE;
    } else if (!append_part (self, batch, row, part, cell)) {
      return FALSE;
    }
    if (self->descends != NULL && self->descends[part])
      for (gsize i = part_start; i < self->key_bytes->size; i++)
        self->key_bytes->data[i] = (char) ~self->key_bytes->data[i];
  }

  if (self->scale.is_used && self->key_bytes->size - start > GST_ROW_KEY_HEAD_SIZE)
    return gst_row_scale_fail_on_length (self, batch, row);
  key->bytes = NULL;
  key->size = has_null && !has_parts (self) ? GST_ROW_KEY_SIZE_NULL
                                            : (gint32) (self->key_bytes->size - start);
  key->is_skipped = has_null && self->options.null_keys == GST_ROW_BLANK_KEYS_SKIP;
  self->has_skipped |= key->is_skipped;
  return TRUE;
}

static void
point_to_built_keys (GstRowKeyer *self)
{
  const char *bytes = self->key_bytes->data;

  for (GstRowKey *key = self->keys; key < self->keys + self->n_good_rows; key++) {
    if (key->bytes == NULL) {
      gboolean is_skipped = key->is_skipped;

      *key = gst_row_key_make (bytes, key->size);
      key->is_skipped = is_skipped;
      bytes += MAX (key->size, 0);
    }
  }
}

/* The next two functions use cells as keys, and return the first row that they cannot
 * take. */

/* The usual case has a loop of its own, which calls nothing. */
static G_NO_INLINE guint
take_unquoted_cells (const GstRowBatch *batch, guint row, guint column, GstRowKey *keys)
{
  const GstRowRecord *records = batch->records;

  for (guint n_rows = batch->n_rows; row < n_rows; row++) {
    const GstRowRecord *line = &records[row];
    const char *bytes;
    guint32 size;

    if (line->shape.form != GST_ROW_FORM_DELIMITED || column >= line->shape.n_cells)
      break;
    bytes = line->bytes + line->bounds[column];
    size = line->bounds[column + 1] - line->bounds[column] - 1;
    if (size == 0 || *bytes == '"')
      break;
    keys[row] = gst_row_key_make (bytes, size);
  }
  return row;
}

static guint
take_cells_as_keys (const GstRowBatch *batch, guint row, guint column, GstRowKey *keys)
{
  const GstRowRecord *records = batch->records;

  row = take_unquoted_cells (batch, row, column, keys);
  for (guint n_rows = batch->n_rows; row < n_rows; row++) {
    GstRowCell cell = gst_row_record_cell (&records[row], column);

    if (G_UNLIKELY (cell.size == 0 || gst_row_cell_is_escaped (cell)))
      break;
    keys[row] = gst_row_key_make (cell.bytes, cell.size);
  }
  return row;
}

void
gst_row_keyer_make_keys (GstRowKeyer *self, const GstRowBatch *batch)
{
  gboolean cells_are_keys = self->n_keys == 1 && !has_parts (self) &&
      self->computed == NULL && self->types[0] == GST_ROW_KEY_TYPE_TEXT &&
      !self->options.trim && !self->options.ignore_case && !self->is_untyped_bound &&
      (self->orders == NULL || self->orders[0] == GST_ROW_ORDER_TEXT);
  gboolean has_built = FALSE;
  guint row = 0;

  for (guint part = 0; part < self->n_keys; part++) {
    const GstRowField *field = gst_row_keyer_get_field (self, part);

    if (field != NULL)
      gst_row_column_inform (&field->column, &self->learned->columns[part]);
    else if (self->columns[part] < self->schema->n_columns)
      gst_row_column_inform (
          &self->schema->columns[self->columns[part]], &self->learned->columns[part]);
  }
  self->has_skipped = FALSE;
  self->key_bytes->size = 0;
  self->keys = (GstRowKey *) gst_row_block_reserve (
      &self->key_array, batch->n_rows * sizeof (GstRowKey));

  for (; self->n_keys == 0 && row < batch->n_rows; row++)
    self->keys[row] = (GstRowKey){ .bytes = gst_row_no_bytes };
  for (;; row++) {
    if (cells_are_keys)
      row = take_cells_as_keys (batch, row, self->columns[0], self->keys);
    if (row == batch->n_rows || !build_key (self, batch, row))
      break;
    has_built = TRUE;
  }
  self->n_good_rows = row;
  if (has_built)
    point_to_built_keys (self);
}

/* Reading keys */

/* Where the value of an ascending part ends, in a key that has several. */
static const char *
skip_value (const GstRowKeyer *self, guint part, const char *at)
{
  gboolean is_misfit =
      !is_text (self, part) && at[0] == at[1] && (at[0] == '\0' || at[0] == '\xff');

  if (!is_text (self, part) && !is_misfit)
    return gst_row_value_skip_time_key (self->types[part], at);
  for (at += 2 * is_misfit; at[0] != '\0' || at[1] != '\0';)
    at++;
  return at + 2;
}

static inline gsize
count_common_bytes (const GstRowKey *a, const GstRowKey *b)
{
  gsize count = GST_ROW_KEY_HEAD_SIZE;

  for (guint i = 0; i < 2; i++)
    if (a->head[i] != b->head[i])
      return 8 * i + __builtin_clzll (a->head[i] ^ b->head[i]) / 8;
  while (count < (gsize) a->size && a->bytes[count] == b->bytes[count])
    count++;
  return count;
}

gboolean
gst_row_keyer_differ_in_digits (
    const GstRowKeyer *self, const GstRowKey *a, const GstRowKey *b)
{
  gssize start, end;

  if (a->size != b->size)
    return FALSE;
  start = end = (gssize) count_common_bytes (a, b);
  while (start > 0 && gst_row_is_digit (a->bytes[start - 1]))
    start--;
  while (end < a->size && gst_row_is_digit (a->bytes[end]) &&
      gst_row_is_digit (b->bytes[end]))
    end++;
  if (!has_parts (self))
    return start == 0 && end == a->size;
  return start > 0 && a->bytes[start - 1] == VALUE_PART && end + 1 < a->size &&
      (a->bytes[end] | a->bytes[end + 1] | b->bytes[end] | b->bytes[end + 1]) == '\0';
}

gboolean
gst_row_keyer_find_difference (const GstRowKeyer *self, const GstRowKey *a,
    const GstRowKey *b, guint *part, GstRowCell texts[2])
{
  const char *at[2] = { a->bytes, b->bytes };

  *part = 0;
  if (!has_parts (self)) {
    texts[0] = (GstRowCell){ a->bytes, a->size, GST_ROW_SPELLING_TEXT };
    texts[1] = (GstRowCell){ b->bytes, b->size, GST_ROW_SPELLING_TEXT };
    return a->size >= 0 && b->size >= 0 && is_text (self, 0) && !gst_row_key_equal (a, b);
  }
  for (; *part < self->n_keys; ++*part) {
    if (*at[0]++ != *at[1]++)
      return FALSE;
    if (at[0][-1] == NULL_PART)
      continue;
    for (guint i = 0; i < 2; i++) {
      texts[i] = (GstRowCell){ at[i], skip_value (self, *part, at[i]) - at[i],
        GST_ROW_SPELLING_TEXT };
      at[i] += texts[i].size;
    }
    if (gst_row_texts_compare (texts[0], texts[1]) != 0) {
      texts[0].size -= 2;
      texts[1].size -= 2;
      return is_text (self, *part);
    }
  }
  return FALSE;
}
