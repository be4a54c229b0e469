/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The table of file formats. */
#pragma once

#include "formats/csv/csv.h"
#include "formats/read-hints.h"
#include "io/compression.h"

typedef enum {
  GST_ROW_MERGED_CELLS_FIRST,
  GST_ROW_MERGED_CELLS_FILL,
} GstRowMergedCells;

typedef enum {
  GST_ROW_UNCOMPUTED_FORMULAS_ERROR,
  GST_ROW_UNCOMPUTED_FORMULAS_SAVED,
} GstRowUncomputedFormulas;

/* The properties for reading a workbook. */
typedef struct {
  GstRowMergedCells merged_cells;
  GstRowUncomputedFormulas uncomputed_formulas;
} GstRowSheetOptions;

/* The properties of rowfilesrc that a format may use. */
typedef struct {
  GstRowCsvOptions csv;
  GstRowDecoderOptions decoder;
  const char *member;   /* the sheet or the JSON list to read, or NULL */
  const char *temp_dir; /* or NULL */
  gboolean is_guessed;  /* the format was found, not set */
  GstRowWarnings warnings;
  GstRowSheetOptions sheet;
  GstRowReadHints *hints; /* or NULL; it outlives the stream */
  gboolean is_renamed;    /* the columns will get other names */
  gboolean is_exploded;   /* a list in a row will become rows */
} GstRowReadOptions;

/* The properties of rowfilesink that a format may use. */
typedef struct {
  GstRowCsvOptions csv;
  GstRowEncoderOptions encoder;
  GstRowCompression compression; /* of Parquet's pages */
  guint64 memory_limit;
  struct _GstRowSheetOutput *sheet_output; /* for xlsx; it outlives the bytes */
} GstRowWriteOptions;

typedef struct {
  const char *nick; /* NULL ends a table */
  const char *suffixes[4];
  GstRowMagic magic;

  /* Each takes its first argument, also on a failure, and neither reads nor blocks. */
  GstRowStream *(*open_reading) (
      GstRowReader *bytes, const GstRowReadOptions *options, GError **error);
  GstRowOutput *(*open_writing) (
      GstRowStream *rows, const GstRowWriteOptions *options, GError **error);

  gboolean is_binary; /* not for a terminal, and written only when asked for */
  const char *description;
} GstRowFormat;

/* The index of an entry is its value in the format property, so add new ones at the
 * end. */
extern const GstRowFormat gst_row_formats[];

enum {
  GST_ROW_FORMAT_AUTO,
  GST_ROW_FORMAT_CSV,
  GST_ROW_FORMAT_TSV,
  GST_ROW_FORMAT_JSONL,
  GST_ROW_FORMAT_PARQUET,
  GST_ROW_FORMAT_XLSX,
  GST_ROW_FORMAT_JSON,
};

/* Of xls, and of an encrypted workbook. */
#define GST_ROW_OLE_MAGIC GST_ROW_MAGIC ("\xd0\xcf\x11\xe0")

typedef struct {
  int format; /* a row of gst_row_formats */
  GstRowCompression compression;
} GstRowFileKind;

/* The format and compression that a name's suffixes give. The format is AUTO if no suffix
 * is known. *@stem_size, if given, is the size of the name without those suffixes. */
GstRowFileKind gst_row_file_kind_from_name (const char *location, gsize *stem_size);

/* @given, with each AUTO replaced by what the suffixes of @location give. The default
 * format is CSV. */
GstRowFileKind gst_row_file_kind_settle (GstRowFileKind given, const char *location);

/* A JSON array and JSON Lines are read alike, whichever of them a name says. */
static inline int
gst_row_format_for_reading (int format)
{
  return format == GST_ROW_FORMAT_JSON ? GST_ROW_FORMAT_JSONL : format;
}

/* Whether the name is that of a format, a compression or a member, which rowjoin does not
 * write. */
gboolean gst_row_file_name_is_foreign (const char *location);

/* Whether the name is like api.json#data. */
gboolean gst_row_file_name_has_json_path (const char *location);

/* Whether the name is that of a file and a part of it, as out.csv#Sheet is, but not
 * report#1.csv. */
gboolean gst_row_file_name_has_member (const char *location);

/* A GstRowTextCheck that refuses compressed and binary files by their magic bytes. */
gboolean gst_row_format_refuse_binary (
    GstRowPeeker *input, GCancellable *cancellable, GError **error);

/* Refuses a tar archive, whose magic bytes lie further in than a peeker looks. */
gboolean gst_row_format_refuse_tar (
    const char *name, const char *start, gsize size, GError **error);

/* Whether a text file that starts with @text would be taken for something else. */
gboolean gst_row_format_is_misleading_start (const char *text, gsize size);
