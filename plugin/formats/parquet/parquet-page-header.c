/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/parquet-metadata.h"

#include "base/error.h"
#include "formats/parquet/thrift.h"

/* Old writers put a page's least and greatest value in its header, however long. */
#define MAX_HEADER_SIZE ((gsize) 16 << 20)

/* The fields of PageHeader. That for a type of page is DETAILS plus the type. */
enum {
  TYPE = 1,
  SIZE,
  COMPRESSED_SIZE,
  CRC,
  DETAILS,
  LAST_DETAILS = DETAILS + GST_ROW_PARQUET_DATA_PAGE_V2,
};

#define IS_COMPRESSED 7
#define MAX_DETAILS 6

/* The required fields of a type's own header, which are all numbers, from the first on.
 */
static guint
list_details (GstRowParquetPageHeader *self, guint type, guint32 *details[MAX_DETAILS])
{
  guint n = 0;

  if (type == GST_ROW_PARQUET_INDEX_PAGE)
    return 0;
  details[n++] = &self->n_values;
  if (type == GST_ROW_PARQUET_DATA_PAGE_V2) {
    details[n++] = &self->n_nulls;
    details[n++] = &self->n_rows;
  }
  details[n++] = &self->encoding;
  if (type == GST_ROW_PARQUET_DATA_PAGE) {
    details[n++] = &self->definition_encoding;
    details[n++] = &self->repetition_encoding;
  } else if (type == GST_ROW_PARQUET_DATA_PAGE_V2) {
    details[n++] = &self->definition_size;
    details[n++] = &self->repetition_size;
  }
  return n;
}

static void
read_details (
    GstRowParquetPageHeader *self, GstRowThrift *thrift, GstRowThriftField outer)
{
  guint32 *details[MAX_DETAILS];
  guint n_details = list_details (self, self->type, details), seen = 0;

  GST_ROW_THRIFT_FOR_EACH (thrift, outer.type, field) {
    if (field.id >= 1 && field.id <= n_details) {
      *details[field.id - 1] = gst_row_thrift_read_count (thrift, field.type, G_MAXINT32);
      seen |= 1U << (field.id - 1);
    } else if (field.id == IS_COMPRESSED && self->type == GST_ROW_PARQUET_DATA_PAGE_V2) {
      self->is_compressed = gst_row_thrift_read_boolean (thrift, field.type);
    } else {
      gst_row_thrift_skip (thrift, field.type);
    }
  }
  if (seen != (1U << n_details) - 1)
    gst_row_thrift_fail (thrift);
}

static gboolean
adds_up (const GstRowParquetPageHeader *self, guint seen)
{
  guint required = 1U << TYPE | 1U << SIZE | 1U << COMPRESSED_SIZE;

  if (self->type <= GST_ROW_PARQUET_DATA_PAGE_V2 &&
      self->type != GST_ROW_PARQUET_INDEX_PAGE)
    required |= 1U << (DETAILS + self->type);
  return (seen & required) == required && self->n_nulls <= self->n_values &&
      self->definition_size + self->repetition_size <=
      MIN (self->size, self->compressed_size);
}

gssize
gst_row_parquet_page_header_read (
    GstRowParquetPageHeader *self, const char *bytes, gsize size, GError **error)
{
  GstRowThrift thrift = { bytes, bytes + MIN (size, MAX_HEADER_SIZE) };
  guint seen = 0;

  *self = (GstRowParquetPageHeader){ .is_compressed = TRUE };
  GST_ROW_THRIFT_FOR_EACH (&thrift, GST_ROW_THRIFT_STRUCT, field) {
    if (field.id == TYPE && seen == 0) {
      self->type = gst_row_thrift_read_count (&thrift, field.type, G_MAXINT16);
    } else if (field.id == SIZE) {
      self->size = gst_row_thrift_read_count (&thrift, field.type, G_MAXINT32);
    } else if (field.id == COMPRESSED_SIZE) {
      self->compressed_size = gst_row_thrift_read_count (&thrift, field.type, G_MAXINT32);
    } else if (field.id == CRC) {
      self->has_crc = TRUE;
      self->crc = (guint32) gst_row_thrift_read_integer (&thrift, field.type);
    } else if (field.id == DETAILS + self->type && field.id <= LAST_DETAILS) {
      read_details (self, &thrift, field);
    } else {
      gst_row_thrift_skip (&thrift, field.type);
      continue;
    }
    seen |= 1U << field.id;
  }
  if (!thrift.has_failed && adds_up (self, seen))
    return thrift.at - bytes;
  if (thrift.is_cut && size < MAX_HEADER_SIZE)
    return 0;
  if (thrift.is_cut)
    gst_row_set_error (error, LIMIT,
        "a page's header has more than %zu MiB, which is the limit.\n"
        "Export the file without statistics.",
        MAX_HEADER_SIZE >> 20);
  else
    gst_row_set_error (error, FORMAT,
        "a page's header is damaged.\n"
        "Copy or export the file again.");
  return -1;
}

void
gst_row_parquet_page_header_write (const GstRowParquetPageHeader *self, GstRowBlock **out)
{
  GstRowParquetPageHeader copy = *self;
  GstRowThriftStruct header = { out }, inner;
  guint32 *details[MAX_DETAILS];
  guint n_details = list_details (&copy, self->type, details);

  gst_row_thrift_put_i32 (&header, TYPE, self->type);
  gst_row_thrift_put_i32 (&header, SIZE, self->size);
  gst_row_thrift_put_i32 (&header, COMPRESSED_SIZE, self->compressed_size);
  if (self->has_crc)
    gst_row_thrift_put_i32 (&header, CRC, self->crc);
  inner = gst_row_thrift_put_struct (&header, DETAILS + self->type);
  for (guint i = 0; i < n_details; i++)
    gst_row_thrift_put_i32 (&inner, i + 1, *details[i]);
  if (self->type == GST_ROW_PARQUET_DATA_PAGE_V2)
    gst_row_thrift_put_boolean (&inner, IS_COMPRESSED, self->is_compressed);
  gst_row_thrift_end (&inner);
  gst_row_thrift_end (&header);
}
