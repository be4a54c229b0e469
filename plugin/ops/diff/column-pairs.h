/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which column of the old input is which of the new, and how their cells compare. */
#pragma once

#include "ops/diff/diff.h"
#include "ops/diff/tolerance.h"

/* The keys' types, and then the ones that only a diff has. */
typedef enum {
  GST_ROW_COMPARE_TEXT = GST_ROW_KEY_TYPE_TEXT,
  GST_ROW_COMPARE_NUMBER = GST_ROW_KEY_TYPE_NUMBER,
  GST_ROW_COMPARE_DATE = GST_ROW_KEY_TYPE_DATE,
  GST_ROW_COMPARE_TIMESTAMP = GST_ROW_KEY_TYPE_TIMESTAMP,
  GST_ROW_COMPARE_BOOLEAN = GST_ROW_KEY_TYPE_BOOLEAN,
  GST_ROW_COMPARE_TRIMMED,
  GST_ROW_COMPARE_UNTYPED, /* as text, but as numbers if a tolerance applies */
} GstRowComparison;

static inline gboolean
gst_row_comparison_is_of_text (GstRowComparison self)
{
  return self == GST_ROW_COMPARE_TEXT || self >= GST_ROW_COMPARE_TRIMMED;
}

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
  gboolean is_chosen;       /* compare-as has set the comparison */
  gboolean has_numbers[2];  /* by that side's type */
  gboolean is_in_key;       /* it is listed in the array of keys */
  gboolean is_compared_key; /* the sides' types differ, so equal keys may hide a change */
  const GstRowTolerance *tolerance;  /* or NULL */
  gboolean tolerates_only_fractions; /* nothing else says that it holds quantities */
} GstRowColumnPair;

typedef struct {
  GstRowOwner owner;
  GstRowSchema *schemas[2];
  char *inputs[2]; /* their names */
  GArray *pairs;   /* the new input's columns, and then those that only the old has */
  GArray *keys;    /* guint: the pairs that are the key, then those it is computed of */
  GArray *tolerances; /* GstRowTolerance */
} GstRowColumnPairs;

GstRowColumnPairs *gst_row_column_pairs_new (void);

/* Checks and reads what it can before the columns are known. */
gboolean gst_row_column_pairs_init (
    GstRowColumnPairs *self, const GstRowDiffOptions *options, GError **error);

/* Fills the arrays, given the schemas and the names. Without a key in @options, all that
 * would be compared is the key. */
gboolean gst_row_column_pairs_settle (
    GstRowColumnPairs *self, const GstRowDiffOptions *options, GError **error);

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

/* Whether a cell of @side that is written as a code, such as 00501, is not a number. */
static inline gboolean
gst_row_column_pair_keeps_codes (const GstRowColumnPair *self, GstRowSide side)
{
  return !self->is_chosen && !self->has_numbers[side];
}

/* The names of the pairs that have @role and a column on @side. */
GStrv gst_row_column_pairs_list (
    const GstRowColumnPairs *self, GstRowRole role, GstRowSide side);

/* Finds a column that a user named in one of two inputs. An unknown name is an error,
 * even if the schema is open. */
gboolean gst_row_diff_find_column (GstRowSchema *const schemas[2], char *const inputs[2],
    GstRowSide side, const char *name, guint *column, GError **error);
