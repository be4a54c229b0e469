/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/xml-part.h"

#include "row/record.h"

#define CHUNK_SIZE (64 << 10)
#define MAX_DEPTH 64
#define MAX_WORD_SIZE 32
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

/* Whether the element that starts only wraps alternatives, or lies in an unused one. */
static gboolean
enter_alternate (GstRowXml *self, const char *name)
{
  guint64 own = G_GUINT64_CONSTANT (1) << (self->nesting - 1), parent = own >> 1;

  if (self->skipped_nesting > 0)
    return TRUE;
  if (self->alternates & parent) {
    if (self->taken & parent)
      self->skipped_nesting = self->nesting;
    self->taken |= parent;
  } else if (*name == 'A' && g_str_equal (name, "AlternateContent")) {
    self->alternates |= own;
  } else {
    return FALSE;
  }
  self->wrappers |= own;
  return TRUE;
}

static gboolean
leave_alternate (GstRowXml *self)
{
  guint64 own = G_GUINT64_CONSTANT (1) << (self->nesting - 1);
  gboolean is_left_out = self->skipped_nesting > 0 || (self->wrappers & own) != 0;

  if (self->skipped_nesting == self->nesting--)
    self->skipped_nesting = 0;
  self->alternates &= ~own;
  self->taken &= ~own;
  self->wrappers &= ~own;
  return is_left_out;
}

/* expat may call a handler even after it was stopped. */

static void
on_start (void *data, const char *name, const char **attributes)
{
  GstRowXml *self = data;

  if (self->error != NULL)
    return;
  self->unparsed = 0;
  name = drop_prefix (name);
  if (++self->nesting > MAX_DEPTH) {
    fail_on_limit (self, "XML nested", MAX_DEPTH, "levels deep", &self->error);
  } else if (!enter_alternate (self, name)) {
    self->depth++;
    self->start (self, name, attributes, &self->error);
  }
  if (self->error != NULL)
    XML_StopParser (self->parser, XML_FALSE);
}

static void
on_end (void *data, const char *name)
{
  GstRowXml *self = data;

  if (self->error != NULL || leave_alternate (self))
    return;
  self->text = NULL;
  if (self->end != NULL && !self->end (self, drop_prefix (name), &self->error))
    XML_StopParser (self->parser, XML_FALSE);
  self->depth--;
}

static void
on_declaration (void *data, const char *version, const char *encoding, int is_standalone)
{
  ((GstRowXml *) data)->has_other_encoding =
      encoding != NULL && g_ascii_strcasecmp (encoding, "UTF-8") != 0;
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
  XML_SetXmlDeclHandler (self->parser, on_declaration);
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
gst_row_xml_end_item (GstRowXml *self)
{
  self->item_end =
      XML_GetCurrentByteIndex (self->parser) + XML_GetCurrentByteCount (self->parser);
}

gboolean
gst_row_xml_is_between_items (const GstRowXml *self)
{
  return self->size > 0 && self->item_end == self->size && !self->has_other_encoding;
}

gboolean
gst_row_xml_feed (
    GstRowXml *self, const char *bytes, gsize size, gboolean is_last, GError **error)
{
  enum XML_Status status;

  if (self->unparsed > MAX_TAG_SIZE)
    return fail_on_limit (self, "a tag of", MAX_TAG_SIZE >> 20, "MiB", error);
  if (self->max_size > 0 && self->size > self->max_size)
    return fail_on_limit (self, "a size of", self->max_size >> 20, "MiB", error);
  self->size += size;
  self->unparsed += size;
  status = XML_Parse (self->parser, bytes, (int) size, is_last);
  if (self->error != NULL) {
    g_propagate_error (error, g_steal_pointer (&self->error));
    return FALSE;
  }
  if (status == XML_STATUS_ERROR)
    return gst_row_xml_fail (
        self, XML_ErrorString (XML_GetErrorCode (self->parser)), error);
  self->has_ended = is_last;
  return TRUE;
}

static gboolean
parse_all (GstRowXml *self, GCancellable *cancellable, GError **error)
{
  g_autofree char *chunk = g_malloc (CHUNK_SIZE);

  while (!self->has_ended) {
    gssize count = g_cancellable_set_error_if_cancelled (cancellable, error)
        ? -1
        : self->bytes->read (self->bytes, chunk, CHUNK_SIZE, cancellable, error);

    if (count < 0 || !gst_row_xml_feed (self, chunk, count, count == 0, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_row_xml_read (GstRowXml *self, GstRowParts *parts, const char *path, guint64 max_size,
    GCancellable *cancellable, GError **error)
{
  gboolean is_read;

  self->max_size = max_size;
  is_read =
      gst_row_xml_open (self, parts, path, error) && parse_all (self, cancellable, error);
  gst_row_xml_clear (self);
  return is_read;
}

/* A zero byte tells of UTF-16, in which a word would be overlooked. */
static gboolean
may_have_word (const char *bytes, gsize size, const char *const *words)
{
  for (; *words != NULL; words++)
    if (memmem (bytes, size, *words, strlen (*words)) != NULL)
      return TRUE;
  return memchr (bytes, '\0', size) != NULL;
}

gboolean
gst_row_xml_read_if_has (GstRowXml *self, GstRowParts *parts, const char *path,
    const char *const *words, GCancellable *cancellable, GError **error)
{
  g_autoptr (GstRowReader) bytes = parts->open (parts, path, error);
  g_autofree char *chunk = g_malloc (MAX_WORD_SIZE + CHUNK_SIZE);
  gsize size = 0;

  while (bytes != NULL && !may_have_word (chunk, size, words)) {
    const gsize n_kept = MIN (size, MAX_WORD_SIZE);
    gssize count;

    memmove (chunk, chunk + size - n_kept, n_kept);
    count = g_cancellable_set_error_if_cancelled (cancellable, error)
        ? -1
        : bytes->read (bytes, chunk + n_kept, CHUNK_SIZE, cancellable, error);
    if (count <= 0)
      return count == 0;
    size = n_kept + count;
  }
  if (bytes == NULL)
    return FALSE;
  g_clear_pointer (&bytes, gst_row_reader_free);
  return gst_row_xml_read (self, parts, path, 0, cancellable, error);
}
