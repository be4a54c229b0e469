/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/fixed-lists.h"

void
gst_row_parquet_level_set_add (
    GstRowParquetLevelSet *self, const GstRowParquetStrip *strip)
{
  if (strip->repetitions == NULL || strip->definitions == NULL)
    return;
  for (gsize i = 0; i < strip->n_entries; i++)
    self->words[strip->definitions[i] / 64] |= (guint64) 1 << strip->definitions[i] % 64;
}

/* A null struct around it counts too. */
static gboolean
has_null (const GstRowParquetNode *node, const GstRowParquetLevelSet *levels)
{
  for (guint level = node->slot_definition; level < node->definition; level++)
    if (levels[node->first_leaf].words[level / 64] >> level % 64 & 1)
      return TRUE;
  return FALSE;
}

/* Returns whether the type has changed, at any depth. */
static gboolean
loosen (GstRowArrowField *field, const GstRowParquetNode *node,
    const GstRowParquetLevelSet *levels)
{
  gboolean has_changed =
      g_str_has_prefix (field->format, "+w:") && has_null (node, levels);

  if (has_changed) {
    g_free (field->format);
    field->format = g_strdup ("+l");
  }
  for (guint i = 0; i < node->n_children; i++)
    has_changed |=
        loosen (gst_row_arrow_field_get_child (field, i), &node->children[i], levels);
  /* An extension type, such as a tensor, depends on how it is stored. */
  if (has_changed) {
    g_bytes_unref (field->metadata);
    field->metadata = g_bytes_new (NULL, 0);
  }
  return has_changed;
}

void
gst_row_parquet_loosen_fixed_lists (
    const GstRowParquetLayout *layout, const GstRowParquetLevelSet *levels)
{
  for (guint i = 0; i < layout->declared_fields->len; i++)
    loosen (&g_array_index (layout->declared_fields, GstRowArrowField, i),
        &layout->columns[i], levels);
}
