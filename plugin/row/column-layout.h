/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Output columns that are picked from one or two inputs, and keep their names and places
 * while the inputs' schemas grow. */
#pragma once

#include "row/view.h"

typedef struct {
  GstRowSchema *schema; /* NULL while unknown */
  char *name;
  gboolean is_padded; /* some output rows have no row of this input */
  gboolean has_ended;
  /* For each column, the other input's column that is the same key under the same name,
   * or GST_ROW_NO_COLUMN. Only a join sets it. */
  guint *shared_keys;
  GStrv key_names; /* with that, and borrowed: those that may be shared, in pairs */
} GstRowLayoutInput;

/* Input i is part i of a row. */
typedef struct {
  GstRowLayoutInput inputs[2];
  gboolean has_text_keys; /* whatever the types of their columns */
  /* A column of neither input that a select list can name, unless its name is NULL. No
   * input had that name when it was set. */
  GstRowColumn added;
  GstRowSource added_source;
  gboolean is_added_named; /* by the list */

  /*< private >*/
  GstRowSchema *schema;
  GArray *picks;
} GstRowLayout;

GstRowLayout *gst_row_layout_new (void);
void gst_row_layout_free (GstRowLayout *self);

/* Sets an input's latest schema, and what errors call the input. */
void gst_row_layout_set_input (
    GstRowLayout *self, guint side, GstRowSchema *schema, const char *name);

/* How many columns an input has so far, and how many the output has. */
guint gst_row_layout_count_inputs (const GstRowLayout *self, guint side);
guint gst_row_layout_count_outputs (const GstRowLayout *self);

/* Adds a column at the end, with the type of its sources. A name that is taken gets _1,
 * _2 and so on. Whether a pick is renamed is worked out here. */
gboolean gst_row_layout_add (
    GstRowLayout *self, const char *name, GstRowPick pick, GError **error);

/* The same for a column that is described, since it comes from a part after the inputs'.
 */
gboolean gst_row_layout_add_column (
    GstRowLayout *self, GstRowColumn column, GstRowPick pick, GError **error);

/* Cells from two typed sources have a type only as far as the two agree. Those from a
 * typed and an untyped one have the type. */
GstRowColumn gst_row_layout_describe (const GstRowLayout *self, GstRowPick pick);

/* An output column's sources, which may be changed. */
GstRowPick *gst_row_layout_get_pick (GstRowLayout *self, guint column);

/* A view of the columns so far, which is open if an input is. It has more than @n_parts
 * if its columns need them. */
GstRowView *gst_row_layout_make_view (GstRowLayout *self, guint n_parts);
