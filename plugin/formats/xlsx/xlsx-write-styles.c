/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/xlsx-write-styles.h"

#include "formats/xlsx/xlsx-write-part.h"

/* Lower numbers are those of the built-in formats. */
#define FIRST_OWN_FORMAT 164

#define COLOR(rgb) "<color rgb=\"FF" rgb "\"/>"
#define FONT(color) "<sz val=\"11\"/>" color "<name val=\"Calibri\"/><family val=\"2\"/>"

#define FILL(rgb) \
  "<fill><patternFill patternType=\"solid\"><fgColor rgb=\"FF" rgb \
  "\"/></patternFill></fill>"

/* Excel reserves the first two fills. */
#define FONTS_AND_FILLS \
  "<fonts count=\"4\"><font>" FONT ("") "</font><font><b/>" FONT ( \
      "") "</font>" \
          "<font><i/>" FONT (COLOR ( \
              "6B6B6B")) "</font>" \
                         "<font><strike/>" FONT (COLOR ( \
                             "9C0006")) "</font></fonts>" \
                                        "<fills count=\"6\"><fill><patternFill patternType=\"none\"/></fill>" \
                                        "<fill><patternFill patternType=\"gray125\"/></fill>" FILL ( \
                                            "C6EFCE") FILL ("FFC7CE") FILL ("FFEB9C") \
                                            FILL ("FFF8DC") "</fills>"

static const struct {
  guint font;
  guint fill;
} looks[GST_ROW_XLSX_N_LOOKS] = {
  [GST_ROW_XLSX_LOOK_PLAIN] = { 0, 0 },
  [GST_ROW_XLSX_LOOK_HEADER] = { 1, 0 },
  [GST_ROW_XLSX_LOOK_ADDED] = { 0, 2 },
  [GST_ROW_XLSX_LOOK_REMOVED] = { 0, 3 },
  [GST_ROW_XLSX_LOOK_CHANGED] = { 0, 4 },
  [GST_ROW_XLSX_LOOK_OLD_ROW] = { 2, 0 },
  [GST_ROW_XLSX_LOOK_OLD_VALUE] = { 3, 5 },
};

static const char *const codes[] = {
  [GST_ROW_XLSX_SHOW_DATE] = "yyyy\\-mm\\-dd",
  [GST_ROW_XLSX_SHOW_TIMESTAMP] = "yyyy\\-mm\\-dd\\ hh:mm:ss",
  [GST_ROW_XLSX_SHOW_MILLISECONDS] = "yyyy\\-mm\\-dd\\ hh:mm:ss.000",
  [GST_ROW_XLSX_SHOW_TIME] = "hh:mm:ss",
  [GST_ROW_XLSX_SHOW_TIME_MILLISECONDS] = "hh:mm:ss.000",
  [GST_ROW_XLSX_SHOW_ELAPSED] = "[h]:mm:ss",
  [GST_ROW_XLSX_SHOW_ELAPSED_MILLISECONDS] = "[h]:mm:ss.000",
};

guint
gst_row_xlsx_style_table_use (
    GstRowXlsxStyleTable *self, GstRowXlsxLook look, GstRowXlsxShow show)
{
  if (self->numbers[look][show] == 0 &&
      (look != GST_ROW_XLSX_LOOK_PLAIN || show != GST_ROW_XLSX_SHOW_GENERAL)) {
    self->used[self->n_used].look = look;
    self->used[self->n_used].show = show;
    self->numbers[look][show] = ++self->n_used;
  }
  return self->numbers[look][show];
}

static guint
number_format (GstRowXlsxShow show)
{
  switch ((guint) show) {
    case GST_ROW_XLSX_SHOW_GENERAL:
      return 0;
    case GST_ROW_XLSX_SHOW_FIXED:
      return 1;
    case GST_ROW_XLSX_SHOW_FIXED + 2:
      return 2;
    case GST_ROW_XLSX_SHOW_TEXT:
      return 49;
    default:
      return FIRST_OWN_FORMAT + show;
  }
}

static gboolean
is_used (const GstRowXlsxStyleTable *self, GstRowXlsxShow show)
{
  for (guint look = 0; look < GST_ROW_XLSX_N_LOOKS; look++)
    if (self->numbers[look][show] != 0)
      return TRUE;
  return FALSE;
}

static void
append_zeros (GString *code, int index)
{
  int n_decimals = index % (GST_ROW_XLSX_MAX_DECIMALS + 1);

  g_string_append_printf (code, "%0*d", index / (GST_ROW_XLSX_MAX_DECIMALS + 1) + 1, 0);
  if (n_decimals > 0)
    g_string_append_printf (code, ".%0*d", n_decimals, 0);
}

static void
append_own_formats (const GstRowXlsxStyleTable *self, GString *xml)
{
  g_autoptr (GString) list = g_string_new (NULL);
  guint count = 0;

  for (GstRowXlsxShow show = 0; show < GST_ROW_XLSX_N_SHOWS; show++) {
    if (number_format (show) < FIRST_OWN_FORMAT || !is_used (self, show))
      continue;
    count++;
    g_string_append_printf (
        list, "<numFmt numFmtId=\"%u\" formatCode=\"", number_format (show));
    if (show < GST_ROW_XLSX_SHOW_FIXED)
      g_string_append (list, codes[show]);
    else
      append_zeros (list, (int) (show - GST_ROW_XLSX_SHOW_FIXED));
    g_string_append (list, "\"/>");
  }
  if (count > 0)
    g_string_append_printf (xml, "<numFmts count=\"%u\">%s</numFmts>", count, list->str);
}

char *
gst_row_xlsx_style_table_to_xml (const GstRowXlsxStyleTable *self)
{
  GString *xml = g_string_new ("<styleSheet " GST_ROW_XLSX_MAIN_XMLNS ">");

  append_own_formats (self, xml);
  g_string_append_printf (xml,
      FONTS_AND_FILLS
      "<borders count=\"1\"><border><left/><right/><top/><bottom/><diagonal/></border>"
      "</borders><cellStyleXfs count=\"1\">"
      "<xf numFmtId=\"0\" fontId=\"0\" fillId=\"0\" borderId=\"0\"/></cellStyleXfs>"
      "<cellXfs count=\"%u\">"
      "<xf numFmtId=\"0\" fontId=\"0\" fillId=\"0\" borderId=\"0\" xfId=\"0\"/>",
      self->n_used + 1);
  for (guint i = 0; i < self->n_used; i++)
    g_string_append_printf (xml,
        "<xf numFmtId=\"%u\" fontId=\"%u\" fillId=\"%u\" borderId=\"0\" xfId=\"0\" "
        "applyNumberFormat=\"1\" applyFont=\"1\" applyFill=\"1\"/>",
        number_format (self->used[i].show), looks[self->used[i].look].font,
        looks[self->used[i].look].fill);
  g_string_append (xml,
      "</cellXfs><cellStyles count=\"1\">"
      "<cellStyle name=\"Normal\" xfId=\"0\" builtinId=\"0\"/></cellStyles></styleSheet>");
  return g_string_free (xml, FALSE);
}
