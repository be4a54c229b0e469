/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/sort/order-survey.h"

#include "value/clues.h"
#include "value/time-zone.h"

typedef struct {
  GstRowColumn column; /* in the latest schema */
  guint clues;
  /* What the first cell that fits no order by value would be, were the column sorted so.
   */
  GError *conflict;
  GError *doubt; /* likewise, for the first that needs another cell to be read */
} Part;

struct _GstRowOrderSurvey {
  GstRowKeyer *keyer;
  GstRowSchema *schema;
  gboolean has_rows;
  Part *parts;
  GstRowBlock *scratch[2];
};

GstRowOrderSurvey *
gst_row_order_survey_new (GstRowKeyer *keyer)
{
  GstRowOrderSurvey *self = g_new (GstRowOrderSurvey, 1);

  *self = (GstRowOrderSurvey){ keyer, .parts = g_new0 (Part, keyer->n_keys),
    { gst_row_block_new (0), gst_row_block_new (0) } };
  keyer->orders = g_new0 (GstRowOrder, keyer->n_keys);
  return self;
}

void
gst_row_order_survey_free (GstRowOrderSurvey *self)
{
  for (Part *part = self->parts; part < self->parts + self->keyer->n_keys; part++) {
    g_clear_error (&part->conflict);
    g_clear_error (&part->doubt);
  }
  g_free (self->parts);
  g_clear_pointer (&self->schema, gst_row_schema_unref);
  gst_row_owner_unref (self->scratch[0]);
  gst_row_owner_unref (self->scratch[1]);
  g_free (self);
}

/* Sets @error if @cell, a value by its @clues, cannot be read by @convention. */
static void
try_reading (GstRowOrderSurvey *self, GstRowCell cell, guint clues,
    GstRowConvention *convention, GError **error)
{
  self->scratch[1]->size = 0;
  gst_row_value_append_key (
      clues & GST_ROW_CLUE_DATE ? GST_ROW_KEY_TYPE_TIMESTAMP : GST_ROW_KEY_TYPE_NUMBER,
      cell, &self->keyer->options.notation, convention, &self->scratch[1], error);
}

/* Sets at most one of the part's errors. */
static void
judge (GstRowOrderSurvey *self, Part *part, GstRowCell cell, guint clues)
{
  const GstRowNotation *notation = &self->keyer->options.notation;
  const GstRowAspect aspect = gst_row_clues_get_aspect (clues);
  const guint earlier = gst_row_clues_get_verdict (part->clues, aspect);
  const guint zones = GST_ROW_CLUE_ZONED | GST_ROW_CLUE_ZONELESS;
  const gboolean is_given = gst_row_notation_get_reading (notation, aspect) != 0;

  if (!is_given &&
      gst_row_clues_get_verdict (part->clues | clues, aspect) == GST_ROW_VERDICT_MIXED)
    gst_row_fail_on_contrary (cell, aspect, earlier, &part->conflict);
  else if (notation->zone == NULL && ((part->clues | clues) & zones) == zones)
    gst_row_fail_on_mixed_zones (
        cell, (clues & GST_ROW_CLUE_ZONED) != 0, &part->conflict);
  else if (!is_given && gst_row_clues_need_verdict (clues, aspect) && part->doubt == NULL)
    try_reading (self, cell, clues,
        &(GstRowConvention){
            .doubts_point = (part->column.traits & GST_ROW_TRAIT_DOUBTS_POINT) != 0 },
        &part->doubt);
  else if ((is_given && (clues & ~GST_ROW_CLUE_NUMBER)) ||
      (notation->zone != NULL && (clues & GST_ROW_CLUE_ZONELESS)))
    try_reading (self, cell, clues,
        &(GstRowConvention){ .date_order = GST_ROW_DATE_ORDER_DMY }, &part->conflict);
}

static void
locate (const GstRowBatch *batch, guint row, const char *column, GError **error)
{
  gst_row_error_name_column (error, column);
  gst_row_error_locate (error, gst_row_batch_locate (batch, row), ", ");
}

/* Returns how many rows it has taken: all, unless it @stops before a new clue. */
static guint
survey_part (GstRowOrderSurvey *self, guint number, const GstRowBatch *batch,
    const GstRowField *field, guint column, gboolean stops)
{
  Part *part = &self->parts[number];

  for (guint row = 0; row < batch->n_rows && !gst_row_clues_mean_text (part->clues);
       row++) {
    GstRowCell cell = gst_row_cell_trim (gst_row_cell_plain (
        gst_row_field_peek (field, column, batch, row, &self->scratch[0]),
        &self->scratch[0]));
    const guint clues = gst_row_cell_find_clues (cell);

    if (stops && row > 0 && (clues & ~part->clues))
      return row;
    if (clues != GST_ROW_CLUE_NUMBER && (clues & GST_ROW_VALUE_CLUES) &&
        part->conflict == NULL) {
      const gboolean had_doubt = part->doubt != NULL;

      judge (self, part, cell, clues);
      if (part->conflict != NULL || (part->doubt != NULL && !had_doubt))
        locate (batch, row, self->keyer->names[number],
            part->conflict != NULL ? &part->conflict : &part->doubt);
    }
    part->clues |= clues;
  }
  return batch->n_rows;
}

/* A verdict of value/evidence.h. The source has seen the rows that a filter has dropped.
 */
static guint
find_reading (const GstRowOrderSurvey *self, const Part *part)
{
  const GstRowAspect aspect = gst_row_clues_get_aspect (part->clues);
  guint reading = gst_row_notation_get_reading (&self->keyer->options.notation, aspect);

  if (reading == 0)
    reading = gst_row_clues_get_verdict (part->clues, aspect);
  if (reading == 0 && gst_row_clues_need_verdict (part->clues, aspect))
    reading = gst_row_evidence_consult (part->column.evidence, aspect);
  return reading;
}

static gboolean
is_settled (guint reading)
{
  return reading != GST_ROW_VERDICT_OPEN && reading < GST_ROW_VERDICT_MIXED;
}

static gboolean
set_orders (GstRowOrderSurvey *self)
{
  gboolean has_changed = FALSE;

  for (guint i = 0; i < self->keyer->n_keys; i++) {
    const Part *part = &self->parts[i];
    const guint reading = find_reading (self, part);
    const GstRowOrder order = part->clues == 0 || gst_row_clues_mean_text (part->clues)
        ? GST_ROW_ORDER_TEXT
        : gst_row_order_by_value (
              gst_row_clues_get_aspect (part->clues), is_settled (reading) ? reading : 1);

    has_changed |= order != self->keyer->orders[i];
    self->keyer->orders[i] = order;
  }
  return has_changed;
}

static guint
survey (GstRowOrderSurvey *self, const GstRowBatch *batch, gboolean stops)
{
  GstRowKeyer *keyer = self->keyer;
  guint n_rows = batch->n_rows;

  gst_row_schema_replace (&self->schema, batch->schema);
  for (guint i = 0; i < keyer->n_keys; i++) {
    GstRowColumn *described = &self->parts[i].column;
    g_autoptr (GstRowField) field = gst_row_field_find (batch->schema, keyer->names[i]);
    guint column = GST_ROW_NO_COLUMN;

    /* The keyer has the error for an unknown name. */
    gst_row_schema_try_resolve (batch->schema, keyer->names[i], "", &column, NULL);
    if (column == GST_ROW_NO_COLUMN && field == NULL)
      continue;
    *described = field != NULL ? field->column : batch->schema->columns[column];
    described->name = keyer->names[i];
    gst_row_key_type_imply (described, described, &keyer->types[i], NULL);
    keyer->types_are_implied |= keyer->types[i] != GST_ROW_KEY_TYPE_TEXT;
    if (described->type == GST_ROW_COLUMN_TYPE_UNTYPED)
      n_rows = survey_part (self, i, batch, field, column, stops);
  }
  return n_rows;
}

guint
gst_row_order_survey_follow (
    GstRowOrderSurvey *self, const GstRowBatch *batch, gboolean *is_contradicted)
{
  const guint before = self->parts[0].clues;
  const guint n_rows = survey (self, batch, TRUE);

  *is_contradicted = set_orders (self) && (before & GST_ROW_VALUE_CLUES) &&
      (gst_row_clues_mean_text (self->parts[0].clues) ||
          gst_row_clues_need_verdict (before, gst_row_clues_get_aspect (before)));
  return n_rows;
}

void
gst_row_order_survey_add (GstRowOrderSurvey *self, const GstRowBatch *batch)
{
  survey (self, batch, FALSE);
  if (!self->has_rows)
    set_orders (self);
  self->has_rows |= batch->n_rows > 0;
}

gboolean
gst_row_order_survey_finish (
    GstRowOrderSurvey *self, gboolean *has_changed, GError **error)
{
  for (Part *part = self->parts; part < self->parts + self->keyer->n_keys; part++) {
    GError **fault = part->conflict != NULL || is_settled (find_reading (self, part))
        ? &part->conflict
        : &part->doubt;

    if (*fault != NULL && !gst_row_clues_mean_text (part->clues)) {
      g_propagate_error (error, g_steal_pointer (fault));
      return FALSE;
    }
  }
  *has_changed = set_orders (self);
  return TRUE;
}
