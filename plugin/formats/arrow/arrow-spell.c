/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/arrow/arrow-spell.h"

#include <math.h>

#include "value/binary-float.h"
#include "value/date-write.h"
#include "value/hex.h"
#include "value/number-write.h"

static void
append_text (GstRowBlock **out, const char *text)
{
  gst_row_block_append (out, text, strlen (text));
}

gint64
gst_row_arrow_load_integer (const GstRowArrowType *type, const void *value)
{
  guint n_spare_bits = 64 - 8 * type->width;
  guint64 bits = 0;

  memcpy (&bits, value, type->width);
  if (type->kind == GST_ROW_ARROW_UNSIGNED)
    return (gint64) bits;
  return (gint64) (bits << n_spare_bits) >> n_spare_bits;
}

/* As in Python, a whole float has a point. */
static void
spell_float (double number, guint width, GstRowBlock **out)
{
  const char *quote = isfinite (number) ? "" : "\"";
  gsize start = (*out)->size;

  append_text (out, quote);
  gst_row_float_write (number, width, GST_ROW_FLOAT_STYLE, out);
  append_text (out, quote);
  if (isfinite (number) &&
      memchr ((*out)->data + start, '.', (*out)->size - start) == NULL &&
      memchr ((*out)->data + start, 'e', (*out)->size - start) == NULL)
    append_text (out, ".0");
}

static gboolean
spell_temporal (const GstRowArrowType *type, gint64 count, GstRowBlock **out)
{
  GstRowInstant time = gst_row_instant_from_ticks (count, type->ticks);
  gint64 day = type->kind == GST_ROW_ARROW_DATE ? time.second
                                                : gst_row_second_to_day (time.second);

  if (ABS (day) > GST_ROW_MAX_DAY)
    return FALSE;
  switch (type->kind) {
    case GST_ROW_ARROW_DATE:
      gst_row_date_write (day, out);
      return count % type->ticks == 0;
    case GST_ROW_ARROW_TIMESTAMP:
      gst_row_instant_write (time, type->has_zone, out);
      return TRUE;
    case GST_ROW_ARROW_TIME:
      if (count < 0 || count > GST_ROW_SECONDS_A_DAY * type->ticks)
        return FALSE;
      break;
    default: /* as pandas does: -1 days +23:00:00 */
      gst_row_scaled_write (day, 0, out);
      append_text (out, day < 0 ? " days +" : " days ");
      time.second -= day * GST_ROW_SECONDS_A_DAY;
  }
  gst_row_time_write (time, TRUE, out);
  return TRUE;
}

gboolean
gst_row_arrow_spell (
    const GstRowArrowType *type, const void *value, gsize size, GstRowBlock **out)
{
  gboolean is_valid = TRUE;

  if (type->kind == GST_ROW_ARROW_SIGNED) {
    gst_row_scaled_write (gst_row_arrow_load_integer (type, value), 0, out);
  } else if (type->kind == GST_ROW_ARROW_UNSIGNED) {
    gst_row_scaled_write ((guint64) gst_row_arrow_load_integer (type, value), 0, out);
  } else if (type->kind == GST_ROW_ARROW_FLOAT) {
    spell_float (gst_row_float_load (value, type->width), type->width, out);
  } else if (type->kind == GST_ROW_ARROW_DECIMAL) {
    gst_row_wide_write (value, type->width, type->scale, out);
  } else {
    gst_row_block_append_byte (out, '"');
    if (type->ticks > 0) {
      is_valid = spell_temporal (type, gst_row_arrow_load_integer (type, value), out);
    } else if (type->kind == GST_ROW_ARROW_UUID) {
      gst_row_uuid_write (value, out);
    } else {
      append_text (out, "\\\\x");
      gst_row_hex_write (value, size, out);
    }
    gst_row_block_append_byte (out, '"');
  }
  return is_valid;
}
