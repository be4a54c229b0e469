/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/parquet-layout.h"

#include "base/error.h"
#include "formats/parquet/parquet-key-values.h"
#include "formats/parquet/parquet-row-group.h"

#define MAGIC_SIZE 4
#define ENCRYPTED_MAGIC "PARE"
#define TAIL_SIZE 8 /* the footer's size, and the magic bytes */

#define MAX_FOOTER_SIZE ((guint32) 256 << 20)

/* The least that the required fields take in a footer. */
#define MIN_GROUP_SIZE 7
#define MIN_CHUNK_SIZE 16

/* The fields of FileMetaData. */
enum {
  FORMAT_VERSION = 1,
  SCHEMA,
  N_ROWS,
  GROUPS,
  KEY_VALUES,
  CREATED_BY,
  COLUMN_ORDERS,
  ENCRYPTION,
  N_FIELDS,
};

#define TYPE_ORDER 1 /* of the union ColumnOrder */

typedef struct {
  GstRowParquetFile public;
  char *footer;
  guint32 footer_size;
  GstRowParquetGroupReader reader;
  /* By group and leaf. A decoded chunk would take more than its bytes in the footer. */
  guint32 *chunk_starts;
} File;

/* The parts depend on later ones, so they are found first. */
typedef struct {
  GstRowThrift parts[N_FIELDS]; /* without bytes if they are absent */
  guint64 start;                /* in the file */
} Footer;

static gboolean
fail_encrypted (GError **error)
{
  return gst_row_fail (error, FORMAT,
      "it is encrypted, and encrypted Parquet cannot be read.\n"
      "Export it without encryption.");
}

/* Leaves an error that is set. */
static gboolean
fail_damaged (GError **error, const char *part)
{
  if (error != NULL && *error != NULL)
    return FALSE;
  return gst_row_fail (error, FORMAT,
      "it is damaged: %s does not add up.\n"
      "Copy or export it again.",
      part);
}

static gboolean
check_ends (const char *head, const char *tail, guint64 file_size, GError **error)
{
  guint32 size;

  memcpy (&size, tail, sizeof size);
  size = GUINT32_FROM_LE (size);
  if (memcmp (tail + sizeof size, ENCRYPTED_MAGIC, MAGIC_SIZE) == 0 ||
      memcmp (head, ENCRYPTED_MAGIC, MAGIC_SIZE) == 0)
    return fail_encrypted (error);
  if (memcmp (head, GST_ROW_PARQUET_MAGIC, MAGIC_SIZE) != 0)
    return gst_row_fail (error, FORMAT,
        "it is not a Parquet file.\n"
        "Check its name[, or set {format}].");
  if (memcmp (tail + sizeof size, GST_ROW_PARQUET_MAGIC, MAGIC_SIZE) != 0)
    return gst_row_fail (error, INCOMPLETE,
        "it is cut off: the footer that ends a Parquet file is missing.\n"
        "Copy or export it again.");
  if (size > file_size - MAGIC_SIZE - TAIL_SIZE)
    return fail_damaged (error, "the size of its footer");
  return size <= MAX_FOOTER_SIZE ||
      gst_row_fail (error, LIMIT,
          "its footer has more than %u MiB, which is the limit.\n"
          "Export it with larger row groups, or as several files.",
          MAX_FOOTER_SIZE >> 20);
}

static gboolean
find_parts (Footer *self, GstRowThrift thrift, GError **error)
{
  static const GstRowThriftType types[N_FIELDS] = { [SCHEMA] = GST_ROW_THRIFT_LIST,
    [N_ROWS] = GST_ROW_THRIFT_I64,
    [GROUPS] = GST_ROW_THRIFT_LIST,
    [KEY_VALUES] = GST_ROW_THRIFT_LIST,
    [CREATED_BY] = GST_ROW_THRIFT_BINARY,
    [COLUMN_ORDERS] = GST_ROW_THRIFT_LIST,
    [ENCRYPTION] = GST_ROW_THRIFT_STRUCT };

  GST_ROW_THRIFT_FOR_EACH (&thrift, GST_ROW_THRIFT_STRUCT, field) {
    const char *start = thrift.at;

    gst_row_thrift_skip (&thrift, field.type);
    if (field.id < N_FIELDS && field.type == types[field.id])
      self->parts[field.id] = (GstRowThrift){ start, thrift.at };
  }
  if (thrift.has_failed || self->parts[SCHEMA].at == NULL ||
      self->parts[GROUPS].at == NULL)
    return fail_damaged (error, "its footer");
  return self->parts[ENCRYPTION].at == NULL || fail_encrypted (error);
}

/* Statistics */

/* Several writers have compared decimals' bytes as unsigned, or byte by byte with sign.
 */
static gboolean
orders_long_decimals (GstRowThriftBytes writer)
{
  static const char *const trusted[] = { "parquet-mr ", "parquet-cpp-arrow ",
    "rowjoin " };

  for (guint i = 0; i < G_N_ELEMENTS (trusted); i++)
    if (writer.size >= strlen (trusted[i]) &&
        memcmp (writer.bytes, trusted[i], strlen (trusted[i])) == 0)
      return TRUE;
  return FALSE;
}

static GstRowParquetBoundKinds
find_bound_kinds (const GstRowParquetLeaf *leaf, GstRowLogicalKind logical, guint order,
    GstRowThriftBytes writer)
{
  GstRowArrowKind kind = leaf->node->type.kind;
  gboolean is_bytes = leaf->type >= GST_ROW_PARQUET_BYTE_ARRAY;
  GstRowParquetBoundKinds kinds = GST_ROW_PARQUET_NO_BOUNDS;

  /* Statistics leave NaN out, which is the greatest float here. */
  if (kind == GST_ROW_ARROW_FLOAT || leaf->type == GST_ROW_PARQUET_INT96 ||
      leaf->is_julian || kind == GST_ROW_ARROW_NULL ||
      logical == GST_ROW_LOGICAL_INTERVAL || logical >= GST_ROW_LOGICAL_VARIANT ||
      (is_bytes && kind == GST_ROW_ARROW_DECIMAL && !orders_long_decimals (writer)))
    return kinds;
  if (order == TYPE_ORDER)
    kinds |= GST_ROW_PARQUET_NEW_BOUNDS;
  if (!is_bytes && kind != GST_ROW_ARROW_UNSIGNED)
    kinds |= GST_ROW_PARQUET_OLD_BOUNDS;
  return kinds;
}

static guint8 *
list_bound_kinds (
    Footer *footer, const GstRowParquetLayout *layout, const GArray *elements)
{
  GstRowThrift *orders = &footer->parts[COLUMN_ORDERS];
  GstRowThriftBytes writer =
      gst_row_thrift_read_bytes (&footer->parts[CREATED_BY], GST_ROW_THRIFT_BINARY);
  guint8 *kinds = g_new (guint8, layout->n_leaves);
  GstRowThriftType item_type;

  if (gst_row_thrift_read_list (orders, GST_ROW_THRIFT_LIST, &item_type) !=
      layout->n_leaves)
    gst_row_thrift_fail (orders);
  for (guint i = 0; i < layout->n_leaves; i++) {
    guint order = 0;

    GST_ROW_THRIFT_FOR_EACH (orders, item_type, field) {
      order = field.id;
      gst_row_thrift_skip (orders, field.type);
    }
    kinds[i] = find_bound_kinds (&layout->leaves[i],
        g_array_index (elements, GstRowParquetElement, i).logical.kind, order, writer);
  }
  return kinds;
}

/* Row groups */

static gboolean
read_groups (File *self, Footer *footer, const GArray *elements, GError **error)
{
  GstRowParquetFile *file = &self->public;
  guint n_leaves = file->layout->n_leaves;
  GstRowThrift *thrift = &footer->parts[GROUPS];
  GstRowThriftType item_type;
  guint64 n_groups = gst_row_thrift_read_list (thrift, GST_ROW_THRIFT_LIST, &item_type);
  guint64 stated =
      gst_row_thrift_read_integer (&footer->parts[N_ROWS], GST_ROW_THRIFT_I64);

  if (n_groups * (MIN_GROUP_SIZE + (guint64) n_leaves * MIN_CHUNK_SIZE) >
      (gsize) (thrift->end - thrift->at))
    return fail_damaged (error, "its list of row groups");
  self->reader = (GstRowParquetGroupReader){ file->layout,
    list_bound_kinds (footer, file->layout, elements), footer->start, self->footer };
  file->groups = g_new0 (GstRowParquetRowGroup, n_groups);
  self->chunk_starts = g_new (guint32, n_groups * n_leaves + 1);
  for (; file->n_groups < n_groups; file->n_groups++) {
    GstRowParquetRowGroup *group = &file->groups[file->n_groups];
    guint32 *starts = self->chunk_starts + (gsize) file->n_groups * n_leaves;

    if (!gst_row_parquet_row_group_read (
            &self->reader, thrift, &group->n_rows, starts, error) ||
        (file->n_rows += group->n_rows) > G_MAXINT64)
      return fail_damaged (error, "its list of row groups");
  }
  /* Some writers leave the total at 0. */
  return stated == 0 || stated == file->n_rows ||
      fail_damaged (error, "its number of rows");
}

static gboolean
read_footer (File *self, guint64 start, guint32 size, GError **error)
{
  g_auto (GstRowParquetSchema) schema = { 0 };
  g_autoptr (GHashTable) key_values = NULL;
  Footer footer = { .start = start };
  GstRowThrift n_rows;

  if (!find_parts (&footer, (GstRowThrift){ self->footer, self->footer + size }, error))
    return FALSE;
  if (!gst_row_parquet_schema_read (&schema, &footer.parts[SCHEMA], error))
    return fail_damaged (error, "its list of columns");
  key_values = gst_row_parquet_key_values_read (&footer.parts[KEY_VALUES], error);
  if (key_values == NULL)
    return fail_damaged (error, "its metadata");
  n_rows = footer.parts[N_ROWS];
  self->public.layout = gst_row_parquet_key_values_make_layout (key_values, &schema,
      gst_row_thrift_read_integer (&n_rows, GST_ROW_THRIFT_I64), error);
  return self->public.layout != NULL && read_groups (self, &footer, schema.leaves, error);
}

static gboolean
name_input (GError **error, const char *input)
{
  const GstRowErrorParts *parts = error != NULL ? gst_row_error_get_parts (*error) : NULL;

  return gst_row_error_prepend (
      error, "{input:%s}%s ", input, parts != NULL && parts->column != NULL ? "," : ":");
}

static gboolean
read_file (File *self, GstRowReader *input, GCancellable *cancellable, GError **error)
{
  const guint64 file_size = input->file_size;
  char head[MAGIC_SIZE] = GST_ROW_PARQUET_MAGIC, tail[TAIL_SIZE] = { 0 };
  guint32 size;

  if (file_size >= MAGIC_SIZE + TAIL_SIZE &&
      !input->read_at (input, file_size - TAIL_SIZE, tail, TAIL_SIZE, cancellable, error))
    return FALSE;
  /* The start only tells what is wrong with a file. */
  if (memcmp (tail + sizeof size, GST_ROW_PARQUET_MAGIC, MAGIC_SIZE) != 0 &&
      file_size > 0 &&
      !input->read_at (input, 0, head, MIN (file_size, MAGIC_SIZE), cancellable, error))
    return FALSE;
  if (!check_ends (head, tail, file_size, error))
    return name_input (error, input->name);

  memcpy (&size, tail, sizeof size);
  self->footer_size = size = GUINT32_FROM_LE (size);
  self->footer = g_malloc (size + GST_ROW_PADDING);
  memset (self->footer + size, 0, GST_ROW_PADDING);
  if (!input->read_at (
          input, file_size - TAIL_SIZE - size, self->footer, size, cancellable, error))
    return FALSE;
  return read_footer (self, file_size - TAIL_SIZE - size, size, error) ||
      name_input (error, input->name);
}

GstRowParquetFile *
gst_row_parquet_file_read (GstRowReader *input, GCancellable *cancellable, GError **error)
{
  File *self = g_new0 (File, 1);

  if (read_file (self, input, cancellable, error))
    return &self->public;
  gst_row_parquet_file_free (&self->public);
  return NULL;
}

GstRowParquetChunk
gst_row_parquet_file_get_chunk (
    const GstRowParquetFile *file, const GstRowParquetRowGroup *group, guint leaf)
{
  const File *self = (const File *) file;
  guint32 start =
      self->chunk_starts[(group - file->groups) * file->layout->n_leaves + leaf];
  GstRowThrift thrift = { self->footer + start, self->footer + self->footer_size };
  GstRowParquetChunk chunk;

  gst_row_parquet_chunk_read (&self->reader, leaf, &thrift, &chunk, NULL);
  return chunk;
}

void
gst_row_parquet_file_free (GstRowParquetFile *file)
{
  File *self = (File *) file;

  g_clear_pointer (&file->layout, gst_row_owner_unref);
  g_free (file->groups);
  g_free (self->chunk_starts);
  g_free (self->reader.bound_kinds);
  g_free (self->footer);
  g_free (self);
}

/* Writing */

gboolean
gst_row_parquet_footer_write (const GstRowParquetLayout *layout,
    const GstRowBlock *groups, guint n_groups, guint64 n_rows, GstRowBlock **out,
    GError **error)
{
  GstRowThriftStruct footer = { out };
  gsize start = (*out)->size;
  guint32 size;

  gst_row_thrift_put_i32 (&footer, FORMAT_VERSION, 1);
  gst_row_parquet_schema_write (layout, &footer, SCHEMA);
  gst_row_thrift_put_i64 (&footer, N_ROWS, n_rows);
  gst_row_thrift_put_list (&footer, GROUPS, GST_ROW_THRIFT_STRUCT, n_groups);
  if (n_groups > 0)
    gst_row_block_append (out, groups->data, groups->size);
  gst_row_parquet_key_values_write (layout, &footer, KEY_VALUES);
  gst_row_thrift_put_string (&footer, CREATED_BY, "rowjoin version " VERSION);
  gst_row_thrift_put_list (
      &footer, COLUMN_ORDERS, GST_ROW_THRIFT_STRUCT, layout->n_leaves);
  for (guint i = 0; i < layout->n_leaves; i++) {
    GstRowThriftStruct order = { out };

    gst_row_thrift_put_empty_struct (&order, TYPE_ORDER);
    gst_row_thrift_end (&order);
  }
  gst_row_thrift_end (&footer);

  if ((*out)->size - start > MAX_FOOTER_SIZE)
    return gst_row_fail (error, LIMIT,
        "the Parquet file's footer would have more than %u MiB, which is the limit.\n"
        "Write fewer columns[, or raise {memory-limit} for larger row groups].",
        MAX_FOOTER_SIZE >> 20);
  size = GUINT32_TO_LE ((*out)->size - start);
  gst_row_block_append (out, &size, sizeof size);
  gst_row_block_append (out, GST_ROW_PARQUET_MAGIC, MAGIC_SIZE);
  return TRUE;
}
