/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "row/column-layout.h"

#include "row/native-type.h"

GstRowLayout *
gst_row_layout_new (void)
{
  GstRowLayout *self = g_new0 (GstRowLayout, 1);

  self->schema = gst_row_schema_new (FALSE);
  self->picks = g_array_new (FALSE, FALSE, sizeof (GstRowPick));
  return self;
}

void
gst_row_layout_free (GstRowLayout *self)
{
  for (guint side = 0; side < G_N_ELEMENTS (self->inputs); side++) {
    g_clear_pointer (&self->inputs[side].schema, gst_row_schema_unref);
    g_free (self->inputs[side].name);
    g_free (self->inputs[side].shared_keys);
  }
  gst_row_schema_unref (self->schema);
  g_array_unref (self->picks);
  g_free (self);
}

void
gst_row_layout_set_input (
    GstRowLayout *self, guint side, GstRowSchema *schema, const char *name)
{
  GstRowLayoutInput *input = &self->inputs[side];

  gst_row_schema_replace (&input->schema, schema);
  g_free (input->name);
  input->name = g_strdup (name);
}

guint
gst_row_layout_count_inputs (const GstRowLayout *self, guint side)
{
  return self->inputs[side].schema != NULL ? self->inputs[side].schema->n_columns : 0;
}

guint
gst_row_layout_count_outputs (const GstRowLayout *self)
{
  return self->schema->n_columns;
}

/* NULL if @source is no column that an input has so far. */
static const GstRowColumn *
find_column (const GstRowLayout *self, GstRowSource source)
{
  if (self->added.name != NULL && source.part == self->added_source.part &&
      source.cell == self->added_source.cell)
    return &self->added;
  if (source.part >= G_N_ELEMENTS (self->inputs) ||
      source.cell >= gst_row_layout_count_inputs (self, source.part))
    return NULL;
  return &self->inputs[source.part].schema->columns[source.cell];
}

static gboolean
may_lack_cells (const GstRowLayoutInput *input)
{
  return input->is_padded || input->schema->is_open;
}

/* Writers refuse a cell that the type cannot hold. They would round it to a narrower
 * float, or guess at it for a type that counts as text, so those native types go. */
static GstRowColumn
mix (GstRowColumn typed, const GstRowColumn *untyped)
{
  if (typed.type == GST_ROW_COLUMN_TYPE_TEXT || typed.type == GST_ROW_COLUMN_TYPE_FLOAT)
    typed.native_type = NULL;
  typed.traits |= untyped->traits;
  typed.has_untyped_cells = TRUE;
  return typed;
}

/* Keys that are compared as text may differ where their values do not, as 007 and 7. */
static gboolean
may_mix (const GstRowLayout *self, GstRowSource source)
{
  return !self->has_text_keys ||
      self->inputs[source.part].shared_keys[source.cell] == GST_ROW_NO_COLUMN;
}

GstRowColumn
gst_row_layout_describe (const GstRowLayout *self, GstRowPick pick)
{
  const GstRowColumn *first = find_column (self, pick.first);
  const GstRowColumn *fallback = find_column (self, pick.fallback);
  GstRowColumn column = first != NULL ? *first : (GstRowColumn){ 0 };
  gboolean falls_back;

  if (first == NULL || fallback == NULL)
    return column;
  falls_back = may_lack_cells (&self->inputs[pick.first.part]);
  if ((first->type == GST_ROW_COLUMN_TYPE_UNTYPED) !=
          (fallback->type == GST_ROW_COLUMN_TYPE_UNTYPED) &&
      may_mix (self, pick.first)) {
    if (fallback->type == GST_ROW_COLUMN_TYPE_UNTYPED)
      return falls_back ? mix (*first, fallback) : column;
    /* Cells of the right that overwrite the left's take its type, even if all do. */
    if (falls_back || pick.first.part > pick.fallback.part)
      return mix (*fallback, first);
  }
  if (!falls_back)
    return column;
  column.traits |= fallback->traits;
  if (column.type != fallback->type)
    return (GstRowColumn){ .traits = column.traits };
  column.native_type =
      gst_row_native_type_widen (column.native_type, fallback->native_type);
  column.has_untyped_cells |= fallback->has_untyped_cells;
  return column;
}

gboolean
gst_row_layout_add (GstRowLayout *self, const char *name, GstRowPick pick, GError **error)
{
  GstRowColumn column = gst_row_layout_describe (self, pick);

  column.name = name;
  return gst_row_layout_add_column (self, column, pick, error);
}

gboolean
gst_row_layout_add_column (
    GstRowLayout *self, GstRowColumn column, GstRowPick pick, GError **error)
{
  if (!gst_row_schema_add (self->schema, column, error))
    return FALSE;
  g_array_append_val (self->picks, pick);
  return TRUE;
}

GstRowPick *
gst_row_layout_get_pick (GstRowLayout *self, guint column)
{
  return &g_array_index (self->picks, GstRowPick, column);
}

GstRowView *
gst_row_layout_make_view (GstRowLayout *self, guint n_parts)
{
  g_autoptr (GstRowSchema) schema = gst_row_schema_copy (self->schema);

  for (guint side = 0; side < G_N_ELEMENTS (self->inputs); side++)
    if (self->inputs[side].schema != NULL && self->inputs[side].schema->is_open)
      schema->is_open = TRUE;

  for (guint i = 0; i < schema->n_columns; i++) {
    GstRowPick *pick = gst_row_layout_get_pick (self, i);
    const GstRowColumn *source = find_column (self, pick->first);

    if (pick->first.part != GST_ROW_NO_PART)
      n_parts = MAX (n_parts, pick->first.part + 1);
    pick->is_renamed = source == NULL || source == &self->added ||
        !g_str_equal (source->name, schema->columns[i].name);
  }
  return gst_row_view_new (schema, n_parts, (const GstRowPick *) self->picks->data);
}
