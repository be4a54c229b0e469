/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/sheet-references.h"

#include "formats/xlsx/xml-part.h"

/* As in Jan:Dec!A1, which also takes in the sheets between those two. */
#define SHEET_RANGE "[\\w.]:[\\w.]+!|'[^'!]+:[^'!]+'!"

typedef struct {
  GstRowXml parent;
  GRegex *reference;
  GString *formula;
  gboolean is_found;
} Parser;

/* Excel's own names, such as the print area, take no part in computing. */
static gboolean
is_users_name (const char **attributes)
{
  const char *name = gst_row_xml_find (attributes, "name");

  return name != NULL && !g_str_has_prefix (name, "_xlnm.");
}

static gboolean
start (GstRowXml *xml, const char *name, const char **attributes, GError **error)
{
  if (g_str_equal (name, "f") ||
      (g_str_equal (name, "definedName") && is_users_name (attributes)))
    xml->text = ((Parser *) xml)->formula;
  return TRUE;
}

static gboolean
end (GstRowXml *xml, const char *name, GError **error)
{
  Parser *self = (Parser *) xml;

  if (!self->is_found && memchr (self->formula->str, '!', self->formula->len) != NULL)
    self->is_found = g_regex_match (self->reference, self->formula->str, 0, NULL);
  g_string_truncate (self->formula, 0);
  return TRUE;
}

static GRegex *
compile_reference (const char *name)
{
  g_autofree char *escaped = g_regex_escape_string (name, -1);
  g_autoptr (GString) pattern = g_string_new (escaped);

  g_string_replace (pattern, "'", "''", 0);
  g_string_prepend (pattern, "(?<![\\w.])");
  g_string_append (pattern, "'?!|" SHEET_RANGE);
  return g_regex_new (pattern->str, G_REGEX_CASELESS, 0, NULL);
}

gboolean
gst_row_sheet_find_reference (GstRowParts *parts, const char *path, const char *name,
    gboolean *is_found, GCancellable *cancellable, GError **error)
{
  g_autoptr (GRegex) reference = compile_reference (name);
  g_autoptr (GString) formula = g_string_new (NULL);
  Parser parser = { { start, end }, reference, formula };

  if (!gst_row_xml_read (&parser.parent, parts, path, 0, cancellable, error))
    return FALSE;
  *is_found |= parser.is_found;
  return TRUE;
}
