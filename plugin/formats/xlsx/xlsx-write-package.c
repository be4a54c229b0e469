/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* New sheets go to the end, since a workbook refers to its sheets by their places too. */
#include "formats/xlsx/xlsx-write-package.h"

#include "formats/xlsx/relations.h"
#include "formats/xlsx/sheet-name.h"
#include "formats/xlsx/sheet-references.h"
#include "formats/xlsx/xlsx-replace.h"
#include "formats/xlsx/xlsx-write-archive.h"
#include "formats/xlsx/xml-part.h"

struct _GstRowXlsxPackage {
  GstRowXlsxArchive *archive;
  GstRowParts *parts;
  char *path;            /* of the part that lists the sheets */
  GHashTable *relations; /* of that part, as they were */
  GstRowXmlNode *types, *links, *book, *sheets;
  GstRowXlsxStyleSheet *styles;
  guint last_link, last_sheet; /* numbers that ids have */
};

/* The path @name in the folder of the part @path. */
static char *
find_beside (const char *path, const char *name)
{
  const char *slash = strrchr (path, '/');

  return g_strdup_printf (
      "%.*s%s", slash != NULL ? (int) (slash + 1 - path) : 0, path, name);
}

static char *
find_links (const char *path)
{
  g_autofree char *base = g_path_get_basename (path);
  g_autofree char *name = g_strconcat ("_rels/", base, ".rels", NULL);

  return find_beside (path, name);
}

/* Parts */

static void
remove_type (GstRowXlsxPackage *self, const char *path)
{
  for (guint i = 0; i < self->types->children->len; i++) {
    const char *name = gst_row_xml_node_get (self->types->children->pdata[i], "PartName");

    if (*name == '/' && g_ascii_strcasecmp (name + 1, path) == 0)
      gst_row_xml_node_remove (self->types->children->pdata[i]);
  }
}

/* Lists a new part of this @kind, and returns its path: @stem and the first number that
 * is free. The id of its link has the number last_link. */
static char *
list_part (GstRowXlsxPackage *self, const char *kind, const char *stem, guint number)
{
  g_autofree char *name = NULL, *type = NULL, *link = NULL;
  char *path = NULL;

  do {
    g_free (name);
    g_free (path);
    /* With this precision, 0 has no digit. */
    name = g_strdup_printf ("%s%.0u.xml", stem, number++);
    path = find_beside (self->path, name);
  } while (gst_row_xlsx_archive_find (self->archive, path) != NULL);
  type = g_markup_printf_escaped (
      "<Override PartName=\"/%s\" ContentType=\"" GST_ROW_XLSX_CONTENT "%s+xml\"/>", path,
      kind);
  link = g_strdup_printf ("<Relationship Id=\"rId%u\" Type=\"" GST_ROW_XLSX_RELATION
                          "/%s\" Target=\"%s\"/>",
      ++self->last_link, kind, name);
  remove_type (self, path);
  gst_row_xml_node_append (self->types, type);
  gst_row_xml_node_append (self->links, link);
  return path;
}

/* Opening */

/* The greatest number that follows @prefix in this attribute of a child. */
static guint
find_last_id (const GstRowXmlNode *list, const char *attribute, const char *prefix)
{
  guint last = 0, number;

  for (guint i = 0; i < list->children->len; i++) {
    const char *id = gst_row_xml_node_get (list->children->pdata[i], attribute);

    if (g_str_has_prefix (id, prefix) &&
        gst_row_xml_parse_index (id + strlen (prefix), &number))
      last = MAX (last, number);
  }
  return last;
}

static gboolean
refuse (const GstRowXlsxPackage *self, const char *cause, GError **error)
{
  return gst_row_fail (error, FORMAT, "{input:%s} %s.", self->parts->name, cause);
}

static gboolean
find_book (GstRowXlsxPackage *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GHashTable) relations =
      gst_row_relations_read (self->parts, self->archive->paths, "", cancellable, error);
  const GstRowRelation *book;

  if (relations == NULL)
    return FALSE;
  book = gst_row_relations_find (relations, "officeDocument");
  if (book == NULL || book->path == NULL || g_str_has_suffix (book->path, ".bin"))
    return refuse (self, "is not an xlsx workbook", error);
  if (gst_row_relations_find (relations, "origin") != NULL)
    return refuse (self, "has a digital signature, which a change would break", error);
  self->path = g_strdup (book->path);
  self->relations = gst_row_relations_read (
      self->parts, self->archive->paths, self->path, cancellable, error);
  return self->relations != NULL;
}

/* An attribute of the workbook's element @name, or "". */
static const char *
get_setting (const GstRowXlsxPackage *self, const char *name, const char *attribute)
{
  const GstRowXmlNode *node = gst_row_xml_node_find (self->book, name);

  return node != NULL ? gst_row_xml_node_get (node, attribute) : "";
}

static gboolean
is_set (const GstRowXlsxPackage *self, const char *name, const char *attribute)
{
  const GstRowXmlNode *node = gst_row_xml_node_find (self->book, name);

  return node != NULL && gst_row_xml_is_set ((const char **) node->attributes, attribute);
}

static gboolean
open_lists (GstRowXlsxPackage *self, GCancellable *cancellable, GError **error)
{
  g_autofree char *links = find_links (self->path);
  const char *const paths[] = { "[Content_Types].xml", links, self->path };
  GstRowXmlNode **roots[] = { &self->types, &self->links, &self->book };

  for (guint i = 0; i < G_N_ELEMENTS (paths); i++)
    if ((*roots[i] = gst_row_xlsx_archive_edit (
             self->archive, paths[i], cancellable, error)) == NULL)
      return FALSE;
  if ((self->sheets = gst_row_xml_node_find (self->book, "sheets")) == NULL)
    return refuse (self, "is not an xlsx workbook", error);
  if (!g_strv_contains ((const char *const *) self->book->attributes, GST_ROW_XLSX_MAIN))
    return refuse (self, "is saved as Strict Open XML", error);
  if (*get_setting (self, "fileSharing", "hashValue") != '\0' ||
      *get_setting (self, "fileSharing", "reservationPassword") != '\0')
    return refuse (self, "has a password for changes", error);
  if (is_set (self, "workbookPr", "date1904"))
    return refuse (self, "counts its dates from 1904", error);
  self->last_link = find_last_id (self->links, "Id", "rId");
  self->last_sheet = find_last_id (self->sheets, "sheetId", "");
  return TRUE;
}

static gboolean
open_styles (GstRowXlsxPackage *self, GCancellable *cancellable, GError **error)
{
  const GstRowRelation *old = gst_row_relations_find (self->relations, "styles");
  g_autofree char *path =
      old != NULL ? g_strdup (old->path) : list_part (self, "styles", "styles", 0);
  GstRowXmlNode *root;

  if (path == NULL)
    return refuse (self, "is damaged: its styles are missing", error);
  if (old == NULL)
    gst_row_xlsx_archive_add (self->archive, path, gst_row_xlsx_blank_styles);
  if ((root = gst_row_xlsx_archive_edit (self->archive, path, cancellable, error)) ==
      NULL)
    return FALSE;
  self->styles = gst_row_xlsx_style_sheet_new (root);
  return self->styles != NULL || refuse (self, "has an incomplete list of styles", error);
}

static gboolean
fail_to_add (GError **error)
{
  gst_row_error_prepend (error, "no sheet can be added: ");
  return gst_row_error_advise (error, "Write to another file.");
}

GstRowXlsxPackage *
gst_row_xlsx_package_new (const char *path, GCancellable *cancellable, GError **error)
{
  g_autoptr (GstRowXlsxPackage) self = g_new0 (GstRowXlsxPackage, 1);

  self->archive = gst_row_xlsx_archive_new (path, cancellable, error);
  self->parts = (GstRowParts *) self->archive;
  if (self->archive != NULL && find_book (self, cancellable, error) &&
      open_lists (self, cancellable, error) && open_styles (self, cancellable, error))
    return g_steal_pointer (&self);
  fail_to_add (error);
  return NULL;
}

void
gst_row_xlsx_package_free (GstRowXlsxPackage *self)
{
  g_clear_pointer (&self->styles, gst_row_xlsx_style_sheet_free);
  g_clear_pointer (&self->relations, g_hash_table_unref);
  g_clear_pointer (&self->archive, gst_row_xlsx_archive_free);
  g_free (self->path);
  g_free (self);
}

/* Sheets that are there */

static const GstRowXmlNode *
find_sheet (const GstRowXlsxPackage *self, const char *title)
{
  for (guint i = 0; i < self->sheets->children->len; i++)
    if (gst_row_sheet_names_match (
            gst_row_xml_node_get (self->sheets->children->pdata[i], "name"), title))
      return self->sheets->children->pdata[i];
  return NULL;
}

/* NULL if it has no cells, as a chart sheet. */
static const char *
find_cells (const GstRowXlsxPackage *self, const GstRowXmlNode *sheet)
{
  const GstRowRelation *relation =
      g_hash_table_lookup (self->relations, gst_row_xml_node_get (sheet, "id"));

  return relation != NULL && g_str_equal (relation->type, "worksheet") ? relation->path
                                                                       : NULL;
}

gboolean
gst_row_xlsx_package_check (GstRowXlsxPackage *self, const char *title,
    gboolean *replaces, GCancellable *cancellable, GError **error)
{
  const GstRowXmlNode *old = find_sheet (self, title);

  *replaces = old != NULL;
  if (old == NULL && is_set (self, "workbookProtection", "lockStructure"))
    return gst_row_fail (error, IO,
        "{input:%s} is protected against new sheets.\n"
        "Unprotect the workbook, or write to another file.",
        self->parts->name);
  return old == NULL ||
      gst_row_xlsx_check_sheet_replacement (self->parts, find_cells (self, old),
          gst_row_xml_node_get (old, "name"), title, cancellable, error);
}

static gboolean
is_replaced (const GstRowXmlNode *sheet, const GPtrArray *tabs)
{
  for (guint i = 0; i < tabs->len; i++)
    if (g_str_equal (((GstRowXlsxTab *) tabs->pdata[i])->title,
            gst_row_xml_node_get (sheet, "name")))
      return TRUE;
  return FALSE;
}

/* Spreadsheet programs drop both marks when they save. */
static void
ask_for_computing (GstRowXlsxPackage *self)
{
  /* The element, and those that stand before it. */
  static const char *const names[] = { "calcPr", "definedNames", "externalReferences",
    "functionGroups", "sheets" };
  GstRowXmlNode *node = NULL;

  for (guint i = 0; node == NULL && i < G_N_ELEMENTS (names); i++)
    node = gst_row_xml_node_find (self->book, names[i]);
  if (!g_str_equal (node->name, "calcPr")) {
    gst_row_xml_node_insert_after (
        node, "<calcPr fullCalcOnLoad=\"1\" calcCompleted=\"0\"/>");
    return;
  }
  gst_row_xml_node_set (node, "fullCalcOnLoad", "1");
  gst_row_xml_node_set (node, "calcCompleted", "0");
}

/* Sets *@is_stale if what stays has formulas that refer to the sheet @title. */
static gboolean
find_references (GstRowXlsxPackage *self, const char *title, const GPtrArray *tabs,
    gboolean *is_stale, GCancellable *cancellable, GError **error)
{
  if (!gst_row_sheet_find_reference (
          self->parts, self->path, title, is_stale, cancellable, error))
    return FALSE;
  for (guint i = 0; !*is_stale && i < self->sheets->children->len; i++) {
    const GstRowXmlNode *sheet = self->sheets->children->pdata[i];
    const char *path = find_cells (self, sheet);

    if (path != NULL && !is_replaced (sheet, tabs) &&
        !gst_row_sheet_find_reference (
            self->parts, path, title, is_stale, cancellable, error))
      return FALSE;
  }
  return TRUE;
}

/* An old print area would leave new rows off the paper. */
static void
remove_layout_names (GstRowXlsxPackage *self, const GstRowXmlNode *sheet)
{
  const GstRowXmlNode *names = gst_row_xml_node_find (self->book, "definedNames");
  guint place;

  for (guint i = 0; names != NULL && i < names->children->len; i++) {
    GstRowXmlNode *name = names->children->pdata[i];

    if (gst_row_sheet_is_layout_name (gst_row_xml_node_get (name, "name")) &&
        gst_row_xml_parse_index (gst_row_xml_node_get (name, "localSheetId"), &place) &&
        place < self->sheets->children->len &&
        self->sheets->children->pdata[place] == sheet)
      gst_row_xml_node_remove (name);
  }
}

/* Does all that needs the old sheets, and lists those whose formulas go out of date. */
static gboolean
prepare_replacing (GstRowXlsxPackage *self, const GPtrArray *tabs, GStrvBuilder *used,
    GCancellable *cancellable, GError **error)
{
  for (guint i = 0; i < tabs->len; i++) {
    const GstRowXlsxTab *tab = tabs->pdata[i];
    gboolean replaces, is_stale = FALSE;

    if (!gst_row_xlsx_package_check (self, tab->title, &replaces, cancellable, error))
      return FALSE;
    if (!replaces)
      continue;
    if (tab->summary_header != NULL &&
        !gst_row_xlsx_check_summary_replacement (
            self->parts, tab->title, tab->summary_header, cancellable, error))
      return FALSE;
    if (!find_references (self, tab->title, tabs, &is_stale, cancellable, error))
      return fail_to_add (error);
    if (is_stale)
      g_strv_builder_add (used, tab->title);
    remove_layout_names (self, find_sheet (self, tab->title));
  }
  return TRUE;
}

/* Packing */

static gboolean
declares_relations (const GstRowXmlNode *node)
{
  for (GStrv at = node->attributes; *at != NULL; at += 2)
    if (g_str_equal (at[0], "xmlns:r"))
      return g_str_equal (at[1], GST_ROW_XLSX_RELATION);
  return FALSE;
}

static char *
list_sheet (GstRowXlsxPackage *self, const char *title)
{
  char *path = list_part (self, "worksheet", "worksheets/sheet", 1);
  g_autofree char *name = g_markup_escape_text (title, -1);
  g_autofree char *xml = g_strdup_printf (
      "<sheet name=\"%s\" sheetId=\"%u\" r:id=\"rId%u\"%s/>", name, ++self->last_sheet,
      self->last_link,
      declares_relations (self->book) ? "" : " xmlns:r=\"" GST_ROW_XLSX_RELATION "\"");

  gst_row_xml_node_append (self->sheets, xml);
  return path;
}

static gboolean
put_sheet (GstRowXlsxPackage *self, const GstRowXlsxTab *tab, GCancellable *cancellable,
    GError **error)
{
  const GstRowXmlNode *old = find_sheet (self, tab->title);
  g_autofree char *path =
      old != NULL ? g_strdup (find_cells (self, old)) : list_sheet (self, tab->title);
  g_autofree char *links = find_links (path);
  GstRowReader *part =
      gst_row_sheet_writer_open (tab->writer, path, self->styles, cancellable, error);

  if (part == NULL)
    return FALSE;
  remove_type (self, links);
  gst_row_xlsx_archive_remove (self->archive, links);
  gst_row_xlsx_archive_put (self->archive, part);
  return TRUE;
}

GstRowOutput *
gst_row_xlsx_package_pack (GstRowXlsxPackage *self, const GPtrArray *tabs,
    const GstRowWarnings *warnings, GCancellable *cancellable, GError **error)
{
  g_autoptr (GStrvBuilder) used = g_strv_builder_new ();
  g_auto (GStrv) titles = NULL;

  if (!prepare_replacing (self, tabs, used, cancellable, error))
    return NULL;
  for (guint i = 0; i < tabs->len; i++)
    if (!put_sheet (self, tabs->pdata[i], cancellable, error))
      return NULL;
  if (!gst_row_xlsx_style_sheet_finish (self->styles, error))
    return NULL;
  /* A sheet's view refers to it. */
  if (gst_row_xml_node_find (self->book, "bookViews") == NULL)
    gst_row_xml_node_insert_before (
        self->sheets, "<bookViews><workbookView/></bookViews>");
  titles = g_strv_builder_end (used);
  if (*titles != NULL) {
    g_autofree char *list = gst_row_quote_list ((const char *const *) titles);

    ask_for_computing (self);
    gst_row_warn (warnings,
        "{input:%s} has formulas that refer to %s, and they still have their old values.\n"
        "Excel computes them when it opens the file. In LibreOffice, choose Recalculate Hard.",
        self->parts->name, list);
  }
  return gst_row_xlsx_archive_pack (self->archive, error);
}
