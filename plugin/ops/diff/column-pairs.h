/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which column of the old input is which of the new, and how their cells compare. */
#pragma once

#include "ops/diff/diff.h"

/* The keys' types, and then the ones that only a diff has. */
typedef enum {
  GST_ROW_COMPARE_TEXT = GST_ROW_KEY_TYPE_TEXT,
  GST_ROW_COMPARE_NUMBER = GST_ROW_KEY_TYPE_NUMBER,
  GST_ROW_COMPARE_DATE = GST_ROW_KEY_TYPE_DATE,
  GST_ROW_COMPARE_TIMESTAMP = GST_ROW_KEY_TYPE_TIMESTAMP,
  GST_ROW_COMPARE_BOOLEAN = GST_ROW_KEY_TYPE_BOOLEAN,
  GST_ROW_COMPARE_TRIMMED,
  GST_ROW_COMPARE_UNTYPED, /* as text, but as numbers under a tolerance */
} GstRowComparison;

/* The values of compare-as, and then NULL. */
extern const char *const gst_row_comparison_names[];

typedef enum {
  GST_ROW_ROLE_COMPARED,
  GST_ROW_ROLE_KEY,
  GST_ROW_ROLE_IGNORED,
  GST_ROW_ROLE_ALONE,
} GstRowRole;

typedef struct {
  guint cells[2];      /* GST_ROW_NO_COLUMN on a side that lacks it */
  GstRowColumn column; /* as it holds for both sides' cells; its strings are a schema's */
  GstRowRole role;
  GstRowComparison comparison;
} GstRowColumnPair;

typedef struct {
  GstRowSchema *schemas[2];
  char *inputs[2]; /* their names */
  GArray *pairs;   /* the new input's columns, and then those that only the old has */
  GArray *keys;    /* guint: which pairs are the key, in its order */
} GstRowColumnPairs;

/* Checks what can be checked before the columns are known. */
gboolean gst_row_column_pairs_check (const GstRowDiffOptions *options, GError **error);

/* Fills the arrays, given the schemas and the names. Without a key in @options, all that
 * would be compared is the key. */
gboolean gst_row_column_pairs_settle (
    GstRowColumnPairs *self, const GstRowDiffOptions *options, GError **error);

void gst_row_column_pairs_clear (GstRowColumnPairs *self);

static inline GstRowColumnPair *
gst_row_column_pairs_get (const GstRowColumnPairs *self, guint index)
{
  return &g_array_index (self->pairs, GstRowColumnPair, index);
}

static inline GstRowColumnPair *
gst_row_column_pairs_get_key (const GstRowColumnPairs *self, guint key)
{
  return gst_row_column_pairs_get (self, g_array_index (self->keys, guint, key));
}

/* The names of the pairs that have @role and a column on @side. */
GStrv gst_row_column_pairs_list (
    const GstRowColumnPairs *self, GstRowRole role, GstRowSide side);
