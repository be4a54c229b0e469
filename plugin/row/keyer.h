/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A keyer makes the keys of one input's rows. */
#pragma once

#include "base/warning.h"
#include "row/field-search.h"
#include "row/formula.h"
#include "row/key-type.h"
#include "row/key.h"
#include "row/stage.h"
#include "value/learned.h"
#include "value/value-order.h"

typedef enum {
  GST_ROW_BLANK_KEYS_MATCH,
  GST_ROW_BLANK_KEYS_SKIP,
  GST_ROW_BLANK_KEYS_AUTO, /* for empty keys: SKIP with GST_ROW_TRAIT_EMPTY_IS_MISSING */
} GstRowBlankKeys;

/* The key properties, which the joins, the sorter and the index share. */
typedef struct {
  char *key_type;
  gboolean trim;
  gboolean ignore_case;
  GstRowBlankKeys empty_keys;
  GstRowBlankKeys null_keys;
  GstRowNotation notation;
} GstRowKeyOptions;

/* Whether an empty key is null only because its column has @traits. */
static inline gboolean
gst_row_key_options_infer_missing (const GstRowKeyOptions *self, guint traits)
{
  return self->empty_keys == GST_ROW_BLANK_KEYS_AUTO &&
      (traits & GST_ROW_TRAIT_EMPTY_IS_MISSING);
}

/* What the keyer of an as-of column knows of it. */
typedef struct {
  gboolean is_used;
  gboolean is_auto;     /* its type is that of the column, or else of its first value */
  gboolean has_value;   /* the rest is known */
  char first_value[64]; /* for messages */
} GstRowScale;

typedef struct _GstRowKeyer GstRowKeyer;

/* The keys of a batch's rows, as the stage after a keyer's gets them. */
typedef struct {
  GstRowOwner owner;
  const GstRowKey *keys;
  guint n_rows;
  gboolean has_skipped;
  const GstRowKey *measures[2]; /* of the measure keyers, or NULL */
  gboolean measures_are_text[2];
} GstRowKeys;

typedef struct _GstRowComputedPart GstRowComputedPart;

struct _GstRowKeyer {
  GStrv names;
  GstRowKeyType *types;
  guint *columns; /* in the latest batch; may be GST_ROW_NO_COLUMN */
  guint n_keys;
  gboolean has_only_columns; /* the names are a schema's, so none is a field */
  GstRowKeyOptions options;  /* without key_type */
  gboolean *descends;  /* for each key, whether it sorts downward; NULL if none does */
  GstRowOrder *orders; /* for each key, that of its text; NULL if all go by their bytes */

  /* The types come from the columns, not from key-type. A cell that is not of its type
   * then matches only the same text, and the first such cell gives a warning. */
  gboolean types_are_implied;
  /* The key of an implied number is its plain spelling, since a merge's input may be
   * sorted by that: see row/key-order.h. */
  gboolean compares_numbers_as_text;
  GstRowWarnings warnings;
  GstRowLearned *learned;       /* with a column for each key, and then the formulas' */
  GstRowComputedPart *computed; /* NULL if all parts are columns */
  guint n_conventions;          /* in learned */
  /* For a bound of a condition: no row is bad. What cannot be read or computed is a
   * misfit. */
  gboolean is_bound;
  /* The bound has no type, so its cells compare by what they are. One that is not what
   * the key's type says is a misfit. */
  gboolean is_untyped_bound;

  /* Keyers of one key each that read the same batches, or NULL: an as-of column, or the
   * start and the end of a range. This one owns them, and its good rows are good for all.
   */
  GstRowKeyer *measure_keyers[2];
  GstRowScale scale;

  /* The keys of the latest batch, up to its first bad row, and that row's error. The
   * error waits here, so that a row that is never used fails nothing. */
  GstRowKey *keys;
  guint n_good_rows;
  gboolean has_skipped; /* some of these keys are skipped */
  GError *error;

  /*< private >*/
  GstRowSchema *schema;
  char *input;
  GstRowFieldSearch *searches; /* for each part */
  GstRowBlock *key_array;
  GstRowBlock *key_bytes;
  GstRowBlock *scratch;
  GstRowStage *stage; /* the latest that was added to a list, or NULL */
  GstRowKeys *staged; /* its result, if that came with the latest batch */
};

/* With no @names, every row has the same key. */
GstRowKeyer *gst_row_keyer_new (
    const char *const *names, const GstRowKeyOptions *options, GError **error);
/* A new keyer with the same settings that has read nothing. */
GstRowKeyer *gst_row_keyer_copy (const GstRowKeyer *self);
/* Takes over what @other has learned, to read its rows again in another order. */
void gst_row_keyer_learn_from (GstRowKeyer *self, const GstRowKeyer *other);
void gst_row_keyer_free (GstRowKeyer *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowKeyer, gst_row_keyer_free)

/* Whether the two make the same keys of the same columns. */
gboolean gst_row_keyer_equal (const GstRowKeyer *self, const GstRowKeyer *other);

/* Makes the keys of a flat batch. They last while the batch does, until the next call.
 * Fails if a key column is unknown. */
gboolean gst_row_keyer_read (GstRowKeyer *self, const GstRowBatch *batch, GError **error);

/* Fails if the latest batch has a bad row, for callers that use every row. */
gboolean gst_row_keyer_check_rows (const GstRowKeyer *self, GError **error);

/* At the input's end: fails if a key column never appeared. */
gboolean gst_row_keyer_finish (const GstRowKeyer *self, GError **error);

/* For messages: the key's names, and a record's key cells. */
char *gst_row_keyer_describe_names (const GstRowKeyer *self);
char *gst_row_keyer_describe_key (const GstRowKeyer *self, const GstRowRecord *record);

/* Gives an error the record's key cells as values. Returns FALSE. */
gboolean gst_row_keyer_add_values (
    const GstRowKeyer *self, const GstRowRecord *record, GError **error);

/* The GstRowTimeForm bits of the timestamps that a part has had. */
static inline guint
gst_row_keyer_get_time_forms (const GstRowKeyer *self, guint part)
{
  return self->learned->columns[part].time_forms;
}

/* Whether the empty cells of a part are null by GST_ROW_BLANK_KEYS_AUTO. */
gboolean gst_row_keyer_infers_missing (const GstRowKeyer *self, guint part);

/* In key-stage.c */

/* The borrowed stage that makes GstRowKeys as the keyer would now, once it has read a
 * batch. It is another object when the keyer has been bound anew or has learned
 * something.
 */
GstRowStage *gst_row_keyer_get_stage (GstRowKeyer *self);

/* The keys of the latest batch's good rows, until the next is read. */
GstRowKeys gst_row_keyer_get_keys (const GstRowKeyer *self);

/* Takes what @stage, whose input is GstRowKeys, has made of the latest @batch. If that is
 * NULL, it puts the stage after the keyer's own for the batches to come. */
gpointer gst_row_keyer_take_result (
    const GstRowKeyer *self, const GstRowBatch *batch, GstRowStage *stage);

/* The same, but runs the stage now if need be. */
gpointer gst_row_keyer_run_stage (
    const GstRowKeyer *self, const GstRowBatch *batch, GstRowStage *stage);

/* In key-format.c */

/* The fast path for two keys that differ: whether they first do so in a part that is the
 * same number of digits in both, and so orders alike as text and by value. */
gboolean gst_row_keyer_differ_in_digits (
    const GstRowKeyer *self, const GstRowKey *a, const GstRowKey *b);

/* The text of the part in which two keys first differ. Returns FALSE
 * if they are equal, or that part is null or no text in either. */
gboolean gst_row_keyer_find_difference (const GstRowKeyer *self, const GstRowKey *a,
    const GstRowKey *b, guint *part, GstRowCell texts[2]);

/* In computed-keys.c */

/* Makes @formula, which it takes, the source of a part, before any row. NULL does
 * nothing. */
void gst_row_keyer_set_formula (GstRowKeyer *self, guint part, GstRowFormula *formula);
GstRowFormula *gst_row_keyer_get_formula (const GstRowKeyer *self, guint part);

/* The field that a part is in the latest batch, or NULL. */
GstRowField *gst_row_keyer_get_field (const GstRowKeyer *self, guint part);

/* From now on, each part is the column with its name. */
void gst_row_keyer_drop_formulas (GstRowKeyer *self);

/* A part's cell, until the next call. Null if its formula fails. */
GstRowCell gst_row_keyer_get_cell (
    const GstRowKeyer *self, const GstRowRecord *record, guint part);

/* The name and type that a part has in rows of @schema. */
GstRowColumn gst_row_keyer_describe_part (
    GstRowKeyer *self, GstRowSchema *schema, guint part);
