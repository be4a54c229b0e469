/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The aggregates of a select list, and the state that each group has of them.
 *
 * Totals take three streams: the input that gst_row_aggregates_prepare() gives, the
 * operator, whose rows have a group's key cells and then its aggregates, and
 * gst_row_aggregates_project(), which makes the list's columns of those.
 *
 * A state starts as zeros, is aligned to 8 bytes, and may be moved. No result depends on
 * the order in which rows are added and states are merged. */
#pragma once

#include "ops/group/state-heap.h"
#include "row/batch-builder.h"
#include "spill/budget.h"
#include "stream/stream.h"

typedef struct _GstRowAggregates GstRowAggregates;

/* Either of @select and @group_by may be NULL. Large sets of distinct values go to disk
 * by themselves, so that no one state takes more than @budget. */
GstRowAggregates *gst_row_aggregates_new (const char *select, const char *group_by,
    const GstRowNotation *notation, GstRowBudget budget, GError **error);
void gst_row_aggregates_free (GstRowAggregates *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowAggregates, gst_row_aggregates_free)

/* The key columns of the prepared input. Without any there is one group, even of no rows.
 */
const char *const *gst_row_aggregates_get_keys (const GstRowAggregates *self);

/* Both take @rows, and give NULL on an error. The prepared rows may have a view. */
GstRowStream *gst_row_aggregates_prepare (
    const GstRowAggregates *self, GstRowStream *rows, GError **error);
GstRowStream *gst_row_aggregates_project (
    const GstRowAggregates *self, GstRowStream *rows, GError **error);

/* Reading rows */

/* What the aggregates take of a batch's rows: a GstRowOwner that points into the batch,
 * and does not hold it. */
typedef struct _GstRowOperands GstRowOperands;

/* For the thread that orders the rows, with a batch that has an origin, and may have a
 * view or no rows. At a bad row it sets @error, and gives the operands of the *@n_good
 * rows before it. */
GstRowOperands *gst_row_aggregates_read (
    GstRowAggregates *self, const GstRowBatch *batch, guint *n_good, GError **error);

/* The aggregates as they are bound now, with what they have learned. It is like a
 * GstRowPredicate: a GstRowOwner that any number of threads may use. */
typedef struct _GstRowOperandReader GstRowOperandReader;

/* It is borrowed, and is another object once @self has been bound anew or has learned
 * something. A result is valid if it comes from the latest. NULL unless the latest batch
 * that was read had the schema and the view of @batch. */
GstRowOperandReader *gst_row_aggregates_get_reader (
    GstRowAggregates *self, const GstRowBatch *batch);

/* For a stage. NULL if a row is bad or would teach the aggregates something, and then
 * gst_row_aggregates_read() has to read these rows. */
GstRowOperands *gst_row_operand_reader_read (
    const GstRowOperandReader *self, const GstRowBatch *batch);

/* At the input's end: fails if a column never appeared. */
gboolean gst_row_aggregates_finish (GstRowAggregates *self, GError **error);

/* States. Any thread may call these while @self lives. None fails. */

/* A multiple of 8, which may be 0. */
gsize gst_row_aggregates_get_state_size (const GstRowAggregates *self);

/* Adds row i of @operands to @states[i]. */
void gst_row_aggregates_add (const GstRowAggregates *self, const GstRowOperands *operands,
    gpointer const *states, guint n_rows, GstRowStateHeap *heap);

/* Adds @other, whose heap may be another, to @state. */
void gst_row_aggregates_merge (const GstRowAggregates *self, gpointer state,
    gconstpointer other, GstRowStateHeap *heap);

/* For a spill: appends @state to *@out. */
void gst_row_aggregates_save (
    const GstRowAggregates *self, gconstpointer state, GstRowBlock **out);

/* Adds a saved state, which needs no alignment and lies in a block, to @state. Returns
 * where it ends. */
const char *gst_row_aggregates_merge_saved (const GstRowAggregates *self, gpointer state,
    const char *saved, GstRowStateHeap *heap);

/* Results. These are for the thread that orders the rows, after
 * gst_row_aggregates_finish() or, with a sorted input, whenever a group is complete. */

/* Adds the aggregates' columns to @schema, which has the key columns. */
gboolean gst_row_aggregates_describe (
    const GstRowAggregates *self, GstRowSchema *schema, GError **error);

/* Sets the cells from @column on of the row that is under way in @builder. */
gboolean gst_row_aggregates_write (GstRowAggregates *self, gconstpointer state,
    GstRowBuilder *builder, guint column, GCancellable *cancellable, GError **error);
