/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One thread's way through a run of rows, a vector at a time.
 *
 * In a vector the rows are not read in their order. So it is only tried: if a row has an
 * error or teaches a convention something, or the values take too much memory, it fails.
 * The next one has a single row, and those after it double. Only a single row has errors
 * and learns, so no result depends on the lengths.
 */
#pragma once

#include "expr/interpreter.h"

/* A program, and what it has learned. */
typedef struct {
  GstRowProgram *program;
  GstRowConvention *conventions;
} GstRowEvaluable;

typedef struct _GstRowEvaluation {
  GstRowFrame frame;
  guint count; /* the rows of the vector */

  /*< private >*/
  guint max_count;
  gboolean is_tentative;
} GstRowEvaluation;

/* If @is_tentative, it changes no convention and sets no error: a single row that would
 * just fails. */
void gst_row_evaluation_init (GstRowEvaluation *self, gboolean is_tentative);
void gst_row_evaluation_clear (GstRowEvaluation *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstRowEvaluation, gst_row_evaluation_clear)

/* Starts a vector with the first of @n_rows @rows, which have @n_parts records each. One
 * record stands for both sides. The values of the last vector are gone. */
void gst_row_evaluation_start (GstRowEvaluation *self, const GstRowRecord *rows,
    guint n_parts, guint n_rows, GError **error);

/* The same for a single row, with one record for each of @n_sides. */
static inline void
gst_row_evaluation_start_row (GstRowEvaluation *self, const GstRowRecord *const *records,
    guint n_sides, GError **error)
{
  gst_row_scratch_reset (&self->frame.scratch, G_MAXSIZE);
  self->frame.records[0] = records[0];
  self->frame.records[1] = records[n_sides > 1];
  self->frame.error = error;
  self->count = 1;
}

/* For the next function. */
const GstRowValue *gst_row_evaluation_try (
    GstRowEvaluation *self, GstRowEvaluable what, const GstRowInstruction *instruction);

/* The vector's values of @instruction, or NULL if the vector has failed. An error shows
 * the column and the cell, but not the place. */
static inline const GstRowValue *
gst_row_evaluation_run (
    GstRowEvaluation *self, GstRowEvaluable what, const GstRowInstruction *instruction)
{
  self->frame.program = what.program;
  if (self->count > 1 || self->is_tentative)
    return gst_row_evaluation_try (self, what, instruction);
  self->frame.conventions = what.conventions;
  return gst_row_interpret (&self->frame, instruction, 1);
}

/* The same as cells without escapes. */
const GstRowCell *gst_row_evaluation_make_cells (
    GstRowEvaluation *self, GstRowEvaluable what, const GstRowInstruction *instruction);

/* After a vector has failed: whether to start again at its first row. */
gboolean gst_row_evaluation_retry (GstRowEvaluation *self);
