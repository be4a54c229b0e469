/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the columns of the changes mean, and which columns the result has. */
#pragma once

#include "expr/condition.h"
#include "ops/apply/apply.h"
#include "row/field.h"

typedef enum {
  GST_ROW_CHANGES_PLAIN,
  GST_ROW_CHANGES_DIFF_ROWS,
  GST_ROW_CHANGES_DIFF_CELLS,
} GstRowChangesLayout;

/* A diff's own columns. */
typedef enum {
  GST_ROW_NOTE_CHANGE,
  GST_ROW_NOTE_COLUMNS,
  GST_ROW_NOTE_OLD,
  GST_ROW_NOTE_NEW,
  GST_ROW_NOTE_NULL_IN,
  GST_ROW_N_NOTES,
} GstRowNote;

/* What a name stands for in one input: a column, a field, or neither. */
typedef struct {
  guint column;
  GstRowField *field;
} GstRowApplyName;

/* A column that is lacking is GST_ROW_NO_COLUMN. */
typedef struct {
  char *inputs[2];          /* their names */
  GstRowSchema *schemas[2]; /* a diff's data columns have their names of before */
  GArray *json_kinds;       /* of the base: see json-survey.h */

  GstRowSchema *result; /* the base's columns come first */
  GstRowExtraColumns extra_columns;
  GstRowChangesLayout layout;
  guint notes[GST_ROW_N_NOTES];
  guint *targets; /* for each column of the changes, the result's */
  GStrv key_names;
  GstRowApplyName *keys[2]; /* the base's columns are also the result's */
  guint n_keys;
  /* A field of the base's key that the changes cannot give to a new row, or NULL. */
  const char *unfilled_key;
  GstRowApplyName latest[2];
} GstRowApplyColumns;

/* Fills in the rest from the first three members. Binds @deletion, which may be NULL. */
gboolean gst_row_apply_columns_settle (GstRowApplyColumns *self,
    const GstRowApplyOptions *options, GstRowCondition *deletion, GError **error);
void gst_row_apply_columns_clear (GstRowApplyColumns *self);

/* Its type and traits. NULL if @name stands for nothing. */
const GstRowColumn *gst_row_apply_columns_describe (
    const GstRowApplyColumns *self, GstRowSide side, GstRowApplyName name);

/* The cell of a column, or as gst_row_field_read() that of a field. */
static inline gboolean
gst_row_apply_name_read (GstRowApplyName self, const GstRowRecord *record,
    GstRowBlock **scratch, GstRowCell *cell, GError **error)
{
  *cell = gst_row_record_cell (record, self.column);
  return self.field == NULL ||
      gst_row_field_read (self.field, NULL, record, scratch, cell, error);
}

/* The result's column for one that a diff's row names. It may be a new one. */
gboolean gst_row_apply_columns_find (
    GstRowApplyColumns *self, const char *name, guint *target, GError **error);
