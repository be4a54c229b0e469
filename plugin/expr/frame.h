/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the instructions of a program share while it is evaluated for a vector of rows. */
#pragma once

#include "expr/program.h"
#include "row/record.h"
#include "value/fixed-parse.h"

#define GST_ROW_VECTOR_LENGTH 256

/* Some rows of the vector, in order. Value i of an instruction is that of rows[i]. */
typedef struct {
  const guint8 *rows;
  guint count;
} GstRowSelection;

typedef struct {
  const GstRowRecord *records[2]; /* each side's in the first row */
  gsize stride;                   /* the records from one row to the next */
  const GstRowProgram *program;
  GstRowConvention *conventions;
  GstRowScratch scratch;
  GError **error;     /* NULL unless the vector has one row */
  guint failed_sides; /* those that the instruction of the error reads */
} GstRowFrame;

/* Says which instruction the error is about. Returns FALSE. */
gboolean gst_row_frame_blame (GstRowFrame *self, const GstRowInstruction *instruction);

/* Which numbers among the cells or texts of @instruction need no rules. */
static inline GstRowPlainForm
gst_row_frame_find_form (const GstRowFrame *self, const GstRowInstruction *instruction)
{
  return gst_row_plain_form_find (instruction->notation.decimal_mark,
      instruction->convention != GST_ROW_NO_CONVENTION
          ? &self->conventions[instruction->convention]
          : NULL);
}

static inline const GstRowRecord *
gst_row_frame_get_record (
    const GstRowFrame *self, const GstRowInstruction *column, gsize row)
{
  return &self->records[column->side][row * self->stride + column->cell.part];
}

static inline GstRowCell
gst_row_frame_get_cell (
    const GstRowFrame *self, const GstRowInstruction *column, gsize row)
{
  return gst_row_record_cell (
      gst_row_frame_get_record (self, column, row), column->cell.cell);
}

/* The rest return FALSE on an error, or if the scratch has no more room. */

/* The cell of a column that is a field, as it is spelled. */
gboolean gst_row_frame_find_field (
    GstRowFrame *self, const GstRowInstruction *column, gsize row, GstRowCell *cell);

/* The values of such a column, in its type. */
gboolean gst_row_frame_read_fields (GstRowFrame *self, const GstRowInstruction *column,
    GstRowSelection selection, GstRowValue *values);

/* The values of a column, in its type. The first reads any cell by all the rules, and the
 * others leave it the cells that are not plain. */
gboolean gst_row_frame_read_cells (GstRowFrame *self, const GstRowInstruction *column,
    GstRowSelection selection, GstRowValue *values);
gboolean gst_row_frame_read_numbers (GstRowFrame *self, const GstRowInstruction *column,
    GstRowSelection selection, GstRowValue *values);
gboolean gst_row_frame_read_times (GstRowFrame *self, const GstRowInstruction *column,
    GstRowSelection selection, GstRowValue *values);

static inline gboolean
gst_row_frame_read_column (GstRowFrame *self, const GstRowInstruction *column,
    GstRowSelection selection, GstRowValue *values)
{
  if (G_UNLIKELY (column->field != NULL))
    return gst_row_frame_read_fields (self, column, selection, values);
  if (column->type == GST_ROW_NODE_TYPE_NUMBER)
    return gst_row_frame_read_numbers (self, column, selection, values);
  if (gst_row_node_type_is_time (column->type))
    return gst_row_frame_read_times (self, column, selection, values);
  if (column->type == GST_ROW_NODE_TYPE_BOOLEAN)
    return gst_row_frame_read_cells (self, column, selection, values);
  for (guint i = 0; i < selection.count; i++) {
    const GstRowCell cell = gst_row_frame_get_cell (self, column, selection.rows[i]);

    values[i].text = cell;
    values[i].is_null = FALSE;
    if (G_UNLIKELY (gst_row_cell_is_null (cell) || gst_row_cell_is_escaped (cell)) &&
        !gst_row_frame_read_cells (
            self, column, (GstRowSelection){ &selection.rows[i], 1 }, &values[i]))
      return FALSE;
  }
  return TRUE;
}

/* Reads @count texts that @instruction has given as @type. */
gboolean gst_row_frame_read_texts (GstRowFrame *self,
    const GstRowInstruction *instruction, GstRowNodeType type, GstRowValue *values,
    guint count);
