/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/sheet-references.h"

#include "formats/xlsx/xml-part.h"

/* As in Jan:Dec!A1, which also takes in the sheets between those two. INDIRECT makes a
 * reference of any text. */
#define UNNAMED_SHEET "[\\w.]:[\\w.]+!|'[^'!]+:[^'!]+'!|INDIRECT\\("

/* Also a table's cells, other than those in the formula's own row. */
#define ANY_SHEET "!|INDIRECT\\(|\\w\\[(?!\\[#This Row])"

typedef struct {
  GstRowXml parent;
  GRegex *reference;
  GHashTable *names; /* that count as references, case-folded; or NULL */
  GString *formula;
  gboolean is_found;
} Parser;

gboolean
gst_row_sheet_is_layout_name (const char *name)
{
  static const char *const names[] = { "_xlnm._FilterDatabase", "_xlnm.Print_Area",
    "_xlnm.Print_Titles", NULL };

  return g_strv_contains (names, name);
}

/* The name that this element defines for use in formulas, or NULL. */
static const char *
find_defined_name (const char *element, const char **attributes)
{
  const char *name =
      g_str_equal (element, "definedName") ? gst_row_xml_find (attributes, "name") : NULL;

  return name != NULL && !gst_row_sheet_is_layout_name (name) ? name : NULL;
}

static gboolean
start (GstRowXml *xml, const char *name, const char **attributes, GError **error)
{
  if ((xml->depth == GST_ROW_FORMULA_DEPTH && g_str_equal (name, "f")) ||
      find_defined_name (name, attributes) != NULL)
    xml->text = ((Parser *) xml)->formula;
  return TRUE;
}

static gboolean
has_name (const char *formula, GHashTable *names)
{
  g_autofree char *folded = g_utf8_casefold (formula, -1);
  char *rest = folded;

  while (rest != NULL)
    if (g_hash_table_contains (names, strsep (&rest, " \t\r\n+-*/^&=<>%(){},;:#@")))
      return TRUE;
  return FALSE;
}

static gboolean
end (GstRowXml *xml, const char *name, GError **error)
{
  Parser *self = (Parser *) xml;
  const char *formula = self->formula->str;

  if (!self->is_found && *formula != '\0')
    self->is_found = g_regex_match (self->reference, formula, 0, NULL) ||
        (self->names != NULL && has_name (formula, self->names));
  g_string_truncate (self->formula, 0);
  return TRUE;
}

static gboolean
search (GstRowParts *parts, const char *path, const char *pattern, GHashTable *names,
    gboolean *is_found, GCancellable *cancellable, GError **error)
{
  static const char *const words[] = { GST_ROW_FORMULA_END, "definedName", NULL };
  g_autoptr (GRegex) reference = g_regex_new (pattern, G_REGEX_CASELESS, 0, NULL);
  g_autoptr (GString) formula = g_string_new (NULL);
  Parser parser = { { start, end }, reference, names, formula };

  if (!gst_row_xml_read_if_has (&parser.parent, parts, path, words, cancellable, error))
    return FALSE;
  *is_found |= parser.is_found;
  return TRUE;
}

gboolean
gst_row_sheet_find_reference (GstRowParts *parts, const char *path, const char *name,
    gboolean *is_found, GCancellable *cancellable, GError **error)
{
  g_autofree char *escaped = g_regex_escape_string (name, -1);
  g_autoptr (GString) pattern = g_string_new (escaped);

  g_string_replace (pattern, "'", "''", 0);
  g_string_prepend (pattern, "(?<![\\w.])");
  g_string_append (pattern, "'?!|" UNNAMED_SHEET);
  return search (parts, path, pattern->str, NULL, is_found, cancellable, error);
}

static gboolean
collect_name (GstRowXml *xml, const char *name, const char **attributes, GError **error)
{
  const char *defined = find_defined_name (name, attributes);

  if (defined != NULL)
    g_hash_table_add (((Parser *) xml)->names, g_utf8_casefold (defined, -1));
  return TRUE;
}

gboolean
gst_row_sheet_check_up_to_date (const GstRowWorkbook *book, const GstRowSheet *sheet,
    GCancellable *cancellable, GError **error)
{
  g_autoptr (GHashTable) names =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *quoted = gst_row_quote (sheet->name, -1);
  Parser parser = { { collect_name }, .names = names };
  gboolean is_found = FALSE;

  if (!book->is_out_of_date || book->trusts_saved_values)
    return TRUE;
  if (!gst_row_xml_read (
          &parser.parent, book->parts, book->path, 0, cancellable, error) ||
      !search (book->parts, sheet->path, ANY_SHEET, names, &is_found, cancellable, error))
    return FALSE;
  return !is_found ||
      gst_row_fail (error, FORMAT,
          "{input:%s} was not computed after its last change, so the formulas on %s may "
          "have old values.\n"
          "Save it in Excel, or in LibreOffice after Recalculate Hard. Or set "
          "{uncomputed-formulas=saved} if they are right.",
          book->parts->name, quoted);
}
