/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "db/load-notation.h"

#include "base/error.h"
#include "row/batch-builder.h"
#include "value/date-write.h"
#include "value/number-parse.h"
#include "value/time-zone.h"

struct _GstRowDbRespeller {
  GstRowNotation notation;
  const char *place;
  GArray *conventions;  /* of GstRowConvention, by column */
  GstRowBlock *scratch; /* the new text of a cell, or empty if it stays */
  char *input;          /* of the last rows that named theirs */
  gboolean has_several_inputs;
};

/* Fills the scratch block if @cell, which is trimmed, has to change. */
typedef gboolean (*Respell) (GstRowDbRespeller *self, GstRowCell cell,
    const GstRowColumn *column, GstRowConvention *convention, GError **error);

GstRowDbRespeller *
gst_row_db_respeller_new (GstRowNotation notation, const char *place)
{
  GstRowDbRespeller *self = g_new (GstRowDbRespeller, 1);

  *self = (GstRowDbRespeller){ notation, place,
    g_array_new (FALSE, TRUE, sizeof (GstRowConvention)), gst_row_block_new (0) };
  return self;
}

void
gst_row_db_respeller_free (GstRowDbRespeller *self)
{
  g_array_unref (self->conventions);
  gst_row_owner_unref (self->scratch);
  g_free (self->input);
  g_free (self);
}

/* Whether @cell has a point or a comma, and else only digits, signs and an exponent. */
static gboolean
is_separated_number (GstRowCell cell)
{
  gboolean has_separator = FALSE;

  for (const char *at = cell.bytes; at < cell.bytes + cell.size; at++)
    if (*at == '.' || *at == ',')
      has_separator = TRUE;
    else if (!g_ascii_isdigit (*at) && *at != '-' && *at != '+' && *at != 'e' &&
        *at != 'E')
      return FALSE;
  return has_separator;
}

/* For a cell such as 1.200, which @is_plain if it was read as a server would. The other
 * cells of its column may be from another input, and so do not vouch for another reading.
 */
static gboolean
check_ambiguous (const GstRowDbRespeller *self, GstRowCell cell,
    const GstRowColumn *column, gboolean is_plain, GError **error)
{
  gboolean is_told = self->notation.decimal_mark != GST_ROW_DECIMAL_MARK_AUTO;
  gboolean is_mixed = column->has_untyped_cells;
  g_autofree char *value = NULL;

  if (is_plain ? is_told || !is_mixed || !(column->traits & GST_ROW_TRAIT_DOUBTS_POINT)
               : is_told && !is_mixed)
    return TRUE;
  value = gst_row_cell_describe (cell);
  if (is_mixed)
    return gst_row_fail (error, VALUE,
        "%s may have thousands or decimals, and its column has a table's numbers too.\n"
        "Load the file into a table of its own first.",
        value);
  return gst_row_fail (error, VALUE,
      "%s may have thousands or decimals.\n"
      "Set {decimal-mark=point} or {decimal-mark=comma}.",
      value);
}

static gboolean
respell_number (GstRowDbRespeller *self, GstRowCell cell, const GstRowColumn *column,
    GstRowConvention *convention, GError **error)
{
  GstRowNumber number;
  gboolean is_plain;
  char mark;

  if (!is_separated_number (cell))
    return TRUE;
  if (!gst_row_number_parse (
          &number, cell, self->notation.decimal_mark, convention, error))
    return FALSE;
  mark = number.mark == GST_ROW_DECIMAL_MARK_COMMA ? ',' : '.';
  is_plain = mark == '.' && memchr (cell.bytes, ',', cell.size) == NULL;
  if (number.could_group && !check_ambiguous (self, cell, column, is_plain, error))
    return FALSE;
  if (is_plain)
    return TRUE;
  for (const char *at = cell.bytes; at < cell.bytes + cell.size; at++)
    if (*at == mark || (*at != '.' && *at != ','))
      gst_row_block_append_byte (&self->scratch, *at == mark ? '.' : *at);
  return TRUE;
}

/* The loaders refuse the forms that do not start with a year. */
static gboolean
respell_time (GstRowDbRespeller *self, GstRowCell cell, const GstRowColumn *column,
    GstRowConvention *convention, GError **error)
{
  GstRowDateTime time;

  if (cell.size < strlen ("2025-01-31") || cell.bytes[strlen ("2025")] != '-')
    return TRUE;
  if (!gst_row_date_time_parse (&time, cell, GST_ROW_DATE_ORDER_AUTO, NULL, error))
    return FALSE;
  if (time.has_zone)
    return TRUE;
  if (self->notation.zone == NULL) {
    g_autofree char *value = gst_row_cell_describe (cell);

    return gst_row_fail (error, VALUE,
        "%s has no zone, and the table's column needs one.\n" GST_ROW_ZONE_ADVICE, value);
  }
  if (!gst_row_date_time_localize (&time, self->notation.zone, cell, error))
    return FALSE;
  gst_row_timestamp_write (time.day * GST_ROW_SECONDS_A_DAY + time.second,
      (GstRowCell){ time.fraction, time.fraction_size, GST_ROW_SPELLING_TEXT }, TRUE,
      &self->scratch);
  return TRUE;
}

/* NULL if the cells of @given have one meaning in @target. */
static Respell
choose (
    const GstRowDbRespeller *self, const GstRowColumn *given, const GstRowColumn *target)
{
  gboolean is_free = gst_row_column_has_free_spelling (given);

  switch (target->type) {
    case GST_ROW_COLUMN_TYPE_INTEGER:
    case GST_ROW_COLUMN_TYPE_FLOAT:
    case GST_ROW_COLUMN_TYPE_DECIMAL:
      return is_free &&
              (given->evidence != NULL || (given->traits & GST_ROW_TRAIT_DOUBTS_POINT) ||
                  self->notation.decimal_mark != GST_ROW_DECIMAL_MARK_AUTO)
          ? respell_number
          : NULL;
    case GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ:
      return is_free || given->type != target->type ? respell_time : NULL;
    default:
      return NULL;
  }
}

gboolean
gst_row_db_may_respell (const GstRowColumn *given, const GstRowColumn *target)
{
  const GstRowDbRespeller told = { .notation.decimal_mark = GST_ROW_DECIMAL_MARK_POINT };

  return choose (&told, given, target) != NULL;
}

static gboolean
respell_cell (GstRowDbRespeller *self, Respell respell, const GstRowBatch *batch,
    guint row, guint index, GError **error)
{
  const GstRowColumn *column = &batch->schema->columns[index];
  GstRowCell cell = gst_row_batch_cell (batch, row, index);
  g_autofree char *name = NULL;

  self->scratch->size = 0;
  if (respell == NULL || cell.size == 0 ||
      respell (self, gst_row_cell_trim (cell), column,
          &g_array_index (self->conventions, GstRowConvention, index), error))
    return TRUE;
  name = gst_row_quote (column->name, -1);
  return gst_row_error_prepend (error, "{input:%s}: column %s: ", self->place, name);
}

static GstRowBatch *
copy_respelled (GstRowDbRespeller *self, const GstRowBatch *batch,
    const Respell *respells, GError **error)
{
  g_autoptr (GstRowBuilder) builder = gst_row_builder_new ();

  for (guint row = 0; row < batch->n_rows; row++) {
    for (guint i = 0; i < batch->schema->n_columns; i++) {
      if (!respell_cell (self, respells[i], batch, row, i, error))
        return NULL;
      gst_row_builder_set (builder, i,
          self->scratch->size > 0 ? (GstRowCell){ self->scratch->data,
                                        self->scratch->size, GST_ROW_SPELLING_TEXT }
                                  : gst_row_batch_cell (batch, row, i));
    }
    gst_row_builder_end_row (builder);
  }
  return gst_row_builder_finish (builder, batch->schema);
}

/* What one input has shown says nothing about the next that is stacked under it. */
static void
follow_input (GstRowDbRespeller *self, const GstRowBatch *batch)
{
  if (batch->origin.name != NULL && g_strcmp0 (batch->origin.name, self->input) != 0) {
    self->has_several_inputs = self->input != NULL;
    g_free (self->input);
    self->input = g_strdup (batch->origin.name);
    g_array_set_size (self->conventions, 0);
  }
  g_array_set_size (self->conventions, batch->schema->n_columns);
  for (guint i = 0; i < batch->schema->n_columns; i++) {
    GstRowConvention *convention =
        &g_array_index (self->conventions, GstRowConvention, i);

    gst_row_column_inform (&batch->schema->columns[i], convention);
    if (self->has_several_inputs)
      convention->evidence = NULL;
  }
}

GstRowBatch *
gst_row_db_respell (GstRowDbRespeller *self, GstRowBatch *batch,
    const GstRowSchema *targets, GError **error)
{
  const GstRowSchema *schema = batch->schema;
  g_autofree Respell *respells = g_new0 (Respell, schema->n_columns);

  follow_input (self, batch);
  for (guint i = 0; i < schema->n_columns; i++)
    respells[i] = choose (self, &schema->columns[i], &targets->columns[i]);
  /* Most batches need no copy. */
  for (guint i = 0; i < schema->n_columns; i++)
    for (guint row = 0; respells[i] != NULL && row < batch->n_rows; row++) {
      if (!respell_cell (self, respells[i], batch, row, i, error))
        return NULL;
      if (self->scratch->size > 0)
        return copy_respelled (self, batch, respells, error);
    }
  return gst_row_batch_ref (batch);
}
