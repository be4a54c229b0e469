/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/workbook-kind.h"

#include "base/error.h"
#include "formats/format.h"

#define SAVE_AGAIN "Open it in a spreadsheet program, and save it as .xlsx or CSV."

/* An OLE file names its streams in UTF-16, at multiples of this size. */
#define OLE_ENTRY_SIZE 128
#define OLE_ENCRYPTED "E\0n\0c\0r\0y\0p\0t\0e\0d\0P\0a\0c\0k\0a\0g\0e\0\0"
#define SCAN_SIZE ((gsize) 512 * OLE_ENTRY_SIZE)

static gboolean
refuse (const GstRowReader *input, const char *description, GError **error)
{
  return gst_row_fail (error, FORMAT,
      "{input:%s} is %s, which rowjoin does not read.\n" SAVE_AGAIN, input->name,
      description);
}

static gboolean
has_name (GStrv names, const char *wanted)
{
  for (; *names != NULL; names++)
    if (g_ascii_strcasecmp (*names, wanted) == 0)
      return TRUE;
  return FALSE;
}

gboolean
gst_row_workbook_is_xlsx (const GstRowZipDirectory *archive, GError **error)
{
  g_auto (GStrv) names = gst_row_zip_directory_list_names (archive);

  if (has_name (names, "xl/workbook.bin"))
    return refuse (archive->file, "a binary Excel workbook (.xlsb)", error);
  if (has_name (names, "mimetype") && has_name (names, "content.xml"))
    return refuse (archive->file, "an OpenDocument file (.ods)", error);
  /* Only its relations say where an Office file has its parts. */
  return has_name (names, "_rels/.rels") || has_name (names, "xl/workbook.xml");
}

static gboolean
refuse_ole (GstRowReader *input, GCancellable *cancellable, GError **error)
{
  g_autofree char *bytes = g_malloc (SCAN_SIZE);
  gsize size = 0;
  gssize count;

  while (!g_cancellable_set_error_if_cancelled (cancellable, error) &&
      (count = input->read (input, bytes + size, SCAN_SIZE - size, cancellable, error)) >
          0) {
    size += count;
    if (memmem (bytes, size, OLE_ENCRYPTED, sizeof OLE_ENCRYPTED) != NULL)
      return gst_row_fail (error, FORMAT,
          "{input:%s} is an encrypted workbook, which rowjoin does not read.\n"
          "Open it in a spreadsheet program, and save a copy without the password.",
          input->name);
    size %= SCAN_SIZE;
  }
  return *error == NULL && refuse (input, "an old Excel workbook (.xls)", error);
}

/* Overlooks byte order marks, white space, and the zero bytes of UTF-16. */
static gboolean
is_markup (GstRowMagic head)
{
  static const char overlooked[] = "\xef\xbb\xbf\xff\xfe \t\r\n";
  gsize i = 0;

  while (i < head.size && memchr (overlooked, head.bytes[i], sizeof overlooked) != NULL)
    i++;
  return (i < head.size && head.bytes[i] == '<') ||
      gst_row_magic_matches (
          (GstRowMagic) GST_ROW_MAGIC ("MIME-Version:"), head.bytes + i, head.size - i);
}

gboolean
gst_row_workbook_refuse_others (
    GstRowPeeker *input, const char *name, GCancellable *cancellable, GError **error)
{
  if (gst_row_peeker_starts_with (
          input, (GstRowMagic) GST_ROW_OLE_MAGIC, cancellable, error))
    return refuse_ole (&input->parent, cancellable, error);
  if (*error == NULL &&
      strcasestr (name, ".xls") != NULL && /* spares most files the expression */
      g_regex_match_simple ("\\.xls[bmx]?$", name, G_REGEX_CASELESS | G_REGEX_RAW, 0) &&
      is_markup (gst_row_peeker_get_head (input, cancellable, error)) && *error == NULL)
    return refuse (&input->parent, "HTML or XML under a workbook's name", error);
  return *error == NULL;
}
