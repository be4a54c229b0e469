/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/cell-value.h"

#include "formats/xlsx/cell-number.h"
#include "formats/xlsx/rich-text.h"

enum {
  NUMBER,
  SHARED,
  INLINE,
  TEXT,
  BOOLEAN,
  ERROR,
  DATE,
  UNKNOWN
};

char
gst_row_cell_value_parse_type (const char *name)
{
  static const char *const names[] = { "n", "s", "inlineStr", "str", "b", "e", "d" };
  int type = NUMBER;

  while (name != NULL && type < UNKNOWN && !g_str_equal (name, names[type]))
    type++;
  return (char) type;
}

static gboolean
give (GstRowCell *text, const char *bytes, gsize size)
{
  *text = (GstRowCell){ bytes, size, GST_ROW_SPELLING_TEXT };
  return TRUE;
}

static gboolean
give_boolean (GstRowCell *text, const char *stored)
{
  if (g_str_equal (stored, "1") || g_ascii_strcasecmp (stored, "true") == 0)
    return give (text, "TRUE", strlen ("TRUE"));
  return (g_str_equal (stored, "0") || g_ascii_strcasecmp (stored, "false") == 0) &&
      give (text, "FALSE", strlen ("FALSE"));
}

/* It is stored in ISO 8601 already. A date loses a midnight that is not shown. */
static gboolean
give_date (GstRowCell *text, const char *stored, GstRowNumberFormat format)
{
  const char *time = strchr (stored, 'T');
  gboolean is_day = format.shown_as == GST_ROW_SHOWN_AS_DATE && time != NULL &&
      time > stored && time[strspn (time, "T0:.Z")] == '\0';

  return give (text, stored, is_day ? (gsize) (time - stored) : strlen (stored));
}

/* Returns FALSE if @stored does not fit the type. */
static gboolean
convert (const GstRowCellValue *self, const char *stored, const GstRowWorkbook *book,
    GstRowBlock **scratch, GstRowCell *text)
{
  GstRowNumberFormat format = { GST_ROW_SHOWN_AS_NUMBER };
  guint index;

  if (self->style < book->formats->len)
    format = g_array_index (book->formats, GstRowNumberFormat, self->style);
  switch (self->type) {
    case NUMBER:
      (*scratch)->size = 0;
      return gst_row_cell_number_write (
                 stored, format, book->counts_from_1904, scratch) &&
          give (text, (*scratch)->data, (*scratch)->size);
    case SHARED:
      return gst_row_xml_parse_index (stored, &index) &&
          gst_row_shared_strings_get (&book->strings, index, text);
    case BOOLEAN:
      return give_boolean (text, stored);
    case DATE:
      return give_date (text, stored, format);
    default:
      return self->type == ERROR && give (text, stored, strlen (stored));
  }
}

static gboolean
fail_uncomputed (GError **error)
{
  return gst_row_fail (error, FORMAT,
      "its formula was never computed, so it has no value.\n"
      "Open the workbook in a spreadsheet program, and save it.");
}

gboolean
gst_row_cell_value_get_text (GstRowCellValue *self, const GstRowWorkbook *book,
    GstRowBlock **scratch, GstRowCell *text, GError **error)
{
  g_autofree char *quoted = NULL;
  const char *stored;

  if (self->has_formula && !self->has_value)
    return fail_uncomputed (error);
  if (self->type == TEXT)
    gst_row_rich_text_unescape (self->stored, 0);
  if (self->type == TEXT || self->type == INLINE)
    return give (text, self->stored->str, self->stored->len);

  stored = g_strstrip (self->stored->str);
  if (*stored == '\0')
    return self->has_formula ? fail_uncomputed (error) : give (text, "", 0);
  if (convert (self, stored, book, scratch, text))
    return TRUE;
  quoted = gst_row_quote (stored, -1);
  return gst_row_fail (error, FORMAT,
      "it is damaged: %s is no %s.\nSave or export the workbook again.", quoted,
      self->type == SHARED ? "shared string's number" : "value of its type");
}

gboolean
gst_row_cell_value_may_be_placeholder (
    const GstRowCellValue *self, const GstRowWorkbook *book)
{
  return self->has_formula && book->wants_computing && self->type == NUMBER &&
      g_str_equal (self->stored->str, "0");
}
