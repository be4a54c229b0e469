/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A cell's vm leads through two lists of the metadata part to a rich value. That is a
 * list of texts, and its structure has their names. */
#include "formats/xlsx/rich-values.h"

#include "formats/xlsx/xml-part.h"

#define NO_TEXT "[rich value]"
#define PICTURE "[picture]"

/* Each list is a GPtrArray of texts. */
typedef struct {
  GstRowXml parent;
  GPtrArray *structures; /* lists: the type, and then the names */
  GPtrArray *values;     /* lists: the structure's number, and then the texts */
  GPtrArray *records;    /* for each vm, the number of a block */
  GPtrArray *blocks;     /* for each, the number of a value */
  GPtrArray *open;       /* the list that the elements at hand add to, or NULL */
  GString *text;
} Parser;

static void
add (GPtrArray *list, const char *text)
{
  g_ptr_array_add (list, g_strdup (text != NULL ? text : ""));
}

static GPtrArray *
add_list (GPtrArray *lists, const char *first)
{
  GPtrArray *list = g_ptr_array_new_with_free_func (g_free);

  add (list, first);
  g_ptr_array_add (lists, list);
  return list;
}

static GPtrArray *
open_list (Parser *self, const char *name, const char **attributes)
{
  if (g_str_equal (name, "s"))
    return add_list (self->structures, gst_row_xml_find (attributes, "t"));
  if (g_str_equal (name, "rv"))
    return add_list (self->values, gst_row_xml_find (attributes, "s"));
  if (g_str_equal (name, "valueMetadata"))
    return self->records;
  return g_strcmp0 (gst_row_xml_find (attributes, "name"), "XLRICHVALUE") == 0
      ? self->blocks
      : NULL;
}

static gboolean
start (GstRowXml *xml, const char *name, const char **attributes, GError **error)
{
  Parser *self = (Parser *) xml;

  if (xml->depth <= 2)
    self->open = xml->depth == 2 ? open_list (self, name, attributes) : NULL;
  else if (self->open == NULL)
    return TRUE;
  else if (g_str_equal (name, "k"))
    add (self->open, gst_row_xml_find (attributes, "n"));
  else if (g_str_equal (name, "rc"))
    add (self->open, gst_row_xml_find (attributes, "v"));
  else if (g_str_equal (name, "rvb"))
    add (self->open, gst_row_xml_find (attributes, "i"));
  else if (g_str_equal (name, "v"))
    xml->text = g_string_truncate (self->text, 0);
  return TRUE;
}

static gboolean
end (GstRowXml *xml, const char *name, GError **error)
{
  Parser *self = (Parser *) xml;

  if (self->open != NULL && g_str_equal (name, "v"))
    add (self->open, self->text->str);
  return TRUE;
}

/* The item with this @number, or NULL. */
static gpointer
follow (const GPtrArray *list, const char *number)
{
  guint index;

  return gst_row_xml_parse_index (number, &index) && index < list->len
      ? list->pdata[index]
      : NULL;
}

static const GPtrArray *
get_structure (const Parser *self, const GPtrArray *value)
{
  return value != NULL ? follow (self->structures, value->pdata[0]) : NULL;
}

static char *
get_field (const Parser *self, const GPtrArray *value, const char *name)
{
  const GPtrArray *names = get_structure (self, value);

  for (guint i = 1; names != NULL && i < MIN (names->len, value->len); i++)
    if (g_str_equal (names->pdata[i], name))
      return value->pdata[i];
  return NULL;
}

/* The texts are shared, since many records may lead to one. */
static char *
describe (const Parser *self, const GPtrArray *value)
{
  const GPtrArray *names = get_structure (self, value);
  const char *type = names != NULL ? names->pdata[0] : "";
  /* A linked value has its fields in another. */
  const GPtrArray *core = follow (self->values, get_field (self, value, "%cvi"));
  const char *text = get_field (self, core != NULL ? core : value, "_DisplayString");

  if (g_str_equal (type, "_error"))
    return NULL;
  if (text == NULL)
    text = get_field (self, value, "Text");
  if (text == NULL || *text == '\0')
    text = strcasestr (type, "image") != NULL ? PICTURE : NO_TEXT;
  return g_ref_string_new_intern (text);
}

static void
release (gpointer text)
{
  if (text != NULL)
    g_ref_string_release (text);
}

gboolean
gst_row_rich_values_read (GPtrArray *texts, GstRowParts *parts, GHashTable *relations,
    GCancellable *cancellable, GError **error)
{
  static const char *const types[] = { "rdRichValue", "rdRichValueStructure",
    "sheetMetadata" };
  g_autoptr (GPtrArray) structures =
      g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);
  g_autoptr (GPtrArray) values =
      g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);
  g_autoptr (GPtrArray) records = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) blocks = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GString) text = g_string_new (NULL);
  const Parser found = { { start, end }, structures, values, records, blocks, NULL,
    text };

  for (guint i = 0; i < G_N_ELEMENTS (types); i++) {
    const GstRowRelation *part = gst_row_relations_find (relations, types[i]);
    Parser parser = found;

    if (part == NULL || part->path == NULL)
      return TRUE;
    if (!gst_row_xml_read (&parser.parent, parts, part->path, GST_ROW_XML_MAX_DESCRIPTION,
            cancellable, error))
      return FALSE;
  }
  g_ptr_array_set_free_func (texts, release);
  for (guint i = 0; i < records->len; i++)
    g_ptr_array_add (
        texts, describe (&found, follow (values, follow (blocks, records->pdata[i]))));
  return TRUE;
}

const char *
gst_row_rich_values_get (const GPtrArray *texts, guint metadata)
{
  return metadata <= texts->len ? texts->pdata[metadata - 1] : NO_TEXT;
}
