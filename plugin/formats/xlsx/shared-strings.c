/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/shared-strings.h"

#include "formats/xlsx/rich-text.h"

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
  return size + self->strings->ends->len * sizeof size <= MAX_MEMORY ||
      gst_row_fail (error, LIMIT,
          "{input:%s}: its shared strings take more than %zu MiB, which is the limit.\n"
          "Save the sheet as CSV.",
          xml->input, MAX_MEMORY >> 20);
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
  Parser parser = { { start, end }, self, { self->texts } };

  return gst_row_xml_read (&parser.parent, parts, path, 0, cancellable, error);
}

gboolean
gst_row_shared_strings_get (
    const GstRowSharedStrings *self, guint index, GstRowCell *text)
{
  const guint32 *ends = (const guint32 *) self->ends->data;
  guint32 first;

  if (index >= self->ends->len)
    return FALSE;
  first = index > 0 ? ends[index - 1] : 0;
  *text = (GstRowCell){ self->texts->str + first, ends[index] - first,
    GST_ROW_SPELLING_TEXT };
  return TRUE;
}
