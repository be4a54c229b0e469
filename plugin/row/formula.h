/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A formula computes a cell from a record, for a keyer. One thread uses it at a time, but
 * any number may copy one that is not in use. */
#pragma once

#include "row/batch.h"
#include "value/value-key.h"

/* The first member of a formula. */
typedef struct _GstRowFormula GstRowFormula;

typedef struct {
  /* The copy is bound as @self is. */
  GstRowFormula *(*copy) (const GstRowFormula *self);
  /* Finds the columns and sets the type. @input names the rows in errors. */
  gboolean (*bind) (
      GstRowFormula *self, GstRowSchema *schema, const char *input, GError **error);
  /* *@cell has no escapes, and lasts until the next call. The error lacks the place. */
  gboolean (*compute) (GstRowFormula *self, const GstRowRecord *record,
      GstRowConvention *conventions, GstRowCell *cell, GError **error);
  /* At the input's end: fails if a column never appeared. */
  gboolean (*finish) (const GstRowFormula *self, GError **error);
  void (*free) (GstRowFormula *self);
  /* For each batch, so that finish() knows of a field that no row has. May be NULL. */
  void (*search) (GstRowFormula *self, const GstRowBatch *batch);
} GstRowFormulaClass;

struct _GstRowFormula {
  const GstRowFormulaClass *klass;
  GstRowColumnType type;
  guint traits;
  guint n_conventions; /* all that it learns, which its caller keeps */
};

/* @self may be NULL. */
static inline void
gst_row_formula_free (gpointer self)
{
  if (self != NULL)
    ((GstRowFormula *) self)->klass->free (self);
}
