/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the right rows that are most like a left row.
 *
 * 1. Every right row is counted in a GstRowListSizes.
 * 2. The right rows go into one inverted table, or consecutive ones into several.
 * 3. Each left row searches the tables in their order, with one GstRowCandidates.
 *
 * Which rows a left row is compared with follows from the counts alone, so the result is
 * the same however the rows are cut into tables. */
#pragma once

#include "ops/join/likeness/score.h"

/* A row of either side. Only rows with the same group are compared. */
typedef struct {
  const GstRowWords *words;
  const char *group; /* the join's key; may be NULL if @group_size is 0 */
  gsize group_size;
} GstRowSearchRow;

/* How long each list of a table of all right rows is. About 1.5 MiB, for one thread. */
typedef struct _GstRowListSizes GstRowListSizes;

GstRowListSizes *gst_row_list_sizes_new (void);
void gst_row_list_sizes_add (GstRowListSizes *self, const GstRowSearchRow *right);
void gst_row_list_sizes_merge (GstRowListSizes *self, const GstRowListSizes *other);
void gst_row_list_sizes_free (GstRowListSizes *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowListSizes, gst_row_list_sizes_free)

typedef struct _GstRowInvertedTable GstRowInvertedTable;

/* @weights and @sizes must outlive the table. The fewer @n_left_rows the whole join has,
 * the more right rows each is compared with. */
GstRowInvertedTable *gst_row_inverted_table_new (
    const GstRowTermWeights *weights, const GstRowListSizes *sizes, guint64 n_left_rows);

/* Copies what it needs. Numbers must ascend. A blank row is left out. */
void gst_row_inverted_table_add (
    GstRowInvertedTable *self, const GstRowSearchRow *right, guint32 number);

/* The bytes that it takes once it is finished. */
gsize gst_row_inverted_table_measure (const GstRowInvertedTable *self);

/* Whether it can take no more rows, whatever the memory. */
gboolean gst_row_inverted_table_is_full (const GstRowInvertedTable *self);

/* From here on it is read-only, and threads share it. */
void gst_row_inverted_table_finish (GstRowInvertedTable *self);
void gst_row_inverted_table_free (GstRowInvertedTable *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowInvertedTable, gst_row_inverted_table_free)

typedef struct {
  guint32 number;
  guint32 likeness; /* GST_ROW_LIKENESS_ONE only for the very same text */
} GstRowLikeRow;

/* Plain bytes, all zero before the first table. */
typedef struct {
  /* By falling likeness, and then by number. All are close to the first (score.h). */
  GstRowLikeRow best[GST_ROW_MAX_CANDIDATES];
  guint32 n_best;

  /*< private >*/
  GstRowLikeRow first[GST_ROW_MAX_CANDIDATES]; /* those of the first round */
  guint32 n_first;
  guint32 n_read; /* of the one list that is read only in part */
} GstRowCandidates;

/* Whether the right row @number may be a partner. Which rows it is asked about depends on
 * the tables, so an error counts only if its row ends up as a candidate. */
typedef gboolean (*GstRowAcceptFunc) (guint32 number, gpointer data);

/* One thread's working memory, for any table. About 0.3 MiB. */
typedef struct _GstRowSearcher GstRowSearcher;

GstRowSearcher *gst_row_searcher_new (void);
void gst_row_searcher_free (GstRowSearcher *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowSearcher, gst_row_searcher_free)

/* Improves @candidates by the rows of @table. @accept may be NULL. */
void gst_row_searcher_run (GstRowSearcher *self, const GstRowInvertedTable *table,
    const GstRowSearchRow *left, GstRowAcceptFunc accept, gpointer data,
    GstRowCandidates *candidates);
