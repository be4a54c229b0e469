/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The footer is a GVariant: whether there is a schema, whether it is open, its columns,
 * and the pieces. */
#include "formats/rows/rows-layout.h"

#define COLUMN_TYPE "(ayayuub)"
#define COLUMN_FORMAT "(^&ay^&ayuub)"
#define FOOTER_TYPE "(bba" COLUMN_TYPE "a(uu))"
#define FOOTER_FORMAT "(bba" COLUMN_TYPE "@a(uu))"

static GVariant *
describe (const GstRowSchema *schema, const GArray *pieces)
{
  g_auto (GVariantBuilder) columns =
      G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a" COLUMN_TYPE));

  for (guint i = 0; schema != NULL && i < schema->n_columns; i++) {
    const GstRowColumn *column = &schema->columns[i];

    g_variant_builder_add (&columns, COLUMN_FORMAT, column->name,
        column->native_type != NULL ? column->native_type : "", column->type,
        column->traits, column->has_untyped_cells);
  }
  /* No further column can come. Without any, each name still counts as absent. */
  return g_variant_ref_sink (g_variant_new (FOOTER_FORMAT, schema != NULL,
      schema != NULL && schema->is_open && schema->n_columns == 0, &columns,
      g_variant_new_fixed_array (
          G_VARIANT_TYPE ("(uu)"), pieces->data, pieces->len, sizeof (GstRowRowsPiece))));
}

GstRowBlock *
gst_row_rows_footer_write (const GstRowSchema *schema, const GArray *pieces)
{
  g_autoptr (GVariant) footer = describe (schema, pieces);
  GstRowSeal seal = { .size = g_variant_get_size (footer) };
  GstRowBlock *block = gst_row_block_new (seal.size + sizeof seal);

  gst_row_block_append (&block, g_variant_get_data (footer), seal.size);
  seal.checksum = gst_row_seal_compute (&seal, block->data);
  gst_row_block_append (&block, &seal, sizeof seal);
  return block;
}

GstRowSchema *
gst_row_rows_footer_read (const GstRowBlock *footer, GArray *pieces)
{
  g_autoptr (GVariant) all = g_variant_ref_sink (g_variant_new_from_data (
      G_VARIANT_TYPE (FOOTER_TYPE), footer->data, footer->size, FALSE, NULL, NULL));
  g_autoptr (GVariantIter) columns = NULL;
  g_autoptr (GVariant) list = NULL;
  GstRowColumn column = { NULL };
  gboolean has_schema, is_open;
  GstRowSchema *schema;
  gconstpointer first;
  gsize n_pieces;

  g_variant_get (all, FOOTER_FORMAT, &has_schema, &is_open, &columns, &list);
  if (!has_schema)
    return NULL;
  first = g_variant_get_fixed_array (list, &n_pieces, sizeof (GstRowRowsPiece));
  g_array_append_vals (pieces, first, n_pieces);

  schema = gst_row_schema_new (is_open);
  while (g_variant_iter_next (columns, COLUMN_FORMAT, &column.name, &column.native_type,
      &column.type, &column.traits, &column.has_untyped_cells)) {
    if (*column.native_type == '\0')
      column.native_type = NULL;
    gst_row_schema_add (schema, column, NULL);
  }
  return schema;
}
