/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The footer is a GVariant: whether there is a schema, whether it is open, whether the
 * rows have highlights, the columns, the pieces, and the summary's columns, number of
 * rows and blocks. */
#include "formats/rows/rows-layout.h"

#define COLUMN_TYPE "(ayayuub)"
#define COLUMN_FORMAT "(^&ay^&ayuub)"
#define SUMMARY_TYPE "(a" COLUMN_TYPE "uay)"
#define SUMMARY_FORMAT "(@a" COLUMN_TYPE "u@ay)"
#define FOOTER_TYPE "(bbba" COLUMN_TYPE "a(uu)" SUMMARY_TYPE ")"
#define FOOTER_FORMAT "(bbb@a" COLUMN_TYPE "@a(uu)@" SUMMARY_TYPE ")"

static GVariant *
describe_columns (const GstRowSchema *schema)
{
  g_auto (GVariantBuilder) columns =
      G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a" COLUMN_TYPE));

  for (guint i = 0; schema != NULL && i < schema->n_columns; i++) {
    const GstRowColumn *column = &schema->columns[i];

    g_variant_builder_add (&columns, COLUMN_FORMAT, column->name,
        column->native_type != NULL ? column->native_type : "", column->type,
        column->traits, column->has_untyped_cells);
  }
  return g_variant_builder_end (&columns);
}

static GVariant *
describe_summary (const GstRowBatch *summary)
{
  g_autoptr (GstRowView) view =
      summary != NULL ? gst_row_view_new (summary->schema, 1, NULL) : NULL;
  g_autoptr (GString) blocks = g_string_new (NULL);
  guint n_rows = 0;

  while (summary != NULL && n_rows < summary->n_rows) {
    g_autoptr (GstRowBlock) block = gst_row_block_new (0);

    n_rows += gst_row_rows_block_write (view, summary->records + n_rows,
        MIN (summary->n_rows - n_rows, GST_ROW_BULK_DEMAND), &block);
    g_string_append_len (blocks, block->data, (gssize) block->size);
  }
  return g_variant_new (SUMMARY_FORMAT,
      describe_columns (summary != NULL ? summary->schema : NULL), n_rows,
      g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, blocks->str, blocks->len, 1));
}

static GVariant *
describe (
    const GstRowSchema *schema, const GArray *pieces, const GstRowRowsExtras *extras)
{
  /* No further column can come. Without any, each name still counts as absent. */
  return g_variant_ref_sink (g_variant_new (FOOTER_FORMAT, schema != NULL,
      schema != NULL && schema->is_open && schema->n_columns == 0, extras->has_highlights,
      describe_columns (schema),
      g_variant_new_fixed_array (
          G_VARIANT_TYPE ("(uu)"), pieces->data, pieces->len, sizeof (GstRowRowsPiece)),
      describe_summary (extras->summary)));
}

GstRowBlock *
gst_row_rows_footer_write (
    const GstRowSchema *schema, const GArray *pieces, const GstRowRowsExtras *extras)
{
  g_autoptr (GVariant) footer = describe (schema, pieces, extras);
  GstRowSeal seal = { .size = g_variant_get_size (footer) };
  GstRowBlock *block = gst_row_block_new (seal.size + sizeof seal);

  gst_row_block_append (&block, g_variant_get_data (footer), seal.size);
  seal.checksum = gst_row_seal_compute (&seal, block->data);
  gst_row_block_append (&block, &seal, sizeof seal);
  return block;
}

static GstRowSchema *
read_columns (GVariant *columns, gboolean is_open)
{
  GstRowSchema *schema = gst_row_schema_new (is_open);
  GstRowColumn column = { NULL };
  GVariantIter iter;

  g_variant_iter_init (&iter, columns);
  while (g_variant_iter_next (&iter, COLUMN_FORMAT, &column.name, &column.native_type,
      &column.type, &column.traits, &column.has_untyped_cells)) {
    if (*column.native_type == '\0')
      column.native_type = NULL;
    gst_row_schema_add (schema, column, NULL);
  }
  return schema;
}

static GstRowBatch *
read_summary (GVariant *described)
{
  g_autoptr (GVariant) columns = NULL, bytes = NULL;
  g_autoptr (GstRowSchema) schema = NULL;
  g_autoptr (GstRowBlock) blocks = NULL;
  GstRowBatch *summary;
  guint n_rows;

  g_variant_get (described, SUMMARY_FORMAT, &columns, &n_rows, &bytes);
  if (n_rows == 0)
    return NULL;
  schema = read_columns (columns, FALSE);
  blocks = gst_row_block_new (0);
  gst_row_block_append (&blocks, g_variant_get_data (bytes), g_variant_get_size (bytes));
  summary = gst_row_batch_new (schema, NULL, n_rows);
  gst_row_rows_blocks_read (summary, blocks, n_rows);
  return summary;
}

GstRowSchema *
gst_row_rows_footer_read (
    const GstRowBlock *footer, GArray *pieces, GstRowRowsExtras *extras)
{
  g_autoptr (GVariant) all = g_variant_ref_sink (g_variant_new_from_data (
      G_VARIANT_TYPE (FOOTER_TYPE), footer->data, footer->size, FALSE, NULL, NULL));
  g_autoptr (GVariant) columns = NULL, list = NULL, summary = NULL;
  gboolean has_schema, is_open;
  gconstpointer first;
  gsize n_pieces;

  g_variant_get (all, FOOTER_FORMAT, &has_schema, &is_open, &extras->has_highlights,
      &columns, &list, &summary);
  if (!has_schema)
    return NULL;
  first = g_variant_get_fixed_array (list, &n_pieces, sizeof (GstRowRowsPiece));
  g_array_append_vals (pieces, first, n_pieces);
  extras->summary = read_summary (summary);
  return read_columns (columns, is_open);
}
