/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The inside of GstRowSchema, and looking columns up by name. */
#pragma once

#include <gst/row/schema.h>

#include "value/notation.h"

/* What a column's format says about its cells. Stored datasets keep these numbers. */
typedef enum {
  GST_ROW_TRAIT_EMPTY_FOR_NULL = 1 << 0,   /* it spells the two alike */
  GST_ROW_TRAIT_EMPTY_IS_MISSING = 1 << 1, /* as in CSV and workbooks */
  GST_ROW_TRAIT_DOUBTS_POINT = 1 << 2,     /* a semicolon file's 1.234 may be 1234 */
} GstRowTrait;

#define GST_ROW_TRAITS_OF_EMPTY \
  (GST_ROW_TRAIT_EMPTY_FOR_NULL | GST_ROW_TRAIT_EMPTY_IS_MISSING)

typedef struct {
  const char *name;
  GstRowColumnType type;
  /* A database's own name for the type, as "postgresql:numeric(10,2)", or NULL. */
  const char *native_type;
  gboolean has_untyped_cells; /* some come from elsewhere, and may not fit the type */
  guint traits;               /* GstRowTrait */
  GstRowEvidence *evidence;   /* or NULL; a schema holds a reference */
} GstRowColumn;

/* Whether its numbers and dates may be written in any way. Those of a table, a frame or a
 * Parquet file are not; a type that the user gives to a file's column changes no cell. */
static inline gboolean
gst_row_column_has_free_spelling (const GstRowColumn *self)
{
  return self->type <= GST_ROW_COLUMN_TYPE_TEXT || self->has_untyped_cells ||
      self->traits != 0;
}

/* Tells the convention by which @self is read what its source knows. */
static inline void
gst_row_column_inform (const GstRowColumn *self, GstRowConvention *convention)
{
  convention->doubts_point = (self->traits & GST_ROW_TRAIT_DOUBTS_POINT) != 0;
  convention->evidence = self->evidence;
}

/* The nick of each GstRowColumnType, and then NULL. */
extern const char *const gst_row_column_type_names[];

struct _GstRowSchema {
  GstRowColumn *columns; /* their names differ */
  guint n_columns;
  gboolean is_open; /* later batches of the stream may have more columns */
  gboolean
      may_be_title; /* the names are from a line that may stand above the real header */

  /* The schema that this one adds types or traits to, or NULL: see row/relabel.h. */
  GstRowSchema *original;

  /*< private >*/
  guint capacity;
  GHashTable *positions;
  GHashTable *loose_positions; /* made on first use, by any thread */
};

/* An empty schema, which its maker fills before anyone else sees it. */
GstRowSchema *gst_row_schema_new (gboolean is_open);

/* A copy to add columns to. */
GstRowSchema *gst_row_schema_copy (const GstRowSchema *self);

/* Adds a copy of @column. A name that is taken gets _1, _2 and so on. Fails past
 * GST_ROW_MAX_COLUMNS. */
gboolean gst_row_schema_add (GstRowSchema *self, GstRowColumn column, GError **error);

/* A GHashFunc for names, which an input cannot make collide. */
guint gst_row_schema_hash_name (gconstpointer name);

/* @name without what a search for a column overlooks: letter case and outer spaces. */
char *gst_row_loosen_name (const char *name);

#define GST_ROW_NO_COLUMN G_MAXUINT

/* Finds a column that a user named: the one with that name, else the only one that
 * differs in letter case or surrounding space alone. An unknown name is an error that
 * lists the columns of @input, except in an open schema, where it may yet appear and
 * gives GST_ROW_NO_COLUMN. That index reads as null or absent in every record. */
gboolean gst_row_schema_resolve (const GstRowSchema *self, const char *name,
    const char *input, guint *column, GError **error);

/* The same, but an unknown name always gives GST_ROW_NO_COLUMN. */
gboolean gst_row_schema_try_resolve (const GstRowSchema *self, const char *name,
    const char *input, guint *column, GError **error);

/* The column that a user named, or an untyped one if there is no such column. */
const GstRowColumn *gst_row_schema_describe (const GstRowSchema *self, const char *name);

/* Sets the error for an unknown name, once an open schema has ended. If the name may be a
 * field (row/field.h), it says that only a column will do. Returns FALSE. */
gboolean gst_row_schema_fail_unknown (
    const GstRowSchema *self, const char *name, const char *input, GError **error);

/* The same, for a reader that has looked for the field too. */
gboolean gst_row_schema_fail_unknown_column (
    const GstRowSchema *self, const char *name, const char *input, GError **error);

/* Whether the first columns of @self are those of @start, with the same types. */
gboolean gst_row_schema_starts_with (const GstRowSchema *self, const GstRowSchema *start);

/* Makes *@held a reference to @schema. Returns whether *@held has changed. */
gboolean gst_row_schema_replace (GstRowSchema **held, GstRowSchema *schema);
