/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What an as-of column holds. */
#include "row/keyer-private.h"
#include "value/date-parse.h"
#include "value/duration-parse.h"
#include "value/number-parse.h"

/* A value that is ambiguous, such as 1,234, is still of the type. */
static gboolean
is_of_type (GstRowKeyer *self, GstRowCell cell, GstRowKeyType type)
{
  g_autoptr (GError) error = NULL;

  self->key_bytes->size = 0;
  return gst_row_value_append_key (
             type, cell, &self->options.notation, NULL, &self->key_bytes, &error) ||
      (type != GST_ROW_KEY_TYPE_DURATION &&
          !gst_row_error_has_reason (error, GST_ROW_REASON_NOT_A_VALUE));
}

/* What is none of these fails as a number. */
static GstRowKeyType
guess_type (GstRowKeyer *self, GstRowCell cell)
{
  static const GstRowKeyType types[] = { GST_ROW_KEY_TYPE_NUMBER,
    GST_ROW_KEY_TYPE_TIMESTAMP, GST_ROW_KEY_TYPE_DURATION };
  GstRowColumnType declared =
      gst_row_schema_describe (self->schema, self->names[0])->type;

  if (declared == GST_ROW_COLUMN_TYPE_DATE || declared == GST_ROW_COLUMN_TYPE_TIMESTAMP ||
      declared == GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ)
    return GST_ROW_KEY_TYPE_TIMESTAMP;
  for (guint i = 0; i < G_N_ELEMENTS (types); i++)
    if (is_of_type (self, cell, types[i]))
      return types[i];
  return GST_ROW_KEY_TYPE_NUMBER;
}

void
gst_row_scale_settle (GstRowKeyer *self, const GstRowBatch *batch)
{
  GstRowScale *scale = &self->scale;

  for (guint row = 0; row < batch->n_rows && !scale->has_value; row++) {
    GstRowCell cell = gst_row_cell_trim (gst_row_cell_plain (
        gst_row_keyer_get_cell (self, &batch->records[row], 0), &self->scratch));
    g_autofree char *quoted = NULL;

    if (cell.size == 0)
      continue;
    if (scale->is_auto)
      self->types[0] = guess_type (self, cell);
    scale->has_value = TRUE;
    quoted = gst_row_cell_describe (cell);
    g_utf8_strncpy (scale->first_value, quoted,
        g_utf8_strlen (quoted, sizeof scale->first_value - 1));
  }
}

gboolean
gst_row_scale_fail_on_length (GstRowKeyer *self, const GstRowBatch *batch, guint row)
{
  g_autofree char *value = gst_row_keyer_describe_key (self, &batch->records[row]);

  gst_row_set_error (&self->error, LIMIT,
      "%s has too many digits for an as-of join.\nA number may have %d, and a second %d decimals.",
      value, GST_ROW_MEASURE_DIGITS, GST_ROW_FIXED_DECIMALS);
  gst_row_error_name_column (&self->error, self->names[0]);
  return gst_row_error_locate (&self->error, gst_row_batch_locate (batch, row), ", ");
}
