/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/styles.h"

#include "formats/xlsx/xml-part.h"

/* The formats that a workbook uses without defining them. From 27 to 36 and from 50 on
 * they are East Asian and Thai. */
static const struct {
  guint first, last;
  const char *like;
} built_in[] = {
  { 2, 2, "0.00" },
  { 14, 17, "d" },
  { 18, 21, "h" },
  { 22, 22, "d h" },
  { 27, 31, "d" },
  { 32, 33, "h" },
  { 34, 36, "d" },
  { 45, 45, "h" },
  { 46, 46, "[h]" },
  { 47, 47, "h" },
  { 50, 58, "d" },
  { 71, 74, "d" },
  { 75, 76, "h" },
  { 77, 77, "d h" },
  { 78, 78, "h" },
  { 79, 79, "[h]" },
  { 80, 80, "h" },
  { 81, 81, "d" },
};

typedef struct {
  GstRowXml parent;
  GHashTable *defined; /* from an id to its GstRowNumberFormat */
  GArray *ids;         /* of each style's format */
  gboolean is_in_formats;
  gboolean is_in_styles;
} Parser;

static GstRowNumberFormat *
find_format (GHashTable *by_id, guint id)
{
  GstRowNumberFormat *format = g_hash_table_lookup (by_id, GUINT_TO_POINTER (id));
  const char *code = "";

  if (format != NULL)
    return format;
  for (guint i = 0; i < G_N_ELEMENTS (built_in); i++)
    if (built_in[i].first <= id && id <= built_in[i].last)
      code = built_in[i].like;
  format = gst_row_number_format_parse (code);
  g_hash_table_insert (by_id, GUINT_TO_POINTER (id), format);
  return format;
}

static gboolean
start (GstRowXml *xml, const char *name, const char **attributes, GError **error)
{
  Parser *self = (Parser *) xml;
  const char *code = gst_row_xml_find (attributes, "formatCode");
  guint id;

  if (!gst_row_xml_parse_index (gst_row_xml_find (attributes, "numFmtId"), &id))
    id = 0;
  /* Conditional formats and named styles have elements of the same names. */
  if (xml->depth == 2) {
    self->is_in_formats = g_str_equal (name, "numFmts");
    self->is_in_styles = g_str_equal (name, "cellXfs");
  } else if (self->is_in_styles && g_str_equal (name, "xf")) {
    g_array_append_val (self->ids, id);
  } else if (self->is_in_formats && code != NULL) {
    g_hash_table_insert (
        self->defined, GUINT_TO_POINTER (id), gst_row_number_format_parse (code));
  }
  return TRUE;
}

void
gst_row_styles_init (GstRowStyles *self)
{
  self->by_id = g_hash_table_new_full (NULL, NULL, NULL, gst_row_number_format_free);
  self->by_style = g_ptr_array_new ();
}

void
gst_row_styles_clear (GstRowStyles *self)
{
  g_hash_table_unref (self->by_id);
  g_ptr_array_unref (self->by_style);
}

gboolean
gst_row_styles_read (GstRowStyles *self, GstRowParts *parts, const char *path,
    GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) ids = g_array_new (FALSE, FALSE, sizeof (guint));
  Parser parser = { { start }, self->by_id, ids };

  if (!gst_row_xml_read (
          &parser.parent, parts, path, GST_ROW_XML_MAX_DESCRIPTION, cancellable, error))
    return FALSE;
  for (guint i = 0; i < ids->len; i++)
    g_ptr_array_add (
        self->by_style, find_format (self->by_id, g_array_index (ids, guint, i)));
  return TRUE;
}
