/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/apply/cell-fitter.h"

#include "base/error.h"
#include "formats/arrow/arrow-builder.h"
#include "formats/arrow/arrow-cell.h"
#include "formats/arrow/arrow-parse.h"
#include "formats/arrow/json-cell.h"
#include "value/date-write.h"
#include "value/decimal.h"
#include "value/time-zone.h"

/* A builder only checks cells, and is emptied after this many. */
#define MAX_BUILT_CELLS 256

/* *@cell has no escapes, and is not null. */
typedef gboolean (*Fit) (GstRowCellFitter *self, GstRowCell *cell, GError **error);

struct _GstRowCellFitter {
  Fit fit;                 /* NULL if all cells fit as they are */
  gboolean keeps_spelling; /* the base is a text file, whose types are only declared */
  GstRowArrowNode node;
  GstRowNotation notation;
  GstRowConvention convention;
  GstRowArrowSpeller speller;
  GstRowArrowBuilder *builder; /* or NULL */
  GstRowDecimal number;
  GstRowBlock *plain;
};

static GstRowCell
get_written (const GstRowCellFitter *self, GstRowSpelling spelling)
{
  return (GstRowCell){ self->speller.out->data, self->speller.out->size, spelling };
}

static gboolean
fit_text (GstRowCellFitter *self, GstRowCell *cell, GError **error)
{
  cell->spelling = GST_ROW_SPELLING_TEXT;
  return TRUE;
}

static gboolean
fit_json (GstRowCellFitter *self, GstRowCell *cell, GError **error)
{
  if (cell->spelling == GST_ROW_SPELLING_SHEET_VALUE &&
      (gst_row_cell_is_word (*cell, "TRUE") || gst_row_cell_is_word (*cell, "FALSE"))) {
    for (guint i = 0; i < cell->size; i++)
      gst_row_block_append_byte (&self->speller.out, g_ascii_tolower (cell->bytes[i]));
    *cell = get_written (self, GST_ROW_SPELLING_JSON);
  } else if (cell->size > 0 && *cell->bytes != '"' &&
      !gst_row_cell_is_word (*cell, "null") &&
      gst_row_cell_trim (*cell).size == cell->size &&
      gst_row_cell_is_json (*cell, &self->speller.scratch)) {
    cell->spelling = GST_ROW_SPELLING_JSON;
  }
  return TRUE;
}

/* For the types whose values have no fixed size. */
static gboolean
fit_by_builder (GstRowCellFitter *self, GstRowCell *cell, GError **error)
{
  const GstRowArrowType *type = &self->node.type;

  if (self->builder == NULL)
    self->builder = gst_row_arrow_builder_new (&self->node, MAX_BUILT_CELLS);
  if (!gst_row_arrow_builder_add (self->builder, *cell, &self->convention, error)) {
    g_clear_pointer (&self->builder, gst_row_arrow_builder_free);
    return gst_row_arrow_fail_to_fit (type, *cell, error);
  }
  if (self->builder->length == MAX_BUILT_CELLS)
    g_clear_pointer (&self->builder, gst_row_arrow_builder_free);
  if (type->kind == GST_ROW_ARROW_BINARY)
    return TRUE;
  *cell = gst_row_cell_trim (*cell);
  cell->spelling = cell->size > 0 ? GST_ROW_SPELLING_JSON : GST_ROW_SPELLING_NULL;
  return TRUE;
}

/* For decimals of any size. A plain one keeps its places. */
static gboolean
fit_decimal (GstRowCellFitter *self, GstRowCell *cell, GError **error)
{
  const GstRowCell given = gst_row_cell_trim (*cell);

  if (given.size == 0) {
    *cell = GST_ROW_CELL_NULL;
    return TRUE;
  }
  if (!gst_row_decimal_parse (
          &self->number, given, &self->notation, &self->convention, error))
    return FALSE;
  gst_row_decimal_write (&self->number, &self->speller.out);
  *cell = get_written (self,
      self->number.kind <= GST_ROW_NUMBER_FINITE ? GST_ROW_SPELLING_JSON
                                                 : GST_ROW_SPELLING_TEXT);
  if (given.size > cell->size && memchr (given.bytes, '.', cell->size + 1) != NULL &&
      memcmp (given.bytes, cell->bytes, cell->size) == 0 &&
      self->convention.decimal_mark != GST_ROW_DECIMAL_MARK_COMMA &&
      gst_row_cell_is_json (given, &self->speller.scratch))
    *cell = (GstRowCell){ given.bytes, given.size, GST_ROW_SPELLING_JSON };
  return TRUE;
}

static gboolean
add_zone (GstRowCellFitter *self, GstRowCell *cell, GError **error)
{
  GstRowDateTime time;
  g_autofree char *quoted = NULL;

  if (!gst_row_date_time_parse (
          &time, *cell, self->notation.date_order, &self->convention, error))
    return FALSE;
  if (!(gst_row_date_time_get_form (&time) & GST_ROW_TIME_FORM_ZONELESS))
    return TRUE;
  if (self->notation.zone == NULL) {
    quoted = gst_row_cell_describe (*cell);
    return gst_row_fail (error, VALUE,
        "%s has no zone, and the base's column needs one.\n" GST_ROW_ZONE_ADVICE, quoted);
  }
  if (!gst_row_date_time_localize (&time, self->notation.zone, *cell, error))
    return FALSE;
  self->speller.scratch->size = 0;
  gst_row_timestamp_write (time.day * GST_ROW_SECONDS_A_DAY + time.second,
      (GstRowCell){ time.fraction, time.fraction_size, GST_ROW_SPELLING_TEXT }, TRUE,
      &self->speller.scratch);
  *cell = (GstRowCell){ self->speller.scratch->data, self->speller.scratch->size,
    GST_ROW_SPELLING_TEXT };
  return TRUE;
}

static gboolean
fit_value (GstRowCellFitter *self, GstRowCell *cell, GError **error)
{
  const GstRowArrowType *type = &self->node.type;
  GstRowCell given = gst_row_cell_trim (*cell);
  __int128_t value[2] = { 0, 0 };
  const void *buffers[] = { NULL, value };

  if (given.size == 0) {
    *cell = GST_ROW_CELL_NULL;
    return TRUE;
  }
  if (type->kind == GST_ROW_ARROW_TIMESTAMP && type->has_zone && !self->keeps_spelling &&
      !add_zone (self, &given, error))
    return FALSE;
  if (!gst_row_arrow_parse (type, given, &self->convention, value, error))
    return gst_row_arrow_fail_to_fit (type, *cell, error);
  self->speller.scratch->size = 0;
  *cell = get_written (self,
      gst_row_arrow_spell_cell (&self->speller, &self->node,
          &(ArrowArray){ .length = 1, .n_buffers = 2, .buffers = buffers }, 0));
  return TRUE;
}

static Fit
choose_fit (const GstRowArrowType *type, gboolean is_exact)
{
  if (type->kind == GST_ROW_ARROW_DECIMAL && !is_exact)
    return fit_decimal;
  if (type->kind <= GST_ROW_ARROW_UUID)
    return fit_value;
  return type->kind == GST_ROW_ARROW_TEXT && type->meaning == GST_ROW_ARROW_PLAIN
      ? fit_text
      : fit_by_builder;
}

GstRowCellFitter *
gst_row_cell_fitter_new (const GstRowColumn *target, const GstRowColumn *source,
    const GstRowNotation *notation, gboolean prefers_json)
{
  GstRowCellFitter *self = g_new0 (GstRowCellFitter, 1);
  g_auto (GstRowArrowField) field = { 0 };
  const gboolean is_exact = gst_row_arrow_field_init_for_column (&field, target);
  const gboolean is_time = target->type >= GST_ROW_COLUMN_TYPE_DATE;

  gst_row_arrow_node_init (&self->node, &field);
  if (target->type == GST_ROW_COLUMN_TYPE_UNTYPED)
    self->fit = prefers_json ? fit_json : NULL;
  else if (source->type != target->type || gst_row_column_has_free_spelling (source) ||
      g_strcmp0 (source->native_type, target->native_type) != 0)
    self->fit = choose_fit (&self->node.type, is_exact);
  self->keeps_spelling = target->traits != 0 && target->native_type == NULL;
  self->notation = *notation;
  gst_row_column_inform (source, &self->convention);
  /* Arrow's parser goes by the convention alone. */
  self->convention.decimal_mark = notation->decimal_mark;
  self->convention.date_order = notation->date_order;
  if (is_time ? notation->date_order != GST_ROW_DATE_ORDER_AUTO
              : notation->decimal_mark != GST_ROW_DECIMAL_MARK_AUTO)
    self->convention.evidence = NULL;
  self->speller = (GstRowArrowSpeller){ gst_row_block_new (0), gst_row_block_new (0) };
  self->plain = gst_row_block_new (0);
  return self;
}

void
gst_row_cell_fitter_free (GstRowCellFitter *self)
{
  g_clear_pointer (&self->builder, gst_row_arrow_builder_free);
  gst_row_arrow_node_clear (&self->node);
  gst_row_decimal_clear (&self->number);
  gst_row_owner_unref (self->speller.out);
  gst_row_owner_unref (self->speller.scratch);
  gst_row_owner_unref (self->plain);
  g_free (self);
}

gboolean
gst_row_cell_fitter_fit (GstRowCellFitter *self, GstRowCell *cell, GError **error)
{
  GstRowCell fitted;

  if (self->fit == NULL || gst_row_cell_is_null (*cell))
    return TRUE;
  fitted = gst_row_cell_plain (*cell, &self->plain);
  self->speller.out->size = 0;
  if (!self->fit (self, &fitted, error))
    return gst_row_error_has_reason (*error, GST_ROW_REASON_NOT_A_VALUE) &&
        gst_row_error_advise (
            error, "Correct it, or set {null-text} if it stands for null.");
  if (!self->keeps_spelling)
    *cell = fitted;
  return TRUE;
}
