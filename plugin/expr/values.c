/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "expr/values.h"

#include "base/error.h"
#include "value/date-write.h"

static gboolean
is_word (GstRowCell cell, const char *word)
{
  return (cell.size == 1 || cell.size == strlen (word)) &&
      g_ascii_strncasecmp (cell.bytes, word, cell.size) == 0;
}

static gboolean
read_boolean (GstRowValue *value, GstRowCell cell, GError **error)
{
  g_autofree char *quoted = NULL;

  value->is_true = is_word (cell, "true");
  if (value->is_true || is_word (cell, "false"))
    return TRUE;
  quoted = gst_row_cell_describe (cell);
  return gst_row_fail (error, VALUE,
      "%s is not true or false.\nCompare the column with a value, as in total > 0.",
      quoted);
}

static gboolean
read_time (GstRowValue *self, GstRowNodeType type, GstRowCell cell,
    const GstRowNotation *notation, GstRowConvention *column, GError **error)
{
  GstRowDateTime time;

  return gst_row_date_time_parse (&time, cell, notation->date_order, column, error) &&
      gst_row_value_set_time (self, type, &time, notation->zone, cell, error);
}

gboolean
gst_row_value_read (GstRowValue *self, GstRowNodeType type, GstRowCell cell,
    const GstRowNotation *notation, GstRowConvention *column, GstRowScratch *scratch,
    GError **error)
{
  if (type == GST_ROW_NODE_TYPE_TEXT) {
    self->is_null = gst_row_cell_is_null (cell);
    self->text = cell;
    return TRUE;
  }
  cell = gst_row_cell_trim (cell);
  self->is_null = cell.size == 0;
  if (self->is_null)
    return TRUE;
  if (type == GST_ROW_NODE_TYPE_BOOLEAN)
    return read_boolean (self, cell, error);
  if (type != GST_ROW_NODE_TYPE_NUMBER)
    return read_time (self, type, cell, notation, column, error);
  if (!gst_row_decimal_parse (&scratch->result, cell, notation, column, error))
    return FALSE;
  gst_row_value_set_decimal (self, &scratch->result, scratch);
  return TRUE;
}

static inline GstRowCell
write_number (const GstRowValue *self, GstRowScratch *scratch)
{
  GstRowCell cell;

  if (G_LIKELY (!self->is_decimal)) {
    cell.size = gst_row_fixed_write (
        &self->fixed, gst_row_scratch_reserve (scratch, GST_ROW_FIXED_TEXT_SIZE));
    return (GstRowCell){ gst_row_scratch_allocate (scratch, cell.size), cell.size,
      GST_ROW_SPELLING_JSON };
  }
  gst_row_decimal_write (self->decimal, gst_row_scratch_start_text (scratch));
  cell = gst_row_scratch_keep_text (scratch);
  if (self->decimal->kind <= GST_ROW_NUMBER_FINITE)
    cell.spelling = GST_ROW_SPELLING_JSON;
  return cell;
}

GstRowCell
gst_row_value_write (const GstRowValue *self, GstRowNodeType type, GstRowScratch *scratch)
{
  static const char words[2][sizeof "false" + GST_ROW_PADDING] = { "false", "true" };

  switch (type) {
    case GST_ROW_NODE_TYPE_TEXT:
      return self->text;
    case GST_ROW_NODE_TYPE_NUMBER:
      return write_number (self, scratch);
    case GST_ROW_NODE_TYPE_BOOLEAN:
      return (GstRowCell){ words[self->is_true], self->is_true ? 4 : 5,
        GST_ROW_SPELLING_JSON };
    case GST_ROW_NODE_TYPE_DATE:
      gst_row_date_write (self->time, gst_row_scratch_start_text (scratch));
      break;
    default:
      gst_row_timestamp_write (self->time, self->text,
          (self->form & GST_ROW_TIME_FORM_ZONED) != 0,
          gst_row_scratch_start_text (scratch));
  }
  return gst_row_scratch_keep_text (scratch);
}

gboolean
gst_row_values_write (const GstRowValue *values, guint count, GstRowNodeType type,
    GstRowScratch *scratch, GstRowCell *cells)
{
  for (guint i = 0; i < count && gst_row_scratch_has_room (scratch); i++) {
    if (values[i].is_null)
      cells[i] = GST_ROW_CELL_NULL;
    else if (type == GST_ROW_NODE_TYPE_NUMBER)
      cells[i] = write_number (&values[i], scratch);
    else
      cells[i] = gst_row_value_write (&values[i], type, scratch);
  }
  return gst_row_scratch_has_room (scratch);
}

/* The day of a timestamp: in @zone, or else in UTC. */
static gint64
find_day (const GstRowValue *timestamp, GTimeZone *zone)
{
  gint64 second = timestamp->time;

  if (zone != NULL && timestamp->form != 0)
    second += g_time_zone_get_offset (
        zone, g_time_zone_find_interval (zone, G_TIME_TYPE_UNIVERSAL, second));
  return gst_row_second_to_day (second);
}

void
gst_row_value_convert_time (GstRowValue *self, GstRowNodeType type, GTimeZone *zone)
{
  if (type == GST_ROW_NODE_TYPE_DATE)
    self->time = find_day (self, zone);
  else
    gst_row_value_set_time (
        self, type, &(GstRowDateTime){ self->time }, zone, GST_ROW_CELL_NULL, NULL);
}

gboolean
gst_row_values_check_zones (
    const GstRowValue *a, const GstRowValue *b, GstRowScratch *scratch, GError **error)
{
  return !gst_row_time_forms_clash (a->form | b->form) ||
      gst_row_fail_on_missing_zone (
          gst_row_value_write (a->form & GST_ROW_TIME_FORM_ZONED ? b : a,
              GST_ROW_NODE_TYPE_TIMESTAMP, scratch),
          error);
}

const GstRowDecimal *
gst_row_value_get_decimal (const GstRowValue *self, GstRowDecimal *room)
{
  if (self->is_decimal)
    return self->decimal;
  gst_row_decimal_set_fixed (room, &self->fixed);
  return room;
}

void
gst_row_value_set_decimal (
    GstRowValue *self, const GstRowDecimal *number, GstRowScratch *scratch)
{
  self->is_decimal = !gst_row_decimal_get_fixed (number, &self->fixed);
  if (self->is_decimal)
    self->decimal = gst_row_decimal_pack (
        number, gst_row_scratch_allocate (scratch, gst_row_decimal_measure (number)));
  /* A sum keeps a cell's zeros, which the fast path for plain numbers does too. */
  else if (number->n_written_places > self->fixed.scale &&
      number->n_written_places <= GST_ROW_FIXED_MAX_SCALE)
    gst_row_fixed_add (
        &self->fixed, &self->fixed, &(GstRowFixed){ 0, number->n_written_places }, FALSE);
}

int
gst_row_values_compare_long (
    const GstRowValue *a, const GstRowValue *b, GstRowScratch *scratch)
{
  GstRowInt128 units[2];

  if (!a->is_decimal && !b->is_decimal &&
      gst_row_fixed_align (&a->fixed, &b->fixed, units))
    return (units[0] > units[1]) - (units[0] < units[1]);
  return gst_row_decimal_compare (gst_row_value_get_decimal (a, &scratch->operands[0]),
      gst_row_value_get_decimal (b, &scratch->operands[1]));
}
