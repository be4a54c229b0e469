/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/format.h"

#include "base/url.h"
#include "formats/csv/csv-file.h"
#include "formats/jsonl/jsonl-file.h"
#include "formats/parquet/parquet-reader.h"
#include "formats/parquet/parquet-writer.h"
#include "formats/xlsx/xlsx-reader.h"
#include "formats/xlsx/xlsx-writer.h"
#include "io/encoding.h"

const GstRowFormat gst_row_formats[] = {
  { "auto", .description = "From the content or the name" },
  { "csv", { ".csv", ".txt" }, { 0 }, gst_row_csv_read, gst_row_csv_write,
      .description = "Comma-separated values" },
  { "tsv", { ".tsv", ".tab" }, { 0 }, gst_row_tsv_read, gst_row_tsv_write,
      .description = "Tab-separated values" },
  { "jsonl", { ".jsonl", ".ndjson" }, { 0 }, gst_row_jsonl_read, gst_row_jsonl_write,
      .description = "JSON Lines" },
  { "parquet", { ".parquet" }, GST_ROW_MAGIC ("PAR1\x15"), gst_row_parquet_read,
      gst_row_parquet_write, .is_binary = TRUE, .description = "Apache Parquet" },
  { "xlsx", { ".xlsx", ".xlsm" }, { 0 }, gst_row_xlsx_read, gst_row_xlsx_write,
      .is_binary = TRUE, .description = "An Excel workbook" },
  { "json", { ".json" }, { 0 }, gst_row_json_read, gst_row_json_write,
      .description = "One JSON array; for reading, also JSON Lines" },
  { NULL },
};

#define FOREIGN_SUFFIXES \
  "\\.(xlsb?|ods|feather|arrow|duckdb|sqlite3?|db3?|zip|7z|bz2|xz)$"
#define MEMBER_SUFFIXES "\\.(xlsm|zip|duckdb|sqlite3?|db3?)#[^/]*$"

#define SEVEN_ZIP_MAGIC GST_ROW_MAGIC ("7z\xbc\xaf\x27\x1c")
#define RAR_MAGIC GST_ROW_MAGIC ("Rar!\x1a\x07")
#define TAR_MAGIC_OFFSET 257

/* If the first *@size bytes of @name end in @suffix, shortens *@size by the suffix and
 * returns TRUE. */
static gboolean
cut_suffix (const char *name, gsize *size, const char *suffix)
{
  gsize suffix_size = suffix != NULL ? strlen (suffix) : G_MAXSIZE;

  if (*size < suffix_size ||
      g_ascii_strncasecmp (name + *size - suffix_size, suffix, suffix_size) != 0)
    return FALSE;
  *size -= suffix_size;
  return TRUE;
}

static GstRowCompression
cut_compression (const char *name, gsize *size)
{
  for (GstRowCompression i = 0; gst_row_compressions[i].nick != NULL; i++)
    if (cut_suffix (name, size, gst_row_compressions[i].suffix))
      return i;
  return GST_ROW_COMPRESSION_NONE;
}

static int
cut_format (const char *name, gsize *size)
{
  for (int i = 0; gst_row_formats[i].nick != NULL; i++)
    for (guint j = 0; j < G_N_ELEMENTS (gst_row_formats[i].suffixes); j++)
      if (cut_suffix (name, size, gst_row_formats[i].suffixes[j]))
        return i;
  return GST_ROW_FORMAT_AUTO;
}

GstRowFileKind
gst_row_file_kind_from_name (const char *location, gsize *stem_size)
{
  g_autofree char *name = gst_row_url_redact (location);
  gsize size = strlen (name);
  GstRowFileKind kind;

  kind.compression = cut_compression (name, &size);
  kind.format = cut_format (name, &size);
  if (stem_size != NULL)
    *stem_size = size;
  return kind;
}

GstRowFileKind
gst_row_file_kind_settle (GstRowFileKind given, const char *location)
{
  GstRowFileKind kind = gst_row_file_kind_from_name (location, NULL);

  if (given.format != GST_ROW_FORMAT_AUTO)
    kind.format = given.format;
  if (given.compression != GST_ROW_COMPRESSION_AUTO)
    kind.compression = given.compression;
  if (kind.format == GST_ROW_FORMAT_AUTO)
    kind.format = GST_ROW_FORMAT_CSV;
  return kind;
}

gboolean
gst_row_file_name_has_member (const char *location)
{
  g_autofree char *name = g_path_get_basename (location);
  char *mark;

  if (gst_row_file_kind_from_name (name, NULL).format != GST_ROW_FORMAT_AUTO)
    return FALSE;
  while ((mark = strrchr (name, '#')) != NULL) {
    *mark = '\0';
    if (gst_row_file_kind_from_name (name, NULL).format != GST_ROW_FORMAT_AUTO ||
        gst_row_file_name_is_foreign (name))
      return TRUE;
  }
  return FALSE;
}

gboolean
gst_row_file_name_is_foreign (const char *location)
{
  gsize size;
  GstRowFileKind kind = gst_row_file_kind_from_name (location, &size);
  g_autofree char *stem = g_strndup (location, size);

  /* Excel opens a file of this name only if it declares macros. */
  if (g_ascii_strncasecmp (location + size, ".xlsm", strlen (".xlsm")) == 0)
    return TRUE;
  return gst_row_compressions[kind.compression].is_read_only ||
      g_regex_match_simple (
          MEMBER_SUFFIXES, location, G_REGEX_CASELESS | G_REGEX_RAW, 0) ||
      (kind.format == GST_ROW_FORMAT_AUTO &&
          g_regex_match_simple (
              FOREIGN_SUFFIXES, stem, G_REGEX_CASELESS | G_REGEX_RAW, 0));
}

gboolean
gst_row_file_name_has_json_path (const char *location)
{
  const char *slash = strrchr (location, '/');

  for (const char *mark = slash != NULL ? slash : location;
       (mark = strchr (mark, '#')) != NULL; mark++) {
    g_autofree char *path = g_strndup (location, mark - location);

    if (gst_row_format_for_reading (gst_row_file_kind_from_name (path, NULL).format) ==
        GST_ROW_FORMAT_JSONL)
      return TRUE;
  }
  return FALSE;
}

static gboolean
refuse_archive (const char *name, const char *kind, GError **error)
{
  return gst_row_fail (error, FORMAT,
      "{input:%s} is a %s archive, which rowjoin does not read.\nUnpack it first.", name,
      kind);
}

gboolean
gst_row_format_refuse_tar (
    const char *name, const char *start, gsize size, GError **error)
{
  /* POSIX's and GNU's. Each ends in a zero byte, which text does not have. */
  static const GstRowMagic magics[] = { GST_ROW_MAGIC ("ustar\0"),
    GST_ROW_MAGIC ("ustar  \0") };

  for (guint i = 0; size > TAR_MAGIC_OFFSET && i < G_N_ELEMENTS (magics); i++)
    if (gst_row_magic_matches (
            magics[i], start + TAR_MAGIC_OFFSET, size - TAR_MAGIC_OFFSET))
      return refuse_archive (name, "tar", error);
  return TRUE;
}

gboolean
gst_row_format_refuse_binary (
    GstRowPeeker *input, GCancellable *cancellable, GError **error)
{
  const char *name = input->parent.name;
  GstRowCompression compression = gst_row_compression_find (input, cancellable, error);
  const char *nick = gst_row_compressions[compression].nick;

  if (compression == GST_ROW_COMPRESSION_ZIP ||
      gst_row_peeker_starts_with (
          input, (GstRowMagic) GST_ROW_OLE_MAGIC, cancellable, error))
    return gst_row_fail (error, FORMAT,
        "{input:%s} is not text: it is a workbook%s.\n"
        "Read it with [{element:rowfilesrc}, ]{format=auto} and {compression=auto}.",
        name, compression == GST_ROW_COMPRESSION_ZIP ? " or a ZIP archive" : "");
  if (compression != GST_ROW_COMPRESSION_NONE)
    return gst_row_fail (error, FORMAT,
        "{input:%s} is not text: it is compressed with %s.\n"
        "Read it with [{element:rowfilesrc} and ]{compression=%s}.",
        name, nick, nick);
  for (const GstRowFormat *at = gst_row_formats; at->nick != NULL; at++)
    if (gst_row_peeker_starts_with (input, at->magic, cancellable, error))
      return gst_row_fail (error, FORMAT,
          "{input:%s} is not text: it is a %s file.\n"
          "Read it with [{element:rowfilesrc} and ]{format=%s}.",
          name, at->nick, at->nick);
  if (gst_row_peeker_starts_with (
          input, (GstRowMagic) SEVEN_ZIP_MAGIC, cancellable, error))
    return refuse_archive (name, "7z", error);
  if (gst_row_peeker_starts_with (input, (GstRowMagic) RAR_MAGIC, cancellable, error))
    return refuse_archive (name, "RAR", error);
  return *error == NULL;
}

gboolean
gst_row_format_is_misleading_start (const char *text, gsize size)
{
  gboolean is_misleading = gst_row_encoding_starts_with_mark (text, size) ||
      gst_row_magic_matches ((GstRowMagic) GST_ROW_OLE_MAGIC, text, size) ||
      gst_row_magic_matches ((GstRowMagic) RAR_MAGIC, text, size);

  for (const GstRowCompressionInfo *at = gst_row_compressions; at->nick != NULL; at++)
    for (guint i = 0; i < G_N_ELEMENTS (at->magics); i++)
      is_misleading |= gst_row_magic_matches (at->magics[i], text, size);
  for (const GstRowFormat *at = gst_row_formats; at->nick != NULL; at++)
    is_misleading |= gst_row_magic_matches (at->magic, text, size);
  return is_misleading;
}
