/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/xml-part.h"

#include "row/record.h"

#define CHUNK_SIZE (64 << 10)
#define MAX_DEPTH 64
/* expat holds a tag whole, and scans it anew with each chunk. */
#define MAX_TAG_SIZE ((gsize) 4 << 20)

static const char *
drop_prefix (const char *name)
{
  for (const char *at = name; *at != '\0'; at++)
    if (*at == ':')
      return at + 1;
  return name;
}

const char *
gst_row_xml_find (const char **attributes, const char *name)
{
  for (; *attributes != NULL; attributes += 2)
    if (g_str_equal (drop_prefix (*attributes), name) &&
        !g_str_has_prefix (*attributes, "xmlns:"))
      return attributes[1];
  return NULL;
}

gboolean
gst_row_xml_is_set (const char **attributes, const char *name)
{
  const char *value = gst_row_xml_find (attributes, name);

  return g_strcmp0 (value, "1") == 0 || g_strcmp0 (value, "true") == 0;
}

gboolean
gst_row_xml_parse_index (const char *text, guint *index)
{
  guint64 value = 0;

  if (text == NULL || *text == '\0')
    return FALSE;
  for (; g_ascii_isdigit (*text) && value <= G_MAXINT; text++)
    value = 10 * value + (*text - '0');
  *index = value;
  return *text == '\0' && value <= G_MAXINT;
}

gboolean
gst_row_xml_fail (const GstRowXml *self, const char *cause, GError **error)
{
  return gst_row_fail (error, FORMAT,
      "{input:%s} is damaged, in its part %s: %s.\nSave or export it again.", self->input,
      self->path, cause);
}

static gboolean
fail_on_limit (const GstRowXml *self, const char *what, guint64 limit, const char *unit,
    GError **error)
{
  return gst_row_fail (error, LIMIT,
      "{input:%s}: its part %s has %s more than %" G_GUINT64_FORMAT
      " %s, which is the limit.\nSave the sheet as CSV.",
      self->input, self->path, what, limit, unit);
}

/* expat may call a handler even after it was stopped. */

static void
on_start (void *data, const char *name, const char **attributes)
{
  GstRowXml *self = data;

  if (self->error != NULL)
    return;
  self->unparsed = 0;
  if (++self->depth > MAX_DEPTH)
    fail_on_limit (self, "XML nested", MAX_DEPTH, "levels deep", &self->error);
  else if (self->start (self, drop_prefix (name), attributes, &self->error))
    return;
  XML_StopParser (self->parser, XML_FALSE);
}

static void
on_end (void *data, const char *name)
{
  GstRowXml *self = data;

  if (self->error != NULL)
    return;
  self->text = NULL;
  if (self->end != NULL && !self->end (self, drop_prefix (name), &self->error))
    XML_StopParser (self->parser, XML_FALSE);
  self->depth--;
}

static void
on_text (void *data, const char *text, int size)
{
  GstRowXml *self = data;

  self->unparsed = 0;
  if (self->text == NULL || self->error != NULL)
    return;
  g_string_append_len (self->text, text, size);
  if (self->text->len > GST_ROW_MAX_ROW_SIZE) {
    fail_on_limit (self, "a text of", GST_ROW_MAX_ROW_SIZE >> 20, "MiB", &self->error);
    XML_StopParser (self->parser, XML_FALSE);
  }
}

/* Entities can only be declared in a DTD. */
static void
on_doctype (void *data, const char *name, const char *system_id, const char *public_id,
    int has_subset)
{
  GstRowXml *self = data;

  gst_row_xml_fail (self, "it has a DTD, which no workbook may have", &self->error);
  XML_StopParser (self->parser, XML_FALSE);
}

gboolean
gst_row_xml_open (GstRowXml *self, GstRowParts *parts, const char *path, GError **error)
{
  self->input = parts->name;
  self->path = gst_row_quote (path, -1);
  self->parser = XML_ParserCreate (NULL);
  XML_SetUserData (self->parser, self);
  XML_SetElementHandler (self->parser, on_start, on_end);
  XML_SetCharacterDataHandler (self->parser, on_text);
  XML_SetStartDoctypeDeclHandler (self->parser, on_doctype);
  self->bytes = parts->open (parts, path, error);
  return self->bytes != NULL;
}

void
gst_row_xml_clear (GstRowXml *self)
{
  g_clear_pointer (&self->path, g_free);
  g_clear_pointer (&self->bytes, gst_row_reader_free);
  g_clear_pointer (&self->parser, XML_ParserFree);
}

void
gst_row_xml_pause (GstRowXml *self)
{
  XML_StopParser (self->parser, XML_TRUE);
}

/* Reads into expat's buffer. Returns the number of bytes, or -1. */
static gssize
read_chunk (GstRowXml *self, GCancellable *cancellable, GError **error)
{
  char *buffer = XML_GetBuffer (self->parser, CHUNK_SIZE);
  gssize count;

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return -1;
  if (buffer == NULL)
    gst_row_xml_fail (self, XML_ErrorString (XML_GetErrorCode (self->parser)), error);
  else if (self->unparsed > MAX_TAG_SIZE)
    fail_on_limit (self, "a tag of", MAX_TAG_SIZE >> 20, "MiB", error);
  else if (self->max_size > 0 && self->size > self->max_size)
    fail_on_limit (self, "a size of", self->max_size >> 20, "MiB", error);
  if (*error != NULL)
    return -1;

  count = self->bytes->read (self->bytes, buffer, CHUNK_SIZE, cancellable, error);
  self->size += MAX (count, 0);
  self->unparsed += MAX (count, 0);
  self->is_last = count == 0;
  return count;
}

gboolean
gst_row_xml_parse (GstRowXml *self, GCancellable *cancellable, GError **error)
{
  while (!self->has_ended) {
    gssize count = self->is_paused ? 0 : read_chunk (self, cancellable, error);
    enum XML_Status status;

    if (count < 0)
      return FALSE;
    status = self->is_paused ? XML_ResumeParser (self->parser)
                             : XML_ParseBuffer (self->parser, (int) count, self->is_last);
    if (self->error != NULL) {
      g_propagate_error (error, g_steal_pointer (&self->error));
      return FALSE;
    }
    if (status == XML_STATUS_ERROR)
      return gst_row_xml_fail (
          self, XML_ErrorString (XML_GetErrorCode (self->parser)), error);
    self->is_paused = status == XML_STATUS_SUSPENDED;
    if (self->is_paused)
      break;
    self->has_ended = self->is_last;
  }
  return TRUE;
}

gboolean
gst_row_xml_read (GstRowXml *self, GstRowParts *parts, const char *path, guint64 max_size,
    GCancellable *cancellable, GError **error)
{
  gboolean is_read;

  self->max_size = max_size;
  is_read = gst_row_xml_open (self, parts, path, error) &&
      gst_row_xml_parse (self, cancellable, error);
  gst_row_xml_clear (self);
  return is_read;
}
