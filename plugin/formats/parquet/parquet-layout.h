/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A file's columns: Arrow's fields, and the leaves of Parquet's schema that hold them.
 *
 * For reading and for writing, a layout's fields have only these formats, and no
 * dictionary. Values are in the unit of their format, and are never scaled.
 *
 *   a group               +s  +l  +m
 *   BOOLEAN               b
 *   INT32                 i I tdD ttm d:P,S,32, and the narrower c C s S
 *   INT64                 l L ttu ttn tsm: tsu: tsn: tDs tDm tDu tDn d:P,S,64
 *   INT96                 GST_ROW_ARROW_WIDE_TIMESTAMP, only for reading
 *   FLOAT, DOUBLE         f, g
 *   BYTE_ARRAY            u z, and for reading d:P,S d:P,S,256
 *   FIXED_LEN_BYTE_ARRAY  w:N e tin d:P,S d:P,S,256
 *   any                   n, whose values are all null
 *
 * So only decimals in byte arrays (big-endian, of any length), INT96, the narrow integers
 * and tin differ from their plain encoding. tin is an INTERVAL: unsigned months, days and
 * milliseconds of 32 bits each, which not every value fits. A file that a reader takes
 * may also have tts, tss: and tdm. */
#pragma once

#include "base/byte-stream.h"
#include "formats/arrow/arrow-field.h"
#include "formats/parquet/parquet-metadata.h"

/* The levels of a field. A list or a map has one child, whose slots are its items. */
typedef struct _GstRowParquetNode GstRowParquetNode;
struct _GstRowParquetNode {
  const GstRowArrowField *field;
  GstRowArrowType type;
  guint8 slot_definition;      /* from this definition level on, its array has a slot */
  guint8 definition;           /* and from this one, a value */
  guint8 repetition;           /* up to this repetition level, an entry starts a slot */
  GstRowParquetNode *children; /* as its field's */
  guint n_children;
  guint first_leaf, n_leaves;
};

typedef struct {
  const GstRowParquetNode *node; /* whose levels are the greatest of its pages */
  GstRowParquetType type;
  guint length;       /* of a FIXED_LEN_BYTE_ARRAY */
  gboolean is_julian; /* Spark's old dates, before 1582 */
} GstRowParquetLeaf;

/* A GstRowOwner. */
typedef struct {
  GstRowOwner owner;
  GArray *fields;             /* of GstRowArrowField, for the arrays */
  GArray *declared_fields;    /* the same values' types for the rows' schema */
  GstRowParquetNode *columns; /* one for each; pandas' index of a range has no leaves */
  GstRowParquetLeaf *leaves;
  guint n_leaves;
  gint64 index_start, index_step; /* of such an index */
} GstRowParquetLayout;

/* For writing @fields, of any format. Arrays are to be made for the layout's own. */
GstRowParquetLayout *gst_row_parquet_layout_new (GArray *fields, GError **error);

typedef struct {
  GstRowParquetLayout *layout;
  GstRowParquetRowGroup *groups;
  guint n_groups;
  guint64 n_rows; /* of the groups */
} GstRowParquetFile;

/* Reads the footer, and checks that each chunk lies in the file. @input has read_at(). */
GstRowParquetFile *gst_row_parquet_file_read (
    GstRowReader *input, GCancellable *cancellable, GError **error);
void gst_row_parquet_file_free (GstRowParquetFile *file);

/* @group is one of the file's. The bounds are whole values, and point into the file. */
GstRowParquetChunk gst_row_parquet_file_get_chunk (
    const GstRowParquetFile *file, const GstRowParquetRowGroup *group, guint leaf);

/* Appends a row group as the footer has it, so that a writer need keep no more. */
void gst_row_parquet_row_group_write (const GstRowParquetRowGroup *self,
    const GstRowParquetLayout *layout, GstRowBlock **out);

/* Appends the footer with its length and the magic bytes. @groups has @n_groups of the
 * above. Fails if the footer is too long to be read. */
gboolean gst_row_parquet_footer_write (const GstRowParquetLayout *layout,
    const GstRowBlock *groups, guint n_groups, guint64 n_rows, GstRowBlock **out,
    GError **error);
