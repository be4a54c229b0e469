/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A column's Arrow type as a tree, and how it travels with the rows: as the native type
 * of its GstRowColumn. */
#pragma once

#include "formats/arrow/arrow-type.h"

static inline guint
gst_row_arrow_field_count_children (const GstRowArrowField *self)
{
  return self->children != NULL ? self->children->len : 0;
}

static inline GstRowArrowField *
gst_row_arrow_field_get_child (const GstRowArrowField *self, guint index)
{
  return &g_array_index (self->children, GstRowArrowField, index);
}

/* A copy of the value that @key has in the field's metadata, or NULL. */
char *gst_row_arrow_field_dup_metadata (const GstRowArrowField *self, const char *key);
void gst_row_arrow_field_set_metadata (
    GstRowArrowField *self, const char *key, const char *value);

/* Fails on a type that is not supported, at any depth. */
gboolean gst_row_arrow_field_check (const GstRowArrowField *self, GError **error);

/* Adds the column that has the values of @self. Fails on a type that cannot be read. The
 * column is never required, since joins and stacking add nulls to it. */
gboolean gst_row_arrow_field_add_to_schema (
    const GstRowArrowField *self, GstRowSchema *schema, GError **error);

/* Sets @self to the field that @column came from, or else to the closest for its type.
 * Returns FALSE if that is only a guess: a decimal's scale or a timestamp's unit is then
 * for the values to tell. */
gboolean gst_row_arrow_field_init_for_column (
    GstRowArrowField *self, const GstRowColumn *column);
