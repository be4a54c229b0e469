/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/shared-strings.h"

#include "formats/xlsx/rich-text.h"
#include "formats/xlsx/xml-pieces.h"
#include "formats/xlsx/xml-scan.h"

#define MAX_MEMORY ((gsize) 256 << 20)

typedef struct {
  GstRowXml parent;
  GstRowSharedStrings *strings;
  GstRowRichText text;
} Parser;

static gboolean
start (GstRowXml *xml, const char *name, const char **attributes, GError **error)
{
  gst_row_rich_text_start (&((Parser *) xml)->text, xml, name);
  return TRUE;
}

static gsize
measure (const GstRowSharedStrings *self)
{
  return self->texts->len + self->ends->len * sizeof (guint32);
}

static gboolean
end (GstRowXml *xml, const char *name, GError **error)
{
  Parser *self = (Parser *) xml;
  guint32 size = self->strings->texts->len;

  if (!g_str_equal (name, "si")) {
    gst_row_rich_text_end (&self->text, name);
    return TRUE;
  }
  g_array_append_val (self->strings->ends, size);
  gst_row_xml_end_item (xml);
  return measure (self->strings) <= MAX_MEMORY ||
      gst_row_fail (error, LIMIT,
          "{input:%s}: its shared strings take more than %zu MiB, which is the limit.\n"
          "Save the sheet as CSV.",
          xml->input, MAX_MEMORY >> 20);
}

/* The items are the texts' ends. */
static gboolean
scan (const char *at, const char *stop, gconstpointer unused, GString *scratch,
    GstRowXmlItems *out)
{
  while (at < stop) {
    guint32 size;

    gst_row_xml_skip_space (&at);
    if (!gst_row_xml_skip (&at, "<si>") || !gst_row_xml_scan_string (&at, scratch) ||
        !gst_row_xml_skip (&at, "</si>"))
      return FALSE;
    gst_row_block_append (&out->text, scratch->str, scratch->len);
    size = out->text->size;
    gst_row_block_append (&out->items, &size, sizeof size);
  }
  return TRUE;
}

static gboolean
take (GstRowXml *xml, GstRowXmlItems *scanned)
{
  GstRowSharedStrings *strings = ((Parser *) xml)->strings;
  guint32 *ends = (guint32 *) scanned->items->data;
  guint count = scanned->items->size / sizeof *ends;

  if (measure (strings) + scanned->text->size + scanned->items->size > MAX_MEMORY)
    return FALSE;
  for (guint i = 0; i < count; i++)
    ends[i] += strings->texts->len;
  g_array_append_vals (strings->ends, ends, count);
  g_string_append_len (strings->texts, scanned->text->data, (gssize) scanned->text->size);
  return TRUE;
}

void
gst_row_shared_strings_init (GstRowSharedStrings *self)
{
  self->texts = g_string_new (NULL);
  self->ends = g_array_new (FALSE, FALSE, sizeof (guint32));
}

void
gst_row_shared_strings_clear (GstRowSharedStrings *self)
{
  g_string_free (self->texts, TRUE);
  g_array_unref (self->ends);
}

gboolean
gst_row_shared_strings_read (GstRowSharedStrings *self, GstRowParts *parts,
    const char *path, GCancellable *cancellable, GError **error)
{
  static const GstRowXmlScanner scanner = { "</si>", scan, take };
  Parser parser = { { start, end }, self, { self->texts } };
  GstRowXmlPieces *pieces = gst_row_xml_pieces_new (&parser.parent, &scanner, NULL);
  gboolean is_good = gst_row_xml_open (&parser.parent, parts, path, error);

  while (is_good && !parser.parent.has_ended)
    is_good = gst_row_xml_pieces_step (pieces, cancellable, error);
  gst_row_xml_pieces_free (pieces);
  gst_row_xml_clear (&parser.parent);
  return is_good;
}
