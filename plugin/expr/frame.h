/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the instructions of a program share while it is evaluated for a vector of rows. */
#pragma once

#include "expr/program.h"
#include "row/record.h"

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

/* The rest return FALSE on an error, or if the scratch has no more room. */

/* The values of a column, in its type. */
gboolean gst_row_frame_read_column (GstRowFrame *self, const GstRowInstruction *column,
    GstRowSelection selection, GstRowValue *values);

/* Reads @count texts that @instruction has given as @type. */
gboolean gst_row_frame_read_texts (GstRowFrame *self,
    const GstRowInstruction *instruction, GstRowNodeType type, GstRowValue *values,
    guint count);
