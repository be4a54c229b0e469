/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/cell-value.h"

#include "formats/xlsx/rich-text.h"

GstRowCellType
gst_row_cell_type_parse (const char *name, gsize size)
{
  static const char *const names[] = { "n", "s", "inlineStr", "str", "b", "e", "d" };
  GstRowCellType type = GST_ROW_CELL_TYPE_NUMBER;

  while (type < GST_ROW_CELL_TYPE_UNKNOWN &&
      (*names[type] != *name || strlen (names[type]) != size ||
          memcmp (name, names[type], size) != 0))
    type++;
  return type;
}

/* Plain text that looks like a number or a date would become one in a workbook. */
static GstRowSpelling
spell_text (const char *bytes, gsize size)
{
  if (size == 0 || (!g_ascii_isdigit (*bytes) && *bytes != '-'))
    return GST_ROW_SPELLING_TEXT;
  for (gsize i = 0; i < size; i++)
    if ((guchar) bytes[i] < ' ' || bytes[i] == '"' || bytes[i] == '\\')
      return GST_ROW_SPELLING_TEXT;
  return GST_ROW_SPELLING_JSON_STRING;
}

static GstRowSpelling
write_word (const char *word, GstRowSpelling spelling, GstRowBlock **text)
{
  gst_row_block_append (text, word, strlen (word));
  return spelling;
}

static GstRowSpelling
write_boolean (const char *stored, GstRowBlock **text)
{
  if (g_str_equal (stored, "1") || g_ascii_strcasecmp (stored, "true") == 0)
    return write_word ("TRUE", GST_ROW_SPELLING_SHEET_VALUE, text);
  if (g_str_equal (stored, "0") || g_ascii_strcasecmp (stored, "false") == 0)
    return write_word ("FALSE", GST_ROW_SPELLING_SHEET_VALUE, text);
  return GST_ROW_SPELLING_ABSENT;
}

/* A rich value has #VALUE! only for programs that do not know such values. */
static GstRowSpelling
write_error (const GstRowCellValue *self, const char *stored, const GstRowWorkbook *book,
    GstRowBlock **text)
{
  const char *rich = self->metadata > 0 && g_str_equal (stored, "#VALUE!")
      ? gst_row_rich_values_get (book->rich_values, self->metadata)
      : NULL;

  if (rich != NULL)
    return write_word (rich, GST_ROW_SPELLING_TEXT, text);
  return write_word (stored,
      *stored == '#' && stored[strspn (stored, "#/!?_0" G_CSET_A_2_Z)] == '\0'
          ? GST_ROW_SPELLING_SHEET_VALUE
          : GST_ROW_SPELLING_TEXT,
      text);
}

/* Returns ABSENT if @stored does not fit the type. */
static GstRowSpelling
write_value (const GstRowCellValue *self, const char *stored, const GstRowWorkbook *book,
    GstRowBlock **text)
{
  const GstRowNumberFormat *format = gst_row_styles_get (&book->styles, self->style);

  switch (self->type) {
    case GST_ROW_CELL_TYPE_NUMBER:
      return gst_row_cell_number_write (stored, format, book->day_count, text);
    case GST_ROW_CELL_TYPE_BOOLEAN:
      return write_boolean (stored, text);
    case GST_ROW_CELL_TYPE_DATE:
      format = gst_row_number_format_choose (format, G_MAXINT);
      return gst_row_cell_iso_date_write (stored, format->shown_as, text)
          ? GST_ROW_SPELLING_SHEET_VALUE
          : write_word (stored, GST_ROW_SPELLING_TEXT, text);
    case GST_ROW_CELL_TYPE_ERROR:
      return write_error (self, stored, book, text);
    default:
      return GST_ROW_SPELLING_ABSENT;
  }
}

static gboolean
refer_to_shared (const char *stored, const GstRowWorkbook *book, GstRowSheetCell *cell)
{
  cell->is_shared = gst_row_xml_parse_index (stored, &cell->start) &&
      cell->start < book->strings.ends->len;
  return cell->is_shared;
}

/* The strings lie anywhere in memory. In these short loops their loads overlap. */
void
gst_row_sheet_cells_look_up (
    GstRowSheetCell *cells, gsize count, const GstRowWorkbook *book)
{
  const guint32 *ends = (const guint32 *) book->strings.ends->data;
  const char *texts = book->strings.texts->str;

  for (GstRowSheetCell *cell = cells; cell < cells + count; cell++) {
    guint32 index = cell->start;

    if (cell->is_shared) {
      cell->start = index > 0 ? ends[index - 1] : 0;
      cell->size = ends[index] - cell->start;
      __builtin_prefetch (texts + cell->start);
    }
  }
  for (GstRowSheetCell *cell = cells; cell < cells + count; cell++)
    if (cell->is_shared)
      cell->spelling = spell_text (texts + cell->start, cell->size);
}

static gboolean
is_text (const GstRowCellValue *self)
{
  return self->type == GST_ROW_CELL_TYPE_TEXT || self->type == GST_ROW_CELL_TYPE_INLINE;
}

static gboolean
check_formula (const GstRowCellValue *self, const char *stored,
    const GstRowWorkbook *book, GError **error)
{
  if (is_text (self) ? !self->has_value && !book->omits_empty_text : *stored == '\0')
    return gst_row_fail (error, FORMAT,
        "its formula was never computed, so it has no value.\n"
        "Open the workbook in a spreadsheet program, and save it.");
  /* Spreadsheet programs write no 0.0, but Apache POI does for want of a value. */
  if (self->type == GST_ROW_CELL_TYPE_NUMBER && !book->trusts_saved_values &&
      (g_str_equal (stored, "0.0") ||
          (book->wants_computing && g_str_equal (stored, "0"))))
    return gst_row_fail (error, FORMAT,
        "its formula has the value 0, but may never have been computed.\n"
        "Compute and save the workbook in a spreadsheet program, or set "
        "{uncomputed-formulas=saved} if the 0 is right.");
  return TRUE;
}

static gboolean
fail_on_value (const GstRowCellValue *self, const char *stored, GError **error)
{
  g_autofree char *quoted = gst_row_quote (stored, -1);

  return gst_row_fail (error, FORMAT,
      "it is damaged: %s is no %s.\nSave or export the workbook again.", quoted,
      self->type == GST_ROW_CELL_TYPE_SHARED ? "shared string's number"
                                             : "value of its type");
}

gboolean
gst_row_cell_value_convert (GstRowCellValue *self, const GstRowWorkbook *book,
    GstRowBlock **text, GstRowSheetCell *cell, GError **error)
{
  char *stored = self->stored->str;
  GstRowSpelling spelling = GST_ROW_SPELLING_TEXT;

  if (self->type == GST_ROW_CELL_TYPE_TEXT)
    gst_row_rich_text_unescape (self->stored, 0);
  if (!is_text (self) && *stored != '\0' &&
      ((guchar) *stored <= ' ' || (guchar) stored[self->stored->len - 1] <= ' '))
    g_strstrip (stored);
  if (self->has_formula && !check_formula (self, stored, book, error))
    return FALSE;
  if (self->type == GST_ROW_CELL_TYPE_SHARED && *stored != '\0')
    return refer_to_shared (stored, book, cell) || fail_on_value (self, stored, error);

  cell->start = (*text)->size;
  if (is_text (self))
    gst_row_block_append (text, stored, self->stored->len);
  else if (*stored != '\0')
    spelling = write_value (self, stored, book, text);
  if (spelling == GST_ROW_SPELLING_ABSENT)
    return fail_on_value (self, stored, error);
  cell->size = (*text)->size - cell->start;
  cell->spelling = spelling == GST_ROW_SPELLING_TEXT
      ? spell_text ((*text)->data + cell->start, cell->size)
      : spelling;
  return TRUE;
}
