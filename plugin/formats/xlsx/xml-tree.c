/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/xml-tree.h"

#include "formats/xlsx/xml-part.h"

#define MAX_LEVEL 3
#define CHUNK_SIZE (64 << 10)

/* Excel's most styles take about half of it. The message repeats it. */
#define MAX_SIZE ((gsize) 32 << 20)

typedef struct {
  GstRowXml parent;
  GstRowXmlTree *tree;
  GstRowXmlNode *open[MAX_LEVEL + 1]; /* by depth */
} Parser;

static void
free_text (GString *text)
{
  if (text != NULL)
    g_string_free (text, TRUE);
}

static void
free_node (gpointer node)
{
  GstRowXmlNode *self = node;

  g_free (self->name);
  g_strfreev (self->attributes);
  g_ptr_array_unref (self->children);
  g_free (self->prefix);
  free_text (self->before);
  free_text (self->appended);
  free_text (self->after);
  g_free (self);
}

void
gst_row_xml_tree_free (GstRowXmlTree *self)
{
  g_clear_pointer (&self->root, free_node);
  free_text (self->text);
  g_free (self);
}

/* Reading */

static gboolean
is_empty_tag (const GstRowXmlNode *self)
{
  return self->content[-2] == '/';
}

static gboolean
start (GstRowXml *xml, const char *name, const char **attributes, GError **error)
{
  Parser *self = (Parser *) xml;
  GstRowXmlNode *node;

  if (xml->depth > MAX_LEVEL)
    return TRUE;
  if (xml->depth == 1 && self->tree->root != NULL)
    return gst_row_xml_fail (xml, "it has several roots", error);
  self->open[xml->depth] = node = g_new0 (GstRowXmlNode, 1);
  node->name = g_strdup (name);
  node->attributes = g_strdupv ((char **) attributes);
  node->children = g_ptr_array_new_with_free_func (free_node);
  node->start = self->tree->text->str + XML_GetCurrentByteIndex (xml->parser);
  node->content = node->start + XML_GetCurrentByteCount (xml->parser);
  node->content_end = node->end = node->content;
  node->prefix =
      g_strndup (node->start + 1, strcspn (node->start + 1, " \t\r\n/>") - strlen (name));
  if (xml->depth > 1)
    g_ptr_array_add (self->open[xml->depth - 1]->children, node);
  else
    self->tree->root = node;
  return TRUE;
}

static gboolean
end (GstRowXml *xml, const char *name, GError **error)
{
  Parser *self = (Parser *) xml;
  GstRowXmlNode *node = xml->depth <= MAX_LEVEL ? self->open[xml->depth] : NULL;

  if (node != NULL && !is_empty_tag (node)) {
    node->content_end = self->tree->text->str + XML_GetCurrentByteIndex (xml->parser);
    node->end = node->content_end + XML_GetCurrentByteCount (xml->parser);
  }
  return TRUE;
}

static gboolean
read_text (GstRowXml *xml, GString *text, GCancellable *cancellable, GError **error)
{
  g_autofree char *chunk = g_malloc (CHUNK_SIZE);
  gssize count;

  while (
      (count = xml->bytes->read (xml->bytes, chunk, CHUNK_SIZE, cancellable, error)) > 0)
    if (g_string_append_len (text, chunk, count)->len > MAX_SIZE)
      return gst_row_fail (error, LIMIT,
          "{input:%s}: its part %s has more than 32 MiB, which is the limit.", xml->input,
          xml->path);
  return count == 0;
}

static gboolean
check_encoding (const GstRowXml *xml, const GString *text, GError **error)
{
  return (!xml->has_other_encoding && g_utf8_validate_len (text->str, text->len, NULL)) ||
      gst_row_fail (
          error, FORMAT, "{input:%s}: its part %s is not UTF-8.", xml->input, xml->path);
}

GstRowXmlTree *
gst_row_xml_tree_read (
    GstRowParts *parts, const char *path, GCancellable *cancellable, GError **error)
{
  g_autoptr (GstRowXmlTree) self = g_new0 (GstRowXmlTree, 1);
  Parser parser = { { start, end }, self };
  GstRowXml *xml = &parser.parent;
  GString *text = self->text = g_string_new (NULL);
  /* The bytes are checked before they are parsed, and the declaration afterwards. */
  gboolean is_read = gst_row_xml_open (xml, parts, path, error) &&
      read_text (xml, text, cancellable, error) && check_encoding (xml, text, error) &&
      gst_row_xml_feed (xml, text->str, text->len, TRUE, error) &&
      check_encoding (xml, text, error) &&
      (self->root != NULL || gst_row_xml_fail (xml, "it is empty", error));

  gst_row_xml_clear (xml);
  return is_read ? g_steal_pointer (&self) : NULL;
}

GstRowXmlNode *
gst_row_xml_node_find (const GstRowXmlNode *self, const char *name)
{
  for (guint i = 0; i < self->children->len; i++)
    if (g_str_equal (((GstRowXmlNode *) self->children->pdata[i])->name, name))
      return self->children->pdata[i];
  return NULL;
}

const char *
gst_row_xml_node_get (const GstRowXmlNode *self, const char *attribute)
{
  const char *value = gst_row_xml_find ((const char **) self->attributes, attribute);

  return value != NULL ? value : "";
}

char *
gst_row_xml_node_dup_content (const GstRowXmlNode *self)
{
  return g_strndup (self->content, self->content_end - self->content);
}

/* Editing */

void
gst_row_xml_node_set (GstRowXmlNode *self, const char *attribute, const char *value)
{
  g_autoptr (GStrvBuilder) list = g_strv_builder_new ();
  gboolean is_new = TRUE;

  for (GStrv at = self->attributes; *at != NULL; at += 2) {
    g_strv_builder_add_many (
        list, at[0], g_str_equal (at[0], attribute) ? value : at[1], NULL);
    is_new &= !g_str_equal (at[0], attribute);
  }
  if (is_new)
    g_strv_builder_add_many (list, attribute, value, NULL);
  g_strfreev (self->attributes);
  self->attributes = g_strv_builder_end (list);
  self->has_new_attributes = TRUE;
}

void
gst_row_xml_node_remove (GstRowXmlNode *self)
{
  self->is_removed = TRUE;
}

static void
add_prefixed (const GstRowXmlNode *self, const char *xml, GString **out)
{
  if (*out == NULL)
    *out = g_string_new (NULL);
  for (const char *at = xml; *at != '\0'; at++) {
    g_string_append_c (*out, *at);
    if (*at == '<' ? at[1] != '/' : *at == '/' && at[-1] == '<')
      g_string_append (*out, self->prefix);
  }
}

gboolean
gst_row_xml_node_equals (const GstRowXmlNode *self, const char *xml)
{
  g_autoptr (GString) text = NULL;

  add_prefixed (self, xml, &text);
  return text->len == (gsize) (self->end - self->start) &&
      memcmp (text->str, self->start, text->len) == 0;
}

void
gst_row_xml_node_insert_before (GstRowXmlNode *self, const char *xml)
{
  add_prefixed (self, xml, &self->before);
}

void
gst_row_xml_node_insert_after (GstRowXmlNode *self, const char *xml)
{
  add_prefixed (self, xml, &self->after);
}

void
gst_row_xml_node_append (GstRowXmlNode *self, const char *xml)
{
  add_prefixed (self, xml, &self->appended);
}

/* Writing */

static void
write_range (const char *from, const char *to, GString *out)
{
  g_string_append_len (out, from, to - from);
}

static void
write_inserted (const GString *text, GString *out)
{
  if (text != NULL)
    g_string_append (out, text->str);
}

static void
write_start_tag (const GstRowXmlNode *self, GString *out)
{
  g_string_append_printf (out, "<%s%s", self->prefix, self->name);
  for (GStrv at = self->attributes; *at != NULL; at += 2) {
    g_autofree char *value = g_markup_escape_text (at[1], -1);

    g_string_append_printf (out, " %s=\"%s\"", at[0], value);
  }
  g_string_append_c (out, '>');
}

static void
write_element (const GstRowXmlNode *self, GString *out)
{
  const gboolean has_new_tags = self->has_new_attributes || self->appended != NULL;
  const char *at = has_new_tags ? self->content : self->start;

  if (has_new_tags)
    write_start_tag (self, out);
  for (guint i = 0; i < self->children->len; i++) {
    const GstRowXmlNode *child = self->children->pdata[i];

    write_range (at, child->start, out);
    write_inserted (child->before, out);
    if (!child->is_removed)
      write_element (child, out);
    write_inserted (child->after, out);
    at = child->end;
  }
  write_range (at, has_new_tags ? self->content_end : self->end, out);
  write_inserted (self->appended, out);
  if (has_new_tags)
    g_string_append_printf (out, "</%s%s>", self->prefix, self->name);
}

char *
gst_row_xml_tree_write (const GstRowXmlTree *self)
{
  GString *out = g_string_new (NULL);

  write_range (self->text->str, self->root->start, out);
  write_element (self->root, out);
  return g_string_free (g_string_append (out, self->root->end), FALSE);
}
