/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/asof.h"

static gboolean
parse_measure (
    const char *text, const char *unit, GstRowKeyType type, GstRowMeasure *measure)
{
  g_autoptr (GstRowBlock) spelled = gst_row_block_new (0);
  g_autoptr (GstRowBlock) bytes = gst_row_block_new (0);
  GstRowCell cell;
  GstRowKey key;

  gst_row_block_append (&spelled, text, strlen (text));
  gst_row_block_append (&spelled, unit, strlen (unit));
  cell = gst_row_cell_trim (
      (GstRowCell){ spelled->data, spelled->size, GST_ROW_SPELLING_TEXT });
  if (cell.size == 0 ||
      !gst_row_value_append_key (type, cell,
          &(GstRowNotation){ .decimal_mark = GST_ROW_DECIMAL_MARK_POINT }, NULL, &bytes,
          NULL))
    return FALSE;
  key = gst_row_key_make (bytes->data, bytes->size);
  *measure = gst_row_key_measure (&key);
  return key.size <= GST_ROW_KEY_HEAD_SIZE && *measure >= GST_ROW_MEASURE_ZERO;
}

static gboolean
fail_on_tolerance (const char *text, GError **error)
{
  g_autofree char *quoted = gst_row_quote (text, -1);

  return gst_row_fail (error, SETTINGS,
      "{tolerance=%s} is not a distance.\nGive a number from 0 up, or a time such as 500ms, 90s, 5min, 2h or 7d.",
      quoted);
}

gboolean
gst_row_asof_init (GstRowAsof *self, const GstRowJoinOptions *options,
    GstRowKeyer *const keyers[2], GError **error)
{
  static const GstRowKeyType types[] = { GST_ROW_KEY_TYPE_NUMBER, GST_ROW_KEY_TYPE_NUMBER,
    GST_ROW_KEY_TYPE_TIMESTAMP, GST_ROW_KEY_TYPE_DURATION };
  const GstRowAsofOptions *asof = &options->asof;

  *self = (GstRowAsof){ asof->direction, asof->exact_matches != FALSE };
  self->has_bare_tolerance = asof->tolerance != NULL &&
      parse_measure (asof->tolerance, "", GST_ROW_KEY_TYPE_NUMBER, &self->tolerance);
  if (asof->tolerance != NULL && !self->has_bare_tolerance &&
      !parse_measure (asof->tolerance, "", GST_ROW_KEY_TYPE_DURATION, &self->tolerance))
    return fail_on_tolerance (asof->tolerance, error);

  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    g_auto (GStrv) names = gst_row_join_options_parse_asof (options, side, error);
    GstRowKeyOptions key = { .null_keys = GST_ROW_BLANK_KEYS_SKIP,
      .notation = keyers[side]->options.notation };
    GstRowKeyer *column;

    if (names == NULL)
      return FALSE;
    column = keyers[side]->measure_keyers[0] =
        gst_row_keyer_new ((const char *const *) names, &key, NULL);
    column->types[0] = types[asof->type];
    column->scale = (GstRowScale){ TRUE, asof->type == GST_ROW_ASOF_TYPE_AUTO };
  }
  return TRUE;
}

static gboolean
fail_on_clash (const GstRowKeyer *left, const GstRowKeyer *right, GError **error)
{
  return gst_row_fail (error, COLUMN,
      "the left's as-of value %s is read as a %s, and the right's %s as a %s.\nCheck the columns, or set {asof-type}.",
      left->scale.first_value, gst_row_key_type_get_name (left->types[0]),
      right->scale.first_value, gst_row_key_type_get_name (right->types[0]));
}

gboolean
gst_row_asof_settle (
    GstRowAsof *self, GstRowKeyer *const keyers[2], const char *tolerance, GError **error)
{
  const GstRowKeyer *left = keyers[GST_ROW_LEFT]->measure_keyers[0],
                    *right = keyers[GST_ROW_RIGHT]->measure_keyers[0];
  const guint forms =
      gst_row_keyer_get_time_forms (left, 0) | gst_row_keyer_get_time_forms (right, 0);
  const gboolean is_number = self->has_bare_tolerance;

  if (self->has_bare_tolerance && (forms & GST_ROW_TIME_FORM_DATE_ALONE) &&
      (forms & GST_ROW_TIME_FORM_TIME_OF_DAY))
    return gst_row_fail (error, SETTINGS,
        "{tolerance=%s} could be days or seconds, since some as-of values are dates and some have a time.\n"
        "Give it a unit, as in 7d or 90s.",
        tolerance);
  if (self->is_settled || !left->scale.has_value || !right->scale.has_value)
    return TRUE;
  self->is_settled = TRUE;
  self->is_timestamp = left->types[0] == GST_ROW_KEY_TYPE_TIMESTAMP;
  if (self->is_timestamp != (right->types[0] == GST_ROW_KEY_TYPE_TIMESTAMP))
    return fail_on_clash (left, right, error);

  self->has_tolerance = tolerance != NULL;
  if (!self->has_tolerance)
    return TRUE;
  if (!is_number && left->types[0] == GST_ROW_KEY_TYPE_NUMBER &&
      right->types[0] == GST_ROW_KEY_TYPE_NUMBER)
    return gst_row_fail (error, SETTINGS,
        "{tolerance=%s} is not a plain number, but the as-of column holds numbers, such as %s.\n"
        "Give it in the column's own unit and with a decimal point, or set {asof-type=duration} if they are seconds.",
        tolerance, left->scale.first_value);
  /* Dates differ by days. */
  return (is_number && !(forms & GST_ROW_TIME_FORM_DATE_ALONE)) ||
      parse_measure (
          tolerance, is_number ? "d" : "", GST_ROW_KEY_TYPE_DURATION, &self->tolerance) ||
      fail_on_tolerance (tolerance, error);
}
