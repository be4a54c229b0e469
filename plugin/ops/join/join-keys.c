/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/join-keys.h"

#include "expr/key-formula.h"

static GStrv
parse (const GstRowJoinOptions *options, GstRowSide side, GPtrArray *formulas,
    GError **error)
{
  GstRowNotation notation = gst_row_join_options_get_key (options, side).notation;

  return gst_row_key_list_parse (options->side_key[side],
      side == GST_ROW_LEFT ? "left-key" : "right-key", &notation, formulas, error);
}

GStrv
gst_row_join_keys_parse (
    const GstRowJoinOptions *options, GstRowSide side, GError **error)
{
  g_autoptr (GPtrArray) formulas = g_ptr_array_new_with_free_func (gst_row_formula_free);

  return parse (options, side, formulas, error);
}

/* With NULL for a column. Empty for a side without the property. */
static GPtrArray *
make_formulas (const GstRowJoinOptions *options, GstRowSide side)
{
  GPtrArray *formulas = g_ptr_array_new_with_free_func (gst_row_formula_free);

  if (options->side_key[side] != NULL)
    g_strfreev (parse (options, side, formulas, NULL));
  return formulas;
}

static gboolean
has_formula_at (const GPtrArray *formulas, guint key)
{
  return key < formulas->len && formulas->pdata[key] != NULL;
}

void
gst_row_join_keys_set_formulas (
    const GstRowJoinOptions *options, GstRowSide side, GstRowKeyer *keyer)
{
  g_autoptr (GPtrArray) formulas = make_formulas (options, side);

  for (guint key = 0; key < formulas->len; key++)
    gst_row_keyer_set_formula (keyer, key, g_steal_pointer (&formulas->pdata[key]));
}

GStrv
gst_row_join_keys_list_columns (const GstRowJoinOptions *options, GStrv names)
{
  g_autoptr (GPtrArray) left = make_formulas (options, GST_ROW_LEFT);
  g_autoptr (GPtrArray) right = make_formulas (options, GST_ROW_RIGHT);
  g_autoptr (GStrvBuilder) columns = g_strv_builder_new ();

  for (guint key = 0; names[key] != NULL; key++)
    if (!has_formula_at (left, key) && !has_formula_at (right, key))
      g_strv_builder_add (columns, names[key]);
  return g_strv_builder_end (columns);
}
