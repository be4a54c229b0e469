/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From a cell to a value. A column with a numeric affinity turns any text that looks like
 * a number into one, and rounds it without an error. So such text is converted here. */
#include <float.h>
#include <math.h>

#include "base/database-uri.h"
#include "db/sqlite/sqlite.h"
#include "value/binary-float.h"
#include "value/hex.h"
#include "value/json-number.h"
#include "value/number-write.h"

typedef struct {
  const GstRowColumn *target;
  GstRowColumnType given;
  GstRowAffinity affinity;
  gboolean takes_empty_for_null;
  gboolean is_from_sqlite; /* so a cell's spelling tells its class: see sqlite.h */
  gboolean has_warned;
} Column;

struct _GstRowSqliteBinder {
  const GstRowDbLoad *load;
  GstRowSchema *schema;
  GArray *columns;
  GstRowBlock *unescaped;
  GstRowBlock *scratch;
};

typedef struct {
  gboolean is_real;
  gint64 integer;
  double real;
} Number;

GstRowSqliteBinder *
gst_row_sqlite_binder_new (const GstRowDbLoad *load)
{
  GstRowSqliteBinder *self = g_new (GstRowSqliteBinder, 1);

  *self = (GstRowSqliteBinder){ load, NULL, g_array_new (FALSE, TRUE, sizeof (Column)),
    gst_row_block_new (0), gst_row_block_new (0) };
  return self;
}

void
gst_row_sqlite_binder_free (GstRowSqliteBinder *self)
{
  g_clear_pointer (&self->schema, gst_row_schema_unref);
  g_array_unref (self->columns);
  gst_row_owner_unref (self->unescaped);
  gst_row_owner_unref (self->scratch);
  g_free (self);
}

void
gst_row_sqlite_binder_follow (GstRowSqliteBinder *self, GstRowSchema *schema)
{
  if (!gst_row_schema_replace (&self->schema, schema))
    return;
  g_array_set_size (self->columns, schema->n_columns);
  for (guint i = 0; i < schema->n_columns; i++) {
    const GstRowColumn *given = &schema->columns[i];
    const GstRowColumn *target = &self->load->columns->columns[i];
    Column *column = &g_array_index (self->columns, Column, i);

    *column = (Column){ target, given->type, gst_row_sqlite_get_affinity (target),
      gst_row_db_load_takes_empty_for_null (self->load, target),
      gst_row_db_get_native_type (given, GST_ROW_SQLITE_PREFIX) != NULL,
      column->has_warned };
  }
}

static gboolean
is_number_type (GstRowColumnType type)
{
  return type == GST_ROW_COLUMN_TYPE_INTEGER || type == GST_ROW_COLUMN_TYPE_FLOAT ||
      type == GST_ROW_COLUMN_TYPE_DECIMAL;
}

static guint
skip_digits (const char **at, const char *end)
{
  const char *start = *at;

  while (*at < end && g_ascii_isdigit (**at))
    ++*at;
  return *at - start;
}

static gboolean
skip_one_of (const char **at, const char *end, char one, char other)
{
  const gboolean is_there = *at < end && (**at == one || **at == other);

  *at += is_there;
  return is_there;
}

static gboolean
is_space (char byte)
{
  return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

/* Whether SQLite takes @cell for a number. Cuts off the white space that it overlooks. */
static gboolean
scan_number (GstRowCell *cell, gboolean *is_integer)
{
  const char *at = cell->bytes, *end = at + cell->size;
  guint n_digits;

  while (at < end && is_space (*at))
    at++;
  while (at < end && is_space (end[-1]))
    end--;
  *cell = (GstRowCell){ at, end - at, GST_ROW_SPELLING_TEXT };
  skip_one_of (&at, end, '-', '+');
  n_digits = skip_digits (&at, end);
  *is_integer = at == end;
  if (skip_one_of (&at, end, '.', '.'))
    n_digits += skip_digits (&at, end);
  if (skip_one_of (&at, end, 'e', 'E')) {
    skip_one_of (&at, end, '-', '+');
    if (skip_digits (&at, end) == 0)
      return FALSE;
  }
  return n_digits > 0 && at == end;
}

static gboolean
parse_integer (GstRowCell cell, gint64 *value)
{
  const int sign = *cell.bytes == '-' ? -1 : 1;

  *value = 0;
  for (guint i = !g_ascii_isdigit (*cell.bytes); i < cell.size; i++)
    if (__builtin_mul_overflow (*value, 10, value) ||
        __builtin_add_overflow (*value, sign * (cell.bytes[i] - '0'), value))
      return FALSE;
  return TRUE;
}

static GstRowCell
spell (GstRowSqliteBinder *self, const Number *number)
{
  self->scratch->size = 0;
  if (number->is_real)
    gst_row_float_write (
        number->real, sizeof (double), GST_ROW_FLOAT_STYLE, &self->scratch);
  else
    gst_row_scaled_write (number->integer, 0, &self->scratch);
  return (GstRowCell){ self->scratch->data, self->scratch->size, GST_ROW_SPELLING_TEXT };
}

/* A whole real may end in .0, unless its column makes an integer of it. */
static gboolean
is_spelled_as (
    GstRowSqliteBinder *self, const Column *target, const Number *number, GstRowCell cell)
{
  const GstRowCell spelled = spell (self, number);

  if (cell.size > 2 && memcmp (cell.bytes + cell.size - 2, ".0", 2) == 0 &&
      target->affinity != GST_ROW_AFFINITY_INTEGER &&
      target->affinity != GST_ROW_AFFINITY_NUMERIC)
    cell.size -= 2;
  return spelled.size == cell.size && memcmp (spelled.bytes, cell.bytes, cell.size) == 0;
}

static gboolean
have_same_digits (const GstRowNumber *one, const GstRowNumber *other)
{
  gsize i = 0, j = 0;

  for (; i < one->size && j < other->size; i++, j++) {
    i += one->digits[i] == '.';
    j += other->digits[j] == '.';
    if (one->digits[i] != other->digits[j])
      return FALSE;
  }
  return i == one->size && j == other->size;
}

/* Text of 17 digits stands for the nearest float, but a decimal means each digit. */
static gboolean
parse_real (
    GstRowSqliteBinder *self, const Column *column, GstRowCell cell, Number *number)
{
  GstRowNumber given, stored;

  return gst_row_number_parse (&given, cell, GST_ROW_DECIMAL_MARK_POINT, NULL, NULL) &&
      gst_row_float_store (&given, *cell.bytes == '-', sizeof (double), &number->real) &&
      (column->given != GST_ROW_COLUMN_TYPE_DECIMAL || given.size <= DBL_DIG ||
          (gst_row_number_parse (
               &stored, spell (self, number), GST_ROW_DECIMAL_MARK_POINT, NULL, NULL) &&
              have_same_digits (&given, &stored)));
}

static gboolean
fail_on_change (
    const GstRowSqliteBinder *self, const Column *column, GstRowCell cell, GError **error)
{
  g_autofree char *change = gst_row_db_load_describe_change (self->load, column->target);
  g_autofree char *value = gst_row_cell_describe (cell);

  gst_row_set_error (
      error, VALUE, "{input:%s}: %s: %s.", self->load->db->name, change, value);
  gst_row_error_add_value (error, cell.bytes, cell.size);
  return gst_row_db_load_advise (self->load, error);
}

static void
warn_of_spelling (
    GstRowSqliteBinder *self, Column *column, GstRowCell cell, const Number *number)
{
  g_autofree char *name = gst_row_quote (column->target->name, -1);
  g_autofree char *value = gst_row_cell_describe (cell);
  const GstRowCell stored = spell (self, number);

  column->has_warned = TRUE;
  gst_row_warn (&self->load->warnings,
      "{input:%s#%s}: the column %s holds numbers, so %s is stored as %.*s.\n"
      "To keep the spelling, make it a TEXT column.",
      self->load->db->name, self->load->table.name, name, value, (int) stored.size,
      stored.bytes);
}

typedef enum {
  STAYS_TEXT,
  CONVERTED,
  REFUSED,
} Outcome;

static gboolean
is_infinity (const Column *column, GstRowCell cell, gboolean is_marked)
{
  return (is_marked || column->given == GST_ROW_COLUMN_TYPE_FLOAT ||
             (column->target->type == GST_ROW_COLUMN_TYPE_FLOAT &&
                 !column->is_from_sqlite)) &&
      (gst_row_cell_is_word_in_any_case (cell, "Infinity") ||
          gst_row_cell_is_word_in_any_case (cell, "-Infinity"));
}

static Outcome
convert (GstRowSqliteBinder *self, Column *column, GstRowCell cell, gboolean is_marked,
    Number *number)
{
  const gboolean is_number = gst_row_cell_is_json_number (cell) ||
      (!column->is_from_sqlite && is_number_type (column->given));
  GstRowCell bare = cell;
  gboolean is_integer, is_exact;

  if (!scan_number (&bare, &is_integer)) {
    if (is_infinity (column, cell, is_marked)) {
      *number = (Number){ TRUE, .real = *cell.bytes == '-' ? -INFINITY : INFINITY };
      return CONVERTED;
    }
    *number = (Number){ .integer = gst_row_cell_is_word_in_any_case (cell, "true") };
    return (column->given == GST_ROW_COLUMN_TYPE_BOOLEAN ||
               (column->target->type == GST_ROW_COLUMN_TYPE_BOOLEAN &&
                   !column->is_from_sqlite)) &&
            (number->integer != 0 || gst_row_cell_is_word_in_any_case (cell, "false"))
        ? CONVERTED
        : STAYS_TEXT;
  }

  number->is_real = !is_integer || column->affinity == GST_ROW_AFFINITY_REAL ||
      (column->given == GST_ROW_COLUMN_TYPE_FLOAT && !column->is_from_sqlite);
  is_exact = number->is_real ? parse_real (self, column, bare, number)
                             : parse_integer (bare, &number->integer);
  if (column->affinity != GST_ROW_AFFINITY_NONE) {
    if (is_exact && !is_number && !column->has_warned &&
        !is_spelled_as (self, column, number, cell))
      warn_of_spelling (self, column, cell, number);
    return is_exact ? CONVERTED : REFUSED;
  }

  /* Nothing has to change. But among numbers, a file's 7 has to find the key 7. */
  if (is_exact && is_number && column->given != GST_ROW_COLUMN_TYPE_DECIMAL)
    return CONVERTED;
  return is_exact && !column->is_from_sqlite && is_number_type (column->target->type) &&
          is_spelled_as (self, column, number, cell)
      ? CONVERTED
      : STAYS_TEXT;
}

/* The size of the blob in the scratch block, or -1 if @cell is none. */
static gssize
parse_blob (
    GstRowSqliteBinder *self, const Column *column, GstRowCell cell, gboolean is_marked)
{
  const gboolean may_be_hex = is_marked ||
      (column->target->type == GST_ROW_COLUMN_TYPE_BINARY && !column->is_from_sqlite);

  if (column->given != GST_ROW_COLUMN_TYPE_BINARY &&
      !(may_be_hex && cell.size >= 2 && memcmp (cell.bytes, "\\x", 2) == 0))
    return -1;
  self->scratch->size = 0;
  return gst_row_binary_parse (cell, gst_row_block_reserve (&self->scratch, cell.size));
}

gboolean
gst_row_sqlite_bind_row (GstRowSqliteBinder *self, sqlite3_stmt *insert,
    const GstRowBatch *batch, guint row, GError **error)
{
  for (int i = 0; i < (int) self->columns->len; i++) {
    Column *column = &g_array_index (self->columns, Column, i);
    const GstRowCell given = gst_row_batch_cell (batch, row, i);
    const GstRowCell cell = gst_row_cell_plain (given, &self->unescaped);
    const gboolean is_marked =
        column->is_from_sqlite && given.spelling == GST_ROW_SPELLING_JSON_ESCAPED;
    Outcome outcome = STAYS_TEXT;
    Number number = { 0 };
    gssize size;
    int code;

    if (gst_row_cell_is_null (cell) || (cell.size == 0 && column->takes_empty_for_null))
      code = sqlite3_bind_null (insert, i + 1);
    else if ((size = parse_blob (self, column, cell, is_marked)) >= 0)
      code = sqlite3_bind_blob (
          insert, i + 1, self->scratch->data, (int) size, SQLITE_TRANSIENT);
    else if (column->affinity == GST_ROW_AFFINITY_TEXT ||
        (outcome = convert (self, column, cell, is_marked, &number)) == STAYS_TEXT)
      code = sqlite3_bind_text (insert, i + 1, cell.bytes, (int) cell.size,
          gst_row_cell_is_escaped (given) ? SQLITE_TRANSIENT : SQLITE_STATIC);
    else if (outcome == REFUSED)
      return fail_on_change (self, column, cell, error);
    else
      code = number.is_real ? sqlite3_bind_double (insert, i + 1, number.real)
                            : sqlite3_bind_int64 (insert, i + 1, number.integer);
    if (code != SQLITE_OK)
      return gst_row_sqlite_fail ((GstRowSqlite *) self->load->db, error);
  }
  return TRUE;
}
