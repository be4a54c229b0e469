/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/xlsx-write-styles.h"

#include "base/error.h"
#include "formats/xlsx/xlsx-write-part.h"
#include "formats/xlsx/xml-part.h"

/* Lower numbers are those of the built-in formats. */
#define FIRST_OWN_FORMAT 164

/* Excel's limit. The message repeats it. */
#define MAX_STYLES 65490

#define COLOR(rgb) "<color rgb=\"FF" rgb "\"/>"
#define FONT(shape, color) \
  "<font>" shape "<sz val=\"11\"/>" color \
  "<name val=\"Calibri\"/><family val=\"2\"/></font>"
#define PLAIN_FONT FONT ("", "")
#define FILL(rgb) \
  "<fill><patternFill patternType=\"solid\"><fgColor rgb=\"FF" rgb \
  "\"/></patternFill></fill>"

/* Excel reserves the first two fills. */
#define SECOND_FILL "<fill><patternFill patternType=\"gray125\"/></fill>"

const char gst_row_xlsx_blank_styles[] = GST_ROW_XLSX_DECLARATION
    "<styleSheet " GST_ROW_XLSX_MAIN_XMLNS "><fonts>" PLAIN_FONT "</fonts>"
    "<fills><fill><patternFill patternType=\"none\"/></fill></fills>"
    "<borders count=\"1\"><border><left/><right/><top/><bottom/><diagonal/></border>"
    "</borders><cellStyleXfs count=\"1\">"
    "<xf numFmtId=\"0\" fontId=\"0\" fillId=\"0\" borderId=\"0\"/></cellStyleXfs><cellXfs>"
    "<xf numFmtId=\"0\" fontId=\"0\" fillId=\"0\" borderId=\"0\" xfId=\"0\"/>"
    "</cellXfs><cellStyles count=\"1\">"
    "<cellStyle name=\"Normal\" xfId=\"0\" builtinId=\"0\"/></cellStyles></styleSheet>";

/* NULL stands for the workbook's first. */
static const struct {
  const char *font;
  const char *fill;
} looks[GST_ROW_XLSX_N_LOOKS] = {
  [GST_ROW_XLSX_LOOK_HEADER] = { FONT ("<b/>", ""), NULL },
  [GST_ROW_XLSX_LOOK_ADDED] = { NULL, FILL ("C6EFCE") },
  [GST_ROW_XLSX_LOOK_REMOVED] = { NULL, FILL ("FFC7CE") },
  [GST_ROW_XLSX_LOOK_CHANGED] = { NULL, FILL ("FFEB9C") },
  [GST_ROW_XLSX_LOOK_OLD_ROW] = { FONT ("<i/>", COLOR ("6B6B6B")), NULL },
  [GST_ROW_XLSX_LOOK_OLD_VALUE] = { FONT ("<strike/>", COLOR ("9C0006")),
      FILL ("FFF8DC") },
};

static const char *const codes[] = {
  [GST_ROW_XLSX_SHOW_GENERAL] = "General",
  [GST_ROW_XLSX_SHOW_TEXT] = "@",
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

/* The fonts, the fills, the number formats or the styles. */
typedef struct {
  GstRowXmlNode *node; /* NULL if there are no number formats so far */
  GPtrArray *added;    /* the XML of each new item */
} List;

struct _GstRowXlsxStyleSheet {
  GstRowXmlNode *root;
  List fonts, fills, formats, styles;
  GHashTable *codes; /* from a number format's id to its code */
  guint next_format;
};

static guint
count_old (const List *list)
{
  return list->node != NULL ? list->node->children->len : 0;
}

/* The place of @xml in @list. An item that is there is used again, so that the list does
 * not grow each time that a sheet is replaced. */
static guint
use_item (List *list, const char *xml)
{
  guint index;

  for (guint i = 0; i < count_old (list); i++)
    if (gst_row_xml_node_equals (list->node->children->pdata[i], xml))
      return i;
  if (!g_ptr_array_find_with_equal_func (list->added, xml, g_str_equal, &index)) {
    index = list->added->len;
    g_ptr_array_add (list->added, g_strdup (xml));
  }
  return count_old (list) + index;
}

static char *
spell_format (GstRowXlsxShow show)
{
  const int index = (int) show - GST_ROW_XLSX_SHOW_FIXED;
  const int n_digits = index / (GST_ROW_XLSX_MAX_DECIMALS + 1) + 1;
  const int n_decimals = index % (GST_ROW_XLSX_MAX_DECIMALS + 1);

  if (index < 0)
    return g_strdup (codes[show]);
  return n_decimals > 0 ? g_strdup_printf ("%0*d.%0*d", n_digits, 0, n_decimals, 0)
                        : g_strdup_printf ("%0*d", n_digits, 0);
}

static void
define_format (GstRowXlsxStyleSheet *self, guint id, const char *code)
{
  g_hash_table_insert (self->codes, GUINT_TO_POINTER (id), g_strdup (code));
  self->next_format = MAX (self->next_format, id + 1);
}

static guint
use_format (GstRowXlsxStyleSheet *self, GstRowXlsxShow show)
{
  g_autofree char *code = spell_format (show);
  guint found = self->next_format;
  gpointer id, own;
  GHashTableIter iter;

  g_hash_table_iter_init (&iter, self->codes);
  while (g_hash_table_iter_next (&iter, &id, &own))
    if (g_str_equal (own, code))
      found = MIN (found, GPOINTER_TO_UINT (id));
  if (found < self->next_format)
    return found;
  g_ptr_array_add (self->formats.added,
      g_strdup_printf ("<numFmt numFmtId=\"%u\" formatCode=\"%s\"/>", found, code));
  define_format (self, found, code);
  return found;
}

static guint
use_style (GstRowXlsxStyleSheet *self, GstRowXlsxLook look, GstRowXlsxShow show)
{
  const char *font = looks[look].font, *fill = looks[look].fill;
  g_autofree char *xml = g_strdup_printf (
      "<xf numFmtId=\"%u\" fontId=\"%u\" fillId=\"%u\" borderId=\"0\"%s "
      "applyNumberFormat=\"1\" applyFont=\"1\" applyFill=\"1\"/>",
      use_format (self, show), font != NULL ? use_item (&self->fonts, font) : 0,
      fill != NULL ? use_item (&self->fills, fill) : 0,
      gst_row_xml_node_find (self->root, "cellStyleXfs") != NULL ? " xfId=\"0\"" : "");

  return use_item (&self->styles, xml);
}

static guint
get_format_id (const GstRowXmlNode *node)
{
  guint id;

  return gst_row_xml_parse_index (gst_row_xml_node_get (node, "numFmtId"), &id) ? id : 0;
}

GArray *
gst_row_xlsx_style_sheet_add (
    GstRowXlsxStyleSheet *self, const GstRowXlsxStyleTable *table)
{
  GArray *numbers = g_array_new (FALSE, FALSE, sizeof (guint));
  /* A cell without a style has the first, which could show a number as a date. */
  const char *first = g_hash_table_lookup (self->codes,
      GUINT_TO_POINTER (get_format_id (self->styles.node->children->pdata[0])));
  guint number = g_strcmp0 (first, "General") == 0
      ? 0
      : use_style (self, GST_ROW_XLSX_LOOK_PLAIN, GST_ROW_XLSX_SHOW_GENERAL);

  g_array_append_val (numbers, number);
  for (guint i = 0; i < table->n_used; i++) {
    number = use_style (self, table->used[i].look, table->used[i].show);
    g_array_append_val (numbers, number);
  }
  return numbers;
}

static List
find_list (GstRowXmlNode *root, const char *name)
{
  return (List){ gst_row_xml_node_find (root, name),
    g_ptr_array_new_null_terminated (1, g_free, TRUE) };
}

/* Conditional formats define number formats too, outside of the list, and Excel gives an
 * id one meaning. */
static void
skip_used_ids (GstRowXlsxStyleSheet *self, const GstRowXmlNode *conditional)
{
  g_autofree char *xml = gst_row_xml_node_dup_content (conditional);

  for (const char *at = xml; (at = strstr (at, "numFmtId=")) != NULL; at++) {
    guint64 id = g_ascii_strtoull (at + strcspn (at, "0123456789"), NULL, 10);

    self->next_format = MAX (self->next_format, MIN (id, G_MAXINT) + 1);
  }
}

/* A workbook may define a built-in format anew. */
static void
read_formats (GstRowXlsxStyleSheet *self)
{
  const GstRowXmlNode *conditional = gst_row_xml_node_find (self->root, "dxfs");

  if (conditional != NULL)
    skip_used_ids (self, conditional);
  define_format (self, 0, "General");
  define_format (self, 1, "0");
  define_format (self, 2, "0.00");
  define_format (self, 49, "@");
  for (guint i = 0; i < count_old (&self->formats); i++) {
    const GstRowXmlNode *format = self->formats.node->children->pdata[i];

    define_format (
        self, get_format_id (format), gst_row_xml_node_get (format, "formatCode"));
  }
}

GstRowXlsxStyleSheet *
gst_row_xlsx_style_sheet_new (GstRowXmlNode *root)
{
  GstRowXlsxStyleSheet *self = g_new (GstRowXlsxStyleSheet, 1);

  *self = (GstRowXlsxStyleSheet){ root, find_list (root, "fonts"),
    find_list (root, "fills"), find_list (root, "numFmts"), find_list (root, "cellXfs"),
    g_hash_table_new_full (NULL, NULL, NULL, g_free), FIRST_OWN_FORMAT };
  if (count_old (&self->fonts) == 0 || count_old (&self->fills) == 0 ||
      count_old (&self->styles) == 0) {
    gst_row_xlsx_style_sheet_free (self);
    return NULL;
  }
  if (count_old (&self->fills) == 1)
    g_ptr_array_add (self->fills.added, g_strdup (SECOND_FILL));
  read_formats (self);
  return self;
}

static void
finish_list (GstRowXlsxStyleSheet *self, const List *list)
{
  g_autofree char *count = g_strdup_printf ("%u", count_old (list) + list->added->len);
  g_autofree char *items = NULL, *xml = NULL;

  if (list->added->len == 0)
    return;
  items = g_strjoinv ("", (GStrv) list->added->pdata);
  if (list->node != NULL) {
    gst_row_xml_node_append (list->node, items);
    gst_row_xml_node_set (list->node, "count", count);
    return;
  }
  xml = g_strdup_printf ("<numFmts count=\"%s\">%s</numFmts>", count, items);
  gst_row_xml_node_insert_before (self->fonts.node, xml);
}

gboolean
gst_row_xlsx_style_sheet_finish (GstRowXlsxStyleSheet *self, GError **error)
{
  finish_list (self, &self->formats);
  finish_list (self, &self->fonts);
  finish_list (self, &self->fills);
  finish_list (self, &self->styles);
  return self->styles.added->len == 0 ||
      count_old (&self->styles) + self->styles.added->len <= MAX_STYLES ||
      gst_row_fail (error, LIMIT,
          "the workbook would have more than the 65,490 styles that Excel holds.\n"
          "Write to another file.");
}

void
gst_row_xlsx_style_sheet_free (GstRowXlsxStyleSheet *self)
{
  g_ptr_array_unref (self->fonts.added);
  g_ptr_array_unref (self->fills.added);
  g_ptr_array_unref (self->formats.added);
  g_ptr_array_unref (self->styles.added);
  g_hash_table_unref (self->codes);
  g_free (self);
}
