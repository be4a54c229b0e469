/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The joiner is all that the two joins share: the inputs and their keys, the condition,
 * which rows each kind of join gives, the output, the limit and the statistics. A matcher
 * adds the one thing that differs, which is how partners are found. */
#pragma once

#include "expr/condition.h"
#include "ops/join/advice/join-warnings.h"
#include "ops/join/advice/near-misses.h"
#include "ops/join/asof.h"
#include "ops/join/bad-row-filter.h"
#include "ops/join/join-columns.h"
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
  GstRowStream *input; /* flat */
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
  gboolean must_be_unique;
  gboolean gives_matched, gives_unmatched;
  gboolean wants_unmatched; /* for the output or for the listener */

  /*< private >*/
  const GstRowKeyer *sorting_keyer; /* of the sorter before it, or NULL */
  gpointer pin;                     /* the owner that was pinned last */
  GstRowBatch *unmatched;
  gpointer unmatched_pin;
  gboolean has_passed_unmatched;
  GstRowBadRowLog bad_rows;
} GstRowJoinSide;

struct _GstRowJoiner {
  GstRowStream parent;
  GstRowMatcher *matcher;
  GstRowJoinSide sides[2];
  GstRowCondition *condition;
  gboolean gives_pairs;
  gboolean pairs_in_order;
  GstRowMatch match;
  gboolean is_asof;
  GstRowAsof asof;
  GstRowDeadline *deadline;   /* or NULL */
  gboolean keeps_one_partner; /* a left row keeps at most one partner */
  gboolean counts_keys;       /* repeated keys are counted, and checked for validate */
  /* The key types are to come from both sides' columns. Keys that were made before then
   * are text, and have to be made again if the keyer's types_are_implied. */
  gboolean awaits_key_types;
  gboolean awaits_bad_row_filter; /* by key, which has to wait for those types */
  gboolean has_text_index;        /* a prebuilt index, whose keys cannot change type */
  const GstRowBatch *index_head;  /* its first rows, or NULL */
  GstRowBudget budget;
  GstRowJoinStats stats;
  GstRowJoinWarnings warnings;
  GstRowNearMisses near_misses;
  gboolean
      has_rows_as_keys; /* as in a diff without a key, which needs no advice on one */

  /* The request that is being served. */
  GCancellable *cancellable;
  guint demand;
  guint room; /* for more rows */

  /*< private >*/
  GstRowJoinListener listener;
  GstRowJoinColumns *columns;
  GstRowView *view;
  char *tolerance;
  gint64 limit;
  guint n_parts;
  GstRowBatch *indicators; /* left_only, right_only, both */
  GstRowBlock *records;
  GstRowRecord *next_record;
  GPtrArray *pins;
  gsize pinned_weight;
  gboolean has_given_batch;
  gboolean is_done;
};

/* Takes the @inputs, also on a failure. The caller sets the matcher. */
GstRowJoiner *gst_row_joiner_new (GstRowStream *inputs[2],
    const GstRowJoinOptions *options, const GstRowJoinListener *listener, GError **error);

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

void gst_row_joiner_add_pin (GstRowJoiner *self, GstRowSide side, gpointer owner);

/* Keeps @owner, the GstRowOwner of the side's next records, alive with the output. May
 * cut the room to one row if too much is pinned. */
static inline void
gst_row_joiner_pin (GstRowJoiner *self, GstRowSide side, gpointer owner)
{
  if (G_UNLIKELY (self->sides[side].pin != owner))
    gst_row_joiner_add_pin (self, side, owner);
}

/* Whether a pair passes the condition. @place is the batch of the record from @side, or
 * NULL if the caller locates an error. */
gboolean gst_row_joiner_test (GstRowJoiner *self, const GstRowRecord *const pair[2],
    GstRowSide side, const GstRowBatch *place, gboolean *passes, GError **error);

/* Settles a row whose partners have all been tried: gives it alone if the join's kind
 * wants that, and passes it to the listener if unmatched. Needs room for a row. @owner is
 * the record's GstRowOwner. */
gboolean gst_row_joiner_emit_alone (GstRowJoiner *self, GstRowSide side,
    const GstRowRecord *record, gboolean is_matched, gpointer owner, GError **error);

/* Sets the error of a failed validate. @places are those of the key's first two rows.
 * Returns FALSE. */
gboolean gst_row_joiner_fail_on_repeat (GstRowJoiner *self, GstRowSide side,
    const GstRowRecord *record, const GstRowPlace places[2], GError **error);

/* The same, for a @record that another keyer has read. */
gboolean gst_row_joiner_fail_on_key (GstRowJoiner *self, GstRowSide side,
    const GstRowKeyer *keyer, const GstRowRecord *record, const GstRowPlace places[2],
    GError **error);

#define GST_ROW_INDICATE_BOTH 2

/* Adds a row, whose left and right records the caller then fills in. Needs room, and both
 * records pinned. @indicator is a side, or GST_ROW_INDICATE_BOTH. */
static inline GstRowRecord *
gst_row_joiner_add_row (GstRowJoiner *self, guint indicator)
{
  GstRowRecord *parts = self->next_record;

  self->next_record += self->n_parts;
  self->room--;
  if (self->indicators != NULL)
    parts[GST_ROW_INDICATOR_PART] = self->indicators->records[indicator];
  return parts;
}

static inline void
gst_row_joiner_give (GstRowJoiner *self, const GstRowRecord *left,
    const GstRowRecord *right, guint indicator)
{
  GstRowRecord *parts = gst_row_joiner_add_row (self, indicator);

  parts[GST_ROW_LEFT] = *left;
  parts[GST_ROW_RIGHT] = *right;
}

/* Gives each of the left records with each of the right ones. */
static inline void
gst_row_joiner_give_product (GstRowJoiner *self, const GstRowRecord *left, guint n_left,
    const GstRowRecord *right, guint n_right)
{
  GstRowRecord *parts = self->next_record;

  if (G_LIKELY (n_right == 1 && self->indicators == NULL)) {
    for (guint i = 0; i < n_left; i++) {
      *parts++ = left[i];
      *parts++ = *right;
    }
    self->next_record = parts;
    self->room -= n_left;
    return;
  }
  for (guint i = 0; i < n_left; i++)
    for (guint j = 0; j < n_right; j++)
      gst_row_joiner_give (self, &left[i], &right[j], GST_ROW_INDICATE_BOTH);
}

/* Whether settling a side's matched, or unmatched, rows would do anything. */
static inline gboolean
gst_row_joiner_wants (const GstRowJoiner *self, GstRowSide side, gboolean is_matched)
{
  return is_matched ? self->sides[side].gives_matched : self->sides[side].wants_unmatched;
}

static inline gboolean
gst_row_joiner_is_blank_key (const GstRowJoiner *self, const GstRowKey *key)
{
  return key->size <= 0 && self->sides[GST_ROW_LEFT].keyer->n_keys > 0;
}

/* In joiner-output.c */
void gst_row_joiner_start_output (GstRowJoiner *self, guint room);
guint gst_row_joiner_count_output (const GstRowJoiner *self);
GstRowBatch *gst_row_joiner_take_output (GstRowJoiner *self);
gboolean gst_row_joiner_pass_unmatched (GstRowJoiner *self, GError **error);
GstRowBatch *gst_row_joiner_make_indicators (void);

/* The columns of @side that the join reads, as ascending guint, if they are known and
 * few. Else NULL. */
GArray *gst_row_joiner_list_few_used_columns (const GstRowJoiner *self, GstRowSide side);
