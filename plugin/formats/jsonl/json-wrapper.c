/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/jsonl/json-wrapper.h"

#include "formats/jsonl/json-envelope.h"

#define ADVICE "To read a list's rows, add #%s to the input's name, or set {member=%s}."

void
gst_row_json_wrapper_clear (GstRowJsonWrapper *self)
{
  g_clear_pointer (&self->envelope, gst_row_json_envelope_free);
  *self = (GstRowJsonWrapper){ 0 };
}

static gsize
skip_space (const GstRowText *text, gsize at)
{
  while (at < text->size && g_ascii_isspace (text->bytes[at]))
    at++;
  return at;
}

/* Goes on through the first object. Returns FALSE if there is none, or it has a fault. */
static gboolean
read_object (GstRowJsonWrapper *self, const GstRowText *text)
{
  const gsize start = skip_space (text, 0);
  g_auto (GstRowJsonScanner) scanner = { 0 };
  GstRowText rest = *text;
  gsize used = 0;

  if (start < text->size && text->bytes[start] != '{')
    return FALSE;
  if (self->envelope == NULL)
    self->envelope = gst_row_json_envelope_new (NULL);
  if (self->is_whole)
    return TRUE;
  rest.bytes += self->at;
  gst_row_json_scanner_init (&scanner, &rest, text->size - self->at);
  self->is_whole = gst_row_json_envelope_read (self->envelope, &scanner, &used) ==
      GST_ROW_JSON_PAGE_END;
  self->at += used;
  return scanner.fault == NULL;
}

static gboolean
may_hold_rows (const GstRowJsonWrapper *self)
{
  return gst_row_json_lists_may_hold_rows (
      gst_row_json_envelope_get_lists (self->envelope));
}

static void
name_lists (const GstRowJsonWrapper *self, char **all, char **likeliest)
{
  const GstRowJsonLists *lists = gst_row_json_envelope_get_lists (self->envelope);

  *all = gst_row_json_lists_describe (lists);
  *likeliest = gst_row_json_lists_suggest (lists);
}

static void
fail (const GstRowJsonWrapper *self, const GstRowText *text, GError **error)
{
  g_autofree char *paths = NULL, *path = NULL;

  name_lists (self, &paths, &path);
  gst_row_set_error (error, SETTINGS,
      "{input:%s} is one object, with %s.\n" ADVICE
      " If the object is the only row, set {format=jsonl}.",
      text->name, paths, path, path);
}

gboolean
gst_row_json_wrapper_rule_out (
    GstRowJsonWrapper *self, const GstRowText *text, GError **error)
{
  if (!read_object (self, text))
    return TRUE;
  if (!self->is_whole)
    return text->is_last;
  if (!may_hold_rows (self) || skip_space (text, self->at) < text->size || text->is_full)
    return TRUE;
  if (text->is_last)
    fail (self, text, error);
  return FALSE;
}

gboolean
gst_row_json_wrapper_explain_size (
    GstRowJsonWrapper *self, const GstRowText *text, guint64 limit, GError **error)
{
  g_autofree char *paths = NULL, *path = NULL;

  if (!read_object (self, text) || !may_hold_rows (self))
    return FALSE;
  name_lists (self, &paths, &path);
  gst_row_text_fail (text, 0, error, GST_ROW_ERROR_LIMIT,
      "the object is longer than %" G_GUINT64_FORMAT " bytes, and has %s.\n" ADVICE
      " If it really is one row, raise {max-row-size}.",
      limit, paths, path, path);
  return TRUE;
}
