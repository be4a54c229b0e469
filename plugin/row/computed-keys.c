/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The parts of a key that are formulas or fields. What formulas learn follows the
 * columns' conventions in the keyer's, and so is copied and compared with those. */
#include "row/keyer-private.h"

struct _GstRowComputedPart {
  GstRowFormula *formula; /* NULL for a column or a field */
  guint first_convention;
  GstRowField *field;   /* or NULL */
  GstRowBlock *scratch; /* for that */
};

void
gst_row_keyer_set_formula (GstRowKeyer *self, guint part, GstRowFormula *formula)
{
  if (formula == NULL)
    return;
  if (self->computed == NULL)
    self->computed = g_new0 (GstRowComputedPart, self->n_keys);
  self->computed[part] = (GstRowComputedPart){ formula, self->n_conventions };
  self->columns[part] = GST_ROW_NO_COLUMN;
  self->n_conventions += formula->n_conventions;
  if (formula->n_conventions == 0)
    return;
  g_free (self->learned);
  self->learned = g_malloc0 (gst_row_learned_size (self->n_conventions));
}

GstRowFormula *
gst_row_keyer_get_formula (const GstRowKeyer *self, guint part)
{
  return self->computed != NULL ? self->computed[part].formula : NULL;
}

void
gst_row_keyer_set_field (GstRowKeyer *self, guint part, GstRowField *field)
{
  GstRowComputedPart *own;

  if (field == gst_row_keyer_get_field (self, part))
    return;
  if (self->computed == NULL)
    self->computed = g_new0 (GstRowComputedPart, self->n_keys);
  own = &self->computed[part];
  g_clear_pointer (&own->field, gst_row_owner_unref);
  g_clear_pointer (&own->scratch, gst_row_owner_unref);
  if (field == NULL)
    return;
  own->field = gst_row_owner_ref (field);
  own->scratch = gst_row_block_new (0);
}

GstRowField *
gst_row_keyer_get_field (const GstRowKeyer *self, guint part)
{
  return self->computed != NULL ? self->computed[part].field : NULL;
}

GstRowComputedPart *
gst_row_keyer_copy_formulas (const GstRowKeyer *self)
{
  GstRowComputedPart *copy;

  if (self->computed == NULL)
    return NULL;
  copy = g_memdup2 (self->computed, self->n_keys * sizeof *copy);
  for (guint i = 0; i < self->n_keys; i++) {
    if (copy[i].formula != NULL)
      copy[i].formula = copy[i].formula->klass->copy (copy[i].formula);
    if (copy[i].field != NULL) {
      gst_row_owner_ref (copy[i].field);
      copy[i].scratch = gst_row_block_new (0);
    }
  }
  return copy;
}

void
gst_row_keyer_drop_formulas (GstRowKeyer *self)
{
  for (guint i = 0; i < self->n_keys; i++) {
    gst_row_formula_free (gst_row_keyer_get_formula (self, i));
    gst_row_keyer_set_field (self, i, NULL);
  }
  g_clear_pointer (&self->computed, g_free);
}

gboolean
gst_row_keyer_compute (const GstRowKeyer *self, const GstRowRecord *record, guint part,
    GstRowCell *cell, GError **error)
{
  GstRowFormula *formula = gst_row_keyer_get_formula (self, part);
  const GstRowField *field = gst_row_keyer_get_field (self, part);

  if (field != NULL)
    return gst_row_field_read (
               field, NULL, record, &self->computed[part].scratch, cell, error) ||
        gst_row_error_name_column (error, self->names[part]);
  if (formula != NULL)
    return formula->klass->compute (formula, record,
        &self->learned->columns[self->computed[part].first_convention], cell, error);
  *cell = gst_row_record_cell (record, self->columns[part]);
  return TRUE;
}

GstRowCell
gst_row_keyer_get_cell (const GstRowKeyer *self, const GstRowRecord *record, guint part)
{
  g_autoptr (GError) error = NULL;
  GstRowCell cell;

  return gst_row_keyer_compute (self, record, part, &cell, &error) ? cell
                                                                   : GST_ROW_CELL_NULL;
}

GstRowColumn
gst_row_keyer_describe_part (GstRowKeyer *self, GstRowSchema *schema, guint part)
{
  GstRowFormula *formula = gst_row_keyer_get_formula (self, part);
  g_autoptr (GError) error = NULL;

  if (formula == NULL)
    return *gst_row_schema_describe (schema, self->names[part]);
  /* Reading the rows reports the error. */
  if (!formula->klass->bind (
          formula, schema, self->input != NULL ? self->input : "the input", &error))
    return (GstRowColumn){ self->names[part] };
  return (GstRowColumn){ self->names[part], formula->type, .traits = formula->traits };
}
