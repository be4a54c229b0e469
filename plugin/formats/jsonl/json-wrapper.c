/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/jsonl/json-wrapper.h"

#include "base/shell-word.h"
#include "formats/jsonl/json-envelope.h"

/* An object is looked at in steps of this size, so that the outcome does not depend on
 * how the text arrives. One that outlasts a step is not held until its end to see whether
 * another follows. */
#define STEP_SIZE ((gsize) 1 << 20)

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

/* Goes on through the first object, as far as @end. Returns FALSE at a fault. */
static gboolean
read_object (GstRowJsonWrapper *self, const GstRowText *text, gsize end)
{
  g_auto (GstRowJsonScanner) scanner = { 0 };
  GstRowText rest = *text;
  gsize used = 0;

  rest.bytes += self->at;
  gst_row_json_scanner_init (&scanner, &rest, end - self->at);
  self->is_whole = gst_row_json_envelope_read (self->envelope, &scanner, &used) ==
      GST_ROW_JSON_PAGE_END;
  self->at += used;
  return scanner.fault == NULL;
}

static gboolean
fail (const GstRowJsonWrapper *self, const GstRowText *text, GError **error)
{
  const GstRowJsonLists *lists = gst_row_json_envelope_get_lists (self->envelope);
  g_autofree char *paths = gst_row_json_lists_describe (lists);
  g_autofree char *path = gst_row_json_lists_suggest (lists);
  g_autofree char *word = gst_row_quote_for_shell (path);
  /* Each door quotes a setting in its own way, but not a part of a name. */
  g_autofree char *by_name = g_str_equal (word, path)
      ? g_strdup_printf ("add #%s to the input's name, or ", path)
      : g_strdup ("");

  return gst_row_fail (error, FORMAT,
      "{input:%s} %s object, with %s.\n"
      "To read a list's rows, %sset {member=%s}. "
      "If the object is a row, set {format=jsonl}.",
      text->name, self->is_whole ? "is one" : "starts with a large", paths, by_name,
      path);
}

gboolean
gst_row_json_wrapper_rule_out (
    GstRowJsonWrapper *self, const GstRowText *text, GError **error)
{
  const gsize start = skip_space (text, 0);
  const GstRowJsonLists *lists;

  if (start < text->size && text->bytes[start] != '{')
    return TRUE;
  if (self->envelope == NULL)
    self->envelope = gst_row_json_envelope_new (NULL);
  lists = gst_row_json_envelope_get_lists (self->envelope);

  for (; !self->is_whole; self->n_steps++) {
    const gsize step_end = (self->n_steps + 1) * STEP_SIZE;

    if (!read_object (self, text, MIN (step_end, text->size)))
      return TRUE;
    if (!self->is_whole && text->size < step_end)
      return text->is_last || text->is_full;
    if (!self->is_whole && gst_row_json_lists_have_objects (lists))
      return fail (self, text, error);
  }
  if (!gst_row_json_lists_may_hold_rows (lists) ||
      skip_space (text, self->at) < text->size || text->is_full)
    return TRUE;
  return text->is_last && fail (self, text, error);
}
