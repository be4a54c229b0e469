/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "expr/frame.h"

#include "base/error.h"
#include "row/side.h"

gboolean
gst_row_frame_blame (GstRowFrame *self, const GstRowInstruction *instruction)
{
  if (self->error == NULL)
    return FALSE;
  self->failed_sides = instruction->sides;
  if (instruction->kind != GST_ROW_NODE_COLUMN)
    return gst_row_error_prepend (self->error, "{%s}: ", self->program->property);
  gst_row_error_name_column (self->error, instruction->name);
  if (self->program->n_sides > 1 && instruction->twin.cell == GST_ROW_NO_COLUMN &&
      instruction->twin_field == NULL)
    gst_row_error_prepend (self->error, "%s ", gst_row_side_name (instruction->side));
  return FALSE;
}

/* How the cells or texts of an instruction are read. */
typedef struct {
  const GstRowInstruction *instruction;
  GstRowNodeType type;
  const GstRowNotation *notation;
  GstRowConvention *convention; /* NULL for a literal */
} Reader;

static inline Reader
make_reader (GstRowFrame *self, const GstRowInstruction *instruction, GstRowNodeType type)
{
  Reader reader = { instruction, type, &instruction->notation };

  if (instruction->convention != GST_ROW_NO_CONVENTION) {
    reader.convention = &self->conventions[instruction->convention];
    gst_row_column_inform (&instruction->source, reader.convention);
  }
  return reader;
}

/* Any cell, by all the rules. */
static gboolean
read_cell (GstRowFrame *self, const Reader *reader, GstRowCell cell, GstRowValue *value)
{
  if (G_UNLIKELY (gst_row_cell_is_escaped (cell))) {
    char *text = gst_row_scratch_allocate (&self->scratch, cell.size);

    cell =
        (GstRowCell){ text, gst_row_cell_unescape (cell, text), GST_ROW_SPELLING_TEXT };
  }
  return gst_row_value_read (value, reader->type, cell, reader->notation,
             reader->convention, &self->scratch, self->error)
      ? gst_row_scratch_has_room (&self->scratch)
      : gst_row_frame_blame (self, reader->instruction);
}

/* A key that both sides have, in a row whose left record lacks it. */
static gboolean
read_twin (
    GstRowFrame *self, const GstRowInstruction *column, gsize row, GstRowValue *value)
{
  return read_cell (self,
      &(Reader){ column, column->type, column->twin_notation,
          &self->conventions[column->twin_convention] },
      gst_row_record_cell (
          &self->records[column->twin_side][row * self->stride + column->twin.part],
          column->twin.cell),
      value);
}

gboolean
gst_row_frame_read_cells (GstRowFrame *self, const GstRowInstruction *column,
    GstRowSelection selection, GstRowValue *values)
{
  const Reader reader = make_reader (self, column, column->type);

  for (guint i = 0; i < selection.count; i++) {
    const GstRowRecord *record =
        gst_row_frame_get_record (self, column, selection.rows[i]);
    const GstRowCell cell = gst_row_record_cell (record, column->cell.cell);

    if (!(column->twin.cell != GST_ROW_NO_COLUMN &&
                    (cell.spelling == GST_ROW_SPELLING_ABSENT ||
                        record->shape.form == GST_ROW_FORM_PADDING)
                ? read_twin (self, column, selection.rows[i], &values[i])
                : read_cell (self, &reader, cell, &values[i])))
      return FALSE;
  }
  return TRUE;
}

static inline gboolean
read_plain_number (GstRowValue *value, GstRowCell cell, GstRowPlainForm form)
{
  if (G_UNLIKELY (!gst_row_fixed_parse_plain (&value->fixed, cell, form)))
    return FALSE;
  value->is_null = value->is_decimal = FALSE;
  return TRUE;
}

gboolean
gst_row_frame_read_numbers (GstRowFrame *self, const GstRowInstruction *column,
    GstRowSelection selection, GstRowValue *values)
{
  const GstRowPlainForm form = gst_row_frame_find_form (self, column);
  const GstRowRecord *const records = gst_row_frame_get_record (self, column, 0);
  const gsize stride = self->stride;
  const guint index = column->cell.cell;

  for (guint i = 0; i < selection.count; i++)
    if (!read_plain_number (&values[i],
            gst_row_record_cell (&records[selection.rows[i] * stride], index), form) &&
        !gst_row_frame_read_cells (
            self, column, (GstRowSelection){ &selection.rows[i], 1 }, &values[i]))
      return FALSE;
  return TRUE;
}

gboolean
gst_row_frame_read_times (GstRowFrame *self, const GstRowInstruction *column,
    GstRowSelection selection, GstRowValue *values)
{
  for (guint i = 0; i < selection.count; i++) {
    const GstRowCell cell = gst_row_frame_get_cell (self, column, selection.rows[i]);
    GstRowDateTime time;

    if (!(gst_row_date_time_parse_iso (&time, cell) &&
            gst_row_value_set_time (
                &values[i], column->type, &time, column->notation.zone, cell, NULL)) &&
        !gst_row_frame_read_cells (
            self, column, (GstRowSelection){ &selection.rows[i], 1 }, &values[i]))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_row_frame_read_texts (GstRowFrame *self, const GstRowInstruction *instruction,
    GstRowNodeType type, GstRowValue *values, guint count)
{
  const Reader reader = make_reader (self, instruction, type);
  const GstRowPlainForm form = gst_row_frame_find_form (self, instruction);

  for (GstRowValue *value = values; value < values + count; value++)
    if (!value->is_null &&
        !(type == GST_ROW_NODE_TYPE_NUMBER &&
            read_plain_number (value, value->text, form)) &&
        !read_cell (self, &reader, value->text, value))
      return FALSE;
  return TRUE;
}

gboolean
gst_row_frame_find_field (
    GstRowFrame *self, const GstRowInstruction *column, gsize row, GstRowCell *cell)
{
  const GstRowRecord *record = gst_row_frame_get_record (self, column, row);
  const GstRowField *field = column->field;
  GstRowBlock **unescaped = gst_row_scratch_start_text (&self->scratch);

  if (column->twin_field != NULL && record->shape.form == GST_ROW_FORM_PADDING) {
    record = &self->records[GST_ROW_RIGHT][row * self->stride];
    field = column->twin_field;
  }
  if (!gst_row_field_read (
          field, self->program->view, record, unescaped, cell, self->error))
    return gst_row_frame_blame (self, column);
  if ((*unescaped)->size > 0)
    cell->bytes = memcpy (
        gst_row_scratch_allocate (&self->scratch, cell->size), cell->bytes, cell->size);
  return gst_row_scratch_has_room (&self->scratch);
}

gboolean
gst_row_frame_read_fields (GstRowFrame *self, const GstRowInstruction *column,
    GstRowSelection selection, GstRowValue *values)
{
  const Reader reader = make_reader (self, column, column->type);
  const GstRowPlainForm form = gst_row_frame_find_form (self, column);

  for (guint i = 0; i < selection.count; i++) {
    GstRowCell cell;

    if (!gst_row_frame_find_field (self, column, selection.rows[i], &cell) ||
        (!(column->type == GST_ROW_NODE_TYPE_NUMBER &&
             read_plain_number (&values[i], cell, form)) &&
            !read_cell (self, &reader, cell, &values[i])))
      return FALSE;
  }
  return TRUE;
}
