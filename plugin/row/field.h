/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A field: what a name such as address.city stands for, if the column address may hold
 * JSON. It is a GstRowOwner that never changes, for the rows of one schema.
 *
 * In JSON Lines a column of that very name may appear in any row. So each row takes the
 * first of the field's sources that it has, and no result depends on which columns are
 * known by then. */
#pragma once

#include "row/batch.h"

typedef struct {
  guint column;
  const char *path; /* within its cells, or NULL for the cells themselves */
  gsize path_size;
} GstRowFieldSource;

typedef struct {
  GstRowOwner owner;
  /* As a column of JSON Lines would be. Its evidence lasts as long as the schema's. */
  GstRowColumn column;
  guint own_column; /* that has the very name, or GST_ROW_NO_COLUMN */
  guint n_sources;
  GstRowFieldSource sources[]; /* the longest column name first */
} GstRowField;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowField, gst_row_owner_unref)

/* NULL if @name is only a column, or is unknown. */
GstRowField *gst_row_field_find (const GstRowSchema *schema, const char *name);

/* The same, but NULL too if a column has the very name. */
GstRowField *gst_row_field_find_nested (const GstRowSchema *schema, const char *name);

/* A field with one source. @path may be NULL. */
GstRowField *gst_row_field_new (
    const GstRowSchema *schema, guint column, const char *path);

/* As gst_row_schema_resolve(), for a reader that takes fields too. It replaces *@field,
 * with NULL if the name is none. *@column is then the field's own. */
gboolean gst_row_field_resolve (const GstRowSchema *schema, const char *name,
    const char *input, guint *column, GstRowField **field, GError **error);

/* The field's cell in a row of @view, or in a record if that is NULL. It is absent only
 * if all of its columns are. If one of those has escapes, the cell lies in *@scratch,
 * which then is not empty and has room to unescape it. Fails on an object that is not
 * JSON; the error lacks the name and the place. */
gboolean gst_row_field_read (const GstRowField *self, const GstRowView *view,
    const GstRowRecord *parts, GstRowBlock **scratch, GstRowCell *cell, GError **error);

/* The cell of @field, or of @column if that is NULL. A fault is left to whoever reads the
 * row next, and gives null. */
static inline GstRowCell
gst_row_field_peek (const GstRowField *field, guint column, const GstRowBatch *batch,
    guint row, GstRowBlock **scratch)
{
  GstRowCell cell;

  if (G_LIKELY (field == NULL))
    return gst_row_batch_cell (batch, row, column);
  return gst_row_field_read (field, batch->view,
             &batch->records[(gsize) row * gst_row_batch_count_parts (batch)], scratch,
             &cell, NULL)
      ? cell
      : GST_ROW_CELL_NULL;
}

/* Sets the element of @is_read for each of its columns. */
void gst_row_field_mark_columns (const GstRowField *self, gboolean *is_read);

/* Adds the names of the fields in @value, a cell of the column @parent, to @names. */
void gst_row_field_list_names (const char *parent, const char *value, GPtrArray *names);
