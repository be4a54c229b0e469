/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "value/value-order.h"

static gboolean
either_has (const GstRowCell cells[2], char byte)
{
  return memchr (cells[0].bytes, byte, cells[0].size) != NULL ||
      memchr (cells[1].bytes, byte, cells[1].size) != NULL;
}

/* @guess fills in what @notations leave open. */
static gboolean
compare_as (GstRowKeyType type, const GstRowCell cells[2],
    const GstRowNotation *const notations[2], const GstRowNotation *guess,
    GstRowBlock **scratch, int *order)
{
  gsize sizes[2];

  (*scratch)->size = 0;
  for (guint i = 0; i < 2; i++) {
    GstRowNotation notation = gst_row_notation_overlay (*guess, *notations[i]);
    GstRowCell cell = gst_row_cell_trim (cells[i]);
    gsize start = (*scratch)->size;

    if (cell.size == 0 ||
        !gst_row_value_append_key (type, cell, &notation, NULL, scratch, NULL))
      return FALSE;
    sizes[i] = (*scratch)->size - start;
  }
  *order =
      memcmp ((*scratch)->data, (*scratch)->data + sizes[0], MIN (sizes[0], sizes[1]));
  *order = (*order > 0) - (*order < 0);
  return TRUE;
}

GstRowKeyType
gst_row_value_guess_order (const GstRowCell cells[2],
    const GstRowNotation *const notations[2], GstRowBlock **scratch, int *order)
{
  static const GstRowKeyType types[] = { GST_ROW_KEY_TYPE_NUMBER,
    GST_ROW_KEY_TYPE_TIMESTAMP };
  static const GstRowNotation guesses[] = {
    { GST_ROW_DATE_ORDER_DMY, GST_ROW_DECIMAL_MARK_POINT },
    { GST_ROW_DATE_ORDER_MDY, GST_ROW_DECIMAL_MARK_COMMA },
  };

  for (guint i = 0; i < G_N_ELEMENTS (types); i++) {
    gboolean fits[2];
    int orders[2] = { 0 };

    for (guint j = 0; j < 2; j++)
      fits[j] = compare_as (types[i], cells, notations, &guesses[j], scratch, &orders[j]);
    if (!fits[0] && !fits[1])
      continue;
    /* Unless it is set otherwise, 1.234 is a decimal. */
    if (fits[0] && fits[1] && orders[0] != orders[1] &&
        (types[i] != GST_ROW_KEY_TYPE_NUMBER || either_has (cells, ',')))
      break;
    *order = orders[!fits[0]];
    return types[i] == GST_ROW_KEY_TYPE_TIMESTAMP && !either_has (cells, ':')
        ? GST_ROW_KEY_TYPE_DATE
        : types[i];
  }
  return GST_ROW_KEY_TYPE_TEXT;
}
