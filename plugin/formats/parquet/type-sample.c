/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/type-sample.h"

#include "formats/arrow/arrow-parse.h"
#include "row/native-type.h"

/* Rows are sampled up to either limit. Neither depends on how they come in batches. */
#define MAX_ROWS 10000
#define MAX_SIZE ((gsize) 8 << 20)

#define MICROSECOND_DIGITS 6

/* A decimal or a timestamp whose size is not known. */
typedef struct {
  guint column;
  gboolean is_timestamp;
  GstRowArrowDigits digits;
} Guess;

struct _GstRowParquetSample {
  GArray *fields;
  GArray *guesses;
  gsize n_rows, size;
  GstRowBlock *scratch;
};

GstRowParquetSample *
gst_row_parquet_sample_new (const GstRowSchema *schema)
{
  GstRowParquetSample *self = g_new (GstRowParquetSample, 1);

  *self = (GstRowParquetSample){ gst_row_arrow_fields_new (),
    g_array_new (FALSE, FALSE, sizeof (Guess)), .scratch = gst_row_block_new (0) };
  for (guint i = 0; i < schema->n_columns; i++) {
    const Guess guess = { i, schema->columns[i].type != GST_ROW_COLUMN_TYPE_DECIMAL };
    GstRowArrowField field;

    if (!gst_row_arrow_field_init_for_column (&field, &schema->columns[i]))
      g_array_append_val (self->guesses, guess);
    /* Parquet's own type holds few of a database's intervals. */
    if (g_str_equal (field.format, "tin") &&
        !g_str_has_prefix (schema->columns[i].native_type, GST_ROW_ARROW_PREFIX)) {
      g_free (field.format);
      field.format = g_strdup ("u");
    }
    g_array_append_val (self->fields, field);
  }
  return self;
}

void
gst_row_parquet_sample_free (GstRowParquetSample *self)
{
  g_array_unref (self->fields);
  g_array_unref (self->guesses);
  gst_row_owner_unref (self->scratch);
  g_free (self);
}

static gboolean
wants_row (const GstRowParquetSample *self)
{
  return self->guesses->len > 0 && self->n_rows < MAX_ROWS && self->size < MAX_SIZE;
}

gboolean
gst_row_parquet_sample_add (
    GstRowParquetSample *self, const GstRowBatch *batch, GstRowConvention *conventions)
{
  for (guint row = 0; row < batch->n_rows && wants_row (self); row++, self->n_rows++) {
    for (guint i = 0; i < self->fields->len; i++)
      self->size += gst_row_batch_cell (batch, row, i).size + 1;
    for (guint i = 0; i < self->guesses->len; i++) {
      Guess *guess = &g_array_index (self->guesses, Guess, i);
      const GstRowCell cell = gst_row_cell_trim (gst_row_cell_plain (
          gst_row_batch_cell (batch, row, guess->column), &self->scratch));

      if (cell.size > 0)
        gst_row_arrow_count_digits (
            cell, guess->is_timestamp, &conventions[guess->column], &guess->digits);
    }
  }
  return wants_row (self);
}

GstRowParquetLayout *
gst_row_parquet_sample_make_layout (GstRowParquetSample *self, GError **error)
{
  for (guint i = 0; i < self->guesses->len; i++) {
    const Guess *guess = &g_array_index (self->guesses, Guess, i);
    char **format = &g_array_index (self->fields, GstRowArrowField, guess->column).format;

    if (guess->is_timestamp) {
      (*format)[strlen ("ts")] = guess->digits.fraction > MICROSECOND_DIGITS ? 'n' : 'u';
    } else {
      g_free (*format);
      *format = g_strdup_printf ("d:%d,%d", GST_ROW_MAX_NATIVE_DIGITS,
          (int) MIN (guess->digits.fraction, GST_ROW_MAX_NATIVE_DIGITS));
    }
  }
  return gst_row_parquet_layout_new (self->fields, error);
}
