/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the columns of the changes mean, and which columns the result has. */
#pragma once

#include "expr/condition.h"
#include "ops/apply/apply.h"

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
  guint *keys; /* the changes' columns of those names */
  guint n_keys;
  guint latest[2];
} GstRowApplyColumns;

/* Fills in the rest from the first three members. Binds @deletion, which may be NULL. */
gboolean gst_row_apply_columns_settle (GstRowApplyColumns *self,
    const GstRowApplyOptions *options, GstRowCondition *deletion, GError **error);
void gst_row_apply_columns_clear (GstRowApplyColumns *self);

/* The result's column for one that a diff's row names. It may be a new one. */
gboolean gst_row_apply_columns_find (
    GstRowApplyColumns *self, const char *name, guint *target, GError **error);
