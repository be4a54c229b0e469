/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a file's name says about its contents. It needs nothing but GLib. */
#pragma once

#include "io/compression.h"

typedef enum {
  GST_ROW_FILE_FORMAT_AUTO,
  GST_ROW_FILE_FORMAT_CSV,
  GST_ROW_FILE_FORMAT_TSV,
  GST_ROW_FILE_FORMAT_JSONL,
} GstRowFileFormat;

typedef struct {
  GstRowFileFormat format;
  GstRowCompression compression;
} GstRowFileKind;

/* Whether @name ends in @suffix, which is then cut off. */
static inline gboolean
gst_row_cut_suffix (char *name, const char *suffix)
{
  if (!g_str_has_suffix (name, suffix))
    return FALSE;
  name[strlen (name) - strlen (suffix)] = '\0';
  return TRUE;
}

/* The format stays AUTO where the name says nothing, as a pipe's does. */
static inline GstRowFileKind
gst_row_file_kind_from_name (const char *location)
{
  g_autofree char *name = g_ascii_strdown (location, -1);
  GstRowFileKind kind = { GST_ROW_FILE_FORMAT_AUTO, GST_ROW_COMPRESSION_NONE };

  if (gst_row_cut_suffix (name, ".gz"))
    kind.compression = GST_ROW_COMPRESSION_GZIP;
  else if (gst_row_cut_suffix (name, ".zst"))
    kind.compression = GST_ROW_COMPRESSION_ZSTD;

  if (g_str_has_suffix (name, ".csv") || g_str_has_suffix (name, ".txt"))
    kind.format = GST_ROW_FILE_FORMAT_CSV;
  else if (g_str_has_suffix (name, ".tsv") || g_str_has_suffix (name, ".tab"))
    kind.format = GST_ROW_FILE_FORMAT_TSV;
  else if (g_str_has_suffix (name, ".jsonl") || g_str_has_suffix (name, ".ndjson") ||
      g_str_has_suffix (name, ".json"))
    kind.format = GST_ROW_FILE_FORMAT_JSONL;
  return kind;
}

/* Whether the name is that of a format or a compression which rowjoin lacks. */
static inline gboolean
gst_row_file_name_is_foreign (const char *location)
{
  return g_regex_match_simple (
      "\\.(xls[bmx]?|ods|parquet|feather|arrow|duckdb|sqlite3?|db|zip|7z|bz2|xz)"
      "(\\.gz|\\.zst)?$",
      location, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* @given, with the name in place of AUTO, and CSV where that says nothing. */
static inline GstRowFileKind
gst_row_file_kind_settle (GstRowFileKind given, const char *location)
{
  GstRowFileKind kind = gst_row_file_kind_from_name (location);

  if (given.format != GST_ROW_FILE_FORMAT_AUTO)
    kind.format = given.format;
  if (given.compression != GST_ROW_COMPRESSION_AUTO)
    kind.compression = given.compression;
  if (kind.format == GST_ROW_FILE_FORMAT_AUTO)
    kind.format = GST_ROW_FILE_FORMAT_CSV;
  return kind;
}
