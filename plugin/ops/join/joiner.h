/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The joiner is all that the two joins share: the inputs and their keys, the condition,
 * the output, the limit and the statistics. A matcher adds the one thing that differs,
 * which is how partners are found. It reads the joiner's members, and changes them only
 * through the functions here, in joiner-output.h and in joiner-stats.h, but for a side's
 * input, keyer and order, which are its own to wrap and to use. */
#pragma once

#include "expr/condition.h"
#include "ops/join/advice/join-warnings.h"
#include "ops/join/advice/near-misses.h"
#include "ops/join/asof.h"
#include "ops/join/bad-row-filter.h"
#include "ops/join/join-columns.h"
#include "ops/join/join-layout.h"
#include "ops/join/join.h"
#include "row/key-order.h"

typedef enum {
  GST_ROW_STEP_GO_ON,
  GST_ROW_STEP_PAUSE, /* the output should go out first */
  GST_ROW_STEP_END,
  GST_ROW_STEP_ERROR,
} GstRowStep;

/* The first member of a matcher. */
typedef struct _GstRowMatcher GstRowMatcher;
struct _GstRowMatcher {
  /* Gives rows to the joiner until its output is full or an input must be read. It is
   * called again at once after GST_ROW_STEP_GO_ON. */
  GstRowStep (*run) (GstRowMatcher *self, GstRowJoiner *joiner, GError **error);
  void (*free) (GstRowMatcher *self);
};

typedef struct {
  GstRowStream *input;                /* flat */
  GstRowFieldChecker *similar_fields; /* or NULL */
  GstRowKeyer *keyer;
  GstRowKeyOrder order; /* in a merge */
  GstRowSchema *schema;
  char *name;
  gboolean is_pushed; /* by an application, which sees each row that is asked for */
  gboolean is_known;  /* its first batch or its end has come */
  gboolean has_rows;
  gboolean never_waits;    /* as its latest batch said, or it has ended */
  guint64 n_expected_rows; /* roughly, or 0 */
  guint64 merged_columns;  /* as its batches said */
  /* The terms of the condition that read this side alone, or NULL. */
  GstRowCondition *own_test;
  gboolean must_be_unique;
  gboolean gives_matched, gives_unmatched;
  gboolean wants_unmatched; /* for the output, the listener or min-matched */

  /*< private >*/
  const GstRowKeyer *sorting_keyer; /* of the sorter before it, or NULL */
  gpointer pin;                     /* the owner that was pinned last */
  GstRowBatch *unmatched;
  gpointer unmatched_pin;
  gboolean has_passed_unmatched;
  GstRowBadRowLog bad_rows;
} GstRowJoinSide;

/* What the options come to. */
typedef struct {
  gboolean gives_pairs;
  gboolean pairs_in_order; /* match=once by the key alone, which treats the sides alike */
  gboolean pairs_closest;  /* match=once with an as-of column */
  GstRowMatch match;
  gboolean is_asof;
  gboolean is_similar;
  gboolean keeps_one_partner; /* a left row does, unless pairs_in_order */
  gboolean forbids_reuse;     /* of a right row, by a second left row */
  gboolean counts_keys;       /* repeated keys are counted, and checked for validate */
  gboolean
      has_rows_as_keys; /* as in a diff without a key, which needs no advice on one */
  gint64 limit;
  guint32 min_matched; /* see min-matched.h */
} GstRowJoinRules;

/* The batch that is being made. */
typedef struct {
  GstRowJoinLayout *layout; /* NULL until both sides' columns are known */
  guint room;               /* for more rows */

  /*< private >*/
  guint n_parts;
  GstRowBatch *indicators; /* left_only, right_only, both; or NULL */
  GstRowStageList *stages; /* of the consumer */
  GstRowBlock *records;
  GstRowRecord *next_record;
  GPtrArray *pins;
  gsize pinned_weight;
  GstRowBatch *given; /* in place of those, or NULL */
} GstRowJoinOutput;

struct _GstRowJoiner {
  GstRowStream parent;
  GstRowJoinRules rules;
  GstRowJoinSide sides[2];
  GstRowCondition *condition;
  GstRowAsof asof;
  GstRowDeadline *deadline; /* or NULL */
  GstRowBudget budget;
  GstRowJoinOutput output;
  GstRowJoinStats stats;
  GstRowJoinWarnings warnings;
  GstRowNearMisses near_misses;
  /* The key types are to come from both sides' columns. Keys that were made before then
   * are text, and have to be made again if the keyer's types_are_implied. */
  gboolean awaits_key_types;
  gboolean awaits_bad_row_filter; /* by key, which has to wait for those types */

  /* The request that is being served. */
  GCancellable *cancellable;
  guint demand;

  /*< private >*/
  GstRowMatcher *matcher;
  GstRowIndex *index; /* an application's, in place of an input; its keys are text */
  GstRowJoinListener listener;
  GstRowJoinColumns *columns;
  char *tolerance;
  gboolean has_given_batch;
  gboolean is_done;
};

/* The test that rows of @side may have to pass before they are indexed, or NULL: keys
 * that are counted have to be those of all rows. */
static inline GstRowCondition *
gst_row_joiner_get_held_test (const GstRowJoiner *self, GstRowSide side)
{
  return !self->rules.counts_keys || self->sides[side].keyer->n_keys == 0
      ? self->sides[side].own_test
      : NULL;
}

/* Whether an error of validate may name rows of @side. */
static inline gboolean
gst_row_joiner_needs_lines (const GstRowJoiner *self, GstRowSide side)
{
  return self->sides[side].must_be_unique || self->rules.forbids_reuse;
}

/* Takes the @inputs, also on a failure. One is NULL if there is an @index. */
GstRowJoiner *gst_row_joiner_new (GstRowStream *inputs[2], GstRowIndex *index,
    const GstRowJoinOptions *options, const GstRowJoinListener *listener, GError **error);

/* Takes @matcher, and gives the join. */
GstRowStream *gst_row_joiner_start (GstRowJoiner *self, GstRowMatcher *matcher);

/* Reads a side's next batch and its keys, or NULL at its end. Pauses instead while rows
 * are waiting to go out, since reading may block. */
GstRowStep gst_row_joiner_read (GstRowJoiner *self, GstRowSide side, guint demand,
    GstRowBatch **batch, GError **error);

/* Processes a batch, or NULL for the end, as gst_row_joiner_read() does. For a side that
 * the matcher reads itself. */
gboolean gst_row_joiner_accept (
    GstRowJoiner *self, GstRowSide side, const GstRowBatch *batch, GError **error);

/* Makes the keys of a side's latest batch again, once its keyer has changed. */
gboolean gst_row_joiner_read_again (
    GstRowJoiner *self, GstRowSide side, const GstRowBatch *batch, GError **error);

/* Puts a sorter before each side. Together they take three quarters of the budget. */
void gst_row_joiner_sort_inputs (GstRowJoiner *self);

/* Before any output: @side has been read to its end, and so brings no late column that a
 * sink would have to hold the rows back for. */
void gst_row_joiner_fix_columns (GstRowJoiner *self, GstRowSide side);

/* Puts a filter before each side, which skips its bad rows. */
void gst_row_joiner_skip_bad_rows (GstRowJoiner *self, GstRowRequiredOrder order);

/* Whether a pair passes the condition. @place is the batch of the record from @side, or
 * NULL if the caller locates an error. */
gboolean gst_row_joiner_test (GstRowJoiner *self, const GstRowRecord *const pair[2],
    GstRowSide side, const GstRowBatch *place, gboolean *passes, GError **error);

/* Names a pair's row in the condition's error. Returns FALSE. */
gboolean gst_row_joiner_locate_pair (const GstRowBatch *batch, guint row, GError **error);

/* Sets the error of a failed validate. @places are those of the key's first two rows.
 * Returns FALSE. */
gboolean gst_row_joiner_fail_on_repeat (GstRowJoiner *self, GstRowSide side,
    const GstRowRecord *record, const GstRowPlace places[2], GError **error);

/* Sets the error of a right row that is in two pairs. @left is the second left row.
 * @places, if known, are those of the right row and of the two left rows. Returns FALSE.
 */
gboolean gst_row_joiner_fail_on_reuse (GstRowJoiner *self, const GstRowRecord *left,
    const GstRowPlace *places, GError **error);

/* As gst_row_joiner_fail_on_repeat(), for a @record that another keyer has read. */
gboolean gst_row_joiner_fail_on_key (GstRowJoiner *self, GstRowSide side,
    const GstRowKeyer *keyer, const GstRowRecord *record, const GstRowPlace places[2],
    GError **error);

/* The columns of @side that the join reads, as ascending guint, if they are known and
 * few. Else NULL. */
GArray *gst_row_joiner_list_few_used_columns (const GstRowJoiner *self, GstRowSide side);
