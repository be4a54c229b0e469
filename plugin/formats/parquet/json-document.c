/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/json-document.h"

#include "formats/jsonl/jsonl.h"

void
gst_row_json_document_init (GstRowJsonDocument *self, const char *text)
{
  gsize size = strlen (text += strspn (text, " \t\r\n"));

  *self = (GstRowJsonDocument){ gst_row_block_new (size + 2),
    .has_failed = !g_utf8_validate_len (text, size, NULL) };
  gst_row_block_append_byte (&self->text, ' ');
  gst_row_block_append (&self->text, text, size);
  gst_row_block_append_byte (&self->text, '\n');
  memset (self->text->data + self->text->size, 0, GST_ROW_PADDING);
  gst_row_json_scanner_init (&self->scanner,
      &(GstRowText){ .bytes = self->text->data, .simd = gst_row_simd_list ()[0] },
      self->text->size);
}

void
gst_row_json_document_clear (GstRowJsonDocument *self)
{
  gst_row_json_scanner_clear (&self->scanner);
  g_clear_pointer (&self->text, gst_row_owner_unref);
}

/* Takes what one of the scanner's functions has returned. */
static gsize
check (GstRowJsonDocument *self, gsize end)
{
  self->has_failed |= end == 0 || end >= self->text->size;
  return self->has_failed ? 0 : end;
}

static gsize
scan (GstRowJsonDocument *self, gsize value, GstRowCell *cell)
{
  if (value == 0 || self->has_failed)
    return 0;
  return check (self, gst_row_json_scan_value (&self->scanner, value, 1, cell));
}

static gsize
skip_space (GstRowJsonDocument *self, gsize at)
{
  return check (self, at > 0 ? gst_row_json_skip_space (&self->scanner, at) : 0);
}

static char *
dup_cell (GstRowCell cell)
{
  char *text;

  if (!gst_row_cell_is_escaped (cell))
    return g_strndup (cell.bytes, cell.size);
  text = g_malloc (cell.size + GST_ROW_PADDING);
  text[gst_row_cell_unescape (cell, text)] = '\0';
  return text;
}

gsize
gst_row_json_document_next (
    GstRowJsonDocument *self, gsize container, gsize previous, char **name)
{
  const char *text = self->text->data, *brackets = name != NULL ? "{}" : "[]";
  GstRowCell cell;
  gsize at;

  if (self->has_failed || text[container] != brackets[0])
    return 0;
  at = skip_space (self, previous > 0 ? scan (self, previous, &cell) : container + 1);
  if (at == 0 || text[at] == brackets[1])
    return 0;
  if (previous > 0)
    at = skip_space (self, text[at] == ',' ? at + 1 : 0);
  if (at > 0 && name != NULL &&
      (at = check (self, gst_row_json_scan_name (&self->scanner, at, &cell))) > 0) {
    g_free (*name);
    *name = dup_cell (cell);
  }
  return at;
}

gsize
gst_row_json_document_find (GstRowJsonDocument *self, gsize object, const char *name)
{
  g_autofree char *found = NULL;
  gsize value = 0;

  do
    value = gst_row_json_document_next (self, object, value, &found);
  while (value > 0 && g_strcmp0 (found, name) != 0);
  return value;
}

char *
gst_row_json_document_dup_json (GstRowJsonDocument *self, gsize value)
{
  GstRowCell cell;
  gsize end = scan (self, value, &cell);

  return end > 0 ? g_strndup (self->text->data + value, end - value) : NULL;
}

char *
gst_row_json_document_dup_text (GstRowJsonDocument *self, gsize value)
{
  GstRowCell cell;

  return scan (self, value, &cell) > 0 && !gst_row_cell_is_null (cell) ? dup_cell (cell)
                                                                       : NULL;
}

char *
gst_row_json_document_dup_member (
    GstRowJsonDocument *self, gsize object, const char *name)
{
  return gst_row_json_document_dup_text (
      self, gst_row_json_document_find (self, object, name));
}

void
gst_row_json_add_string (GString *json, const char *text)
{
  g_autoptr (GstRowBlock) padded = gst_row_block_new (strlen (text));
  g_autoptr (GstRowBlock) quoted = gst_row_block_new (0);

  gst_row_block_append (&padded, text, strlen (text));
  gst_row_json_append_string (
      (GstRowCell){ padded->data, padded->size, GST_ROW_SPELLING_TEXT }, &quoted);
  g_string_append_len (json, quoted->data, (gssize) quoted->size);
}
