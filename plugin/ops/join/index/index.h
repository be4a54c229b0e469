/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An index: the held rows of a join's build side, and a table that finds a probe row's
 * candidates among them. Once it is finished nothing changes it, so any number of threads
 * may search it. What differs between tables is a GstRowIndexKind. */
#pragma once

#include "expr/condition.h"
#include "ops/join/asof.h"
#include "ops/join/index/held-rows.h"
#include "ops/join/join.h"
#include "row/key-table.h"

typedef struct _GstRowIndexKind GstRowIndexKind;
typedef struct _GstRowSplitSides GstRowSplitSides;

/* How a side's start (0) and end (1) are compared with the other side's end and start. */
typedef struct {
  gboolean null_is_open[2];
  gboolean is_strict[2];
  gboolean is_point; /* the first measure is both */
} GstRowRangeSide;

/* What a join looks for. */
typedef struct {
  const GstRowIndexKind *kind;
  GstRowMatch match;
  GstRowAsof asof;
  GstRowRangeSide held_ranges, probe_ranges;
  gboolean is_whole; /* the table leaves nothing for the condition to test */
  /* No pairs come out, so a row needs but one partner, and otherwise those that no row
   * before it had. */
  gboolean needs_each_once;
  gpointer settings; /* of a kind with decide() */
} GstRowSearch;

typedef enum {
  GST_ROW_VERDICT_UNTESTED,
  GST_ROW_VERDICT_PASSES,
  GST_ROW_VERDICT_FAILS,
} GstRowVerdict;

typedef struct {
  const GstRowIndexEntry *entry;
  guint32 number;   /* the entry's */
  guint32 position; /* for the kind */
  guint8 verdict;   /* of the condition */
} GstRowCandidate;

/* The start of one probe row's search. */
typedef struct {
  const GstRowIndexEntry *first; /* candidate, or NULL */
  guint32 key;        /* the number of a held row that stands for it, or GST_ROW_NO_KEY */
  guint32 position;   /* for the kind */
  guint8 verdict;     /* on the first */
  guint8 has_more;    /* there may be candidates after it, or without it */
  guint8 key_repeats; /* among the held rows */
  gconstpointer resume; /* for the kind */
} GstRowLookup;

/* Where the listing of one row's further candidates has got to. */
typedef struct {
  const GstRowKeys *keys;
  guint row;
  const GstRowLookup *lookup;
  /* What the kind remembers from row to row: NULL at first, and then a GstRowBlock. Only
   * the thread that orders the rows has it; for the pool the member itself is NULL. */
  GstRowBlock **state;

  guint n_listings;        /* so far, for this row */
  gboolean has_partner;    /* among the candidates before the latest */
  gboolean is_done;        /* no listing follows the latest */
  GstRowBlock *candidates; /* of the latest */
  gconstpointer places[2]; /* for the kind */
  guint32 rank;            /* for the kind */
} GstRowListing;

struct _GstRowIndex {
  GstRowOwner owner;
  const GstRowIndexKind *kind;
  GstRowHeldRows *rows;
  gpointer table;                 /* the kind's */
  const GstRowIndexEntry *repeat; /* the first row whose key came before, or NULL */
  guint32 repeated_number;        /* of the row before that with its key */

  /* Only of an index that an application has made. */
  GstRowKeyer *keyer; /* the settings that it was made with */
  GstRowBatch *head;  /* its first rows, with the last schema; NULL if it had no batch */
  guint32 n_skipped;  /* the rows whose keys match nothing */
};

/* What decides on the kind, once both sides' columns are known. */
typedef struct {
  GstRowSide build;
  GstRowKeyer *keyers[2];
  const GstRowCondition *condition; /* NULL without one, or if it cannot serve a table */
  gboolean is_asof;
  const GstRowBatch *first; /* of the build side */
  gboolean is_similar;
} GstRowIndexRequest;

struct _GstRowIndexKind {
  /* Whether it serves the join; NULL if it serves any. If so it completes @search, and
   * may give the keyers measure keyers. */
  gboolean (*fits) (GstRowSearch *search, const GstRowIndexRequest *request);
  gsize row_size; /* the most that the table takes for a row, while it is made */

  gpointer (*new_table) (const GstRowSearch *search);
  /* Optional: adds the @rows that have @keys, and numbers them. A kind without this needs
   * nothing but the held rows. */
  void (*add) (gpointer table, const GstRowHeldRows *rows, const GstRowKeys *keys,
      guint32 first_number);
  /* With add(): the memory that the table takes once it is finished. */
  guint64 (*measure) (gconstpointer table);
  gboolean (*finish) (GstRowIndex *index, GCancellable *cancellable, GError **error);
  void (*free_table) (gpointer table);

  /* Candidates come in the order in which the join prefers them. */
  void (*look_up) (const GstRowIndex *index, const GstRowSearch *search,
      const GstRowKeys *keys, GstRowLookup *lookups);
  /* For a row with has_more: appends about @wanted further candidates, or sets is_done.
   * On the pool it may return FALSE instead, to be called again with the state. */
  gboolean (*list) (const GstRowIndex *index, const GstRowSearch *search,
      GstRowListing *listing, guint wanted);
  /* Optional: a @candidate that was listed with the state has passed. */
  void (*note_partner) (const GstRowIndex *index, const GstRowSearch *search,
      const GstRowListing *listing, const GstRowCandidate *candidate);
  /* Optional, where a row keeps one partner and its key's rows are in several indexes:
   * whether it prefers a later row to an earlier one. All three are first measures.
   * Without it, match decides. */
  gboolean (*prefers_later) (const GstRowSearch *search, GstRowMeasure own,
      GstRowMeasure earlier, GstRowMeasure later);

  /* In place of all steps after fits(), where a row's partner depends on the other probe
   * rows: both sides are read to their ends, and then this writes all results. */
  gboolean (*decide) (const GstRowSplitSides *sides, GError **error);
};

extern const GstRowIndexKind gst_row_equal_index, gst_row_asof_index, gst_row_range_index,
    gst_row_similar_index, gst_row_closest_index;

/* Sets the first kind that fits. */
void gst_row_search_choose_kind (GstRowSearch *self, const GstRowIndexRequest *request);

GstRowIndex *gst_row_index_start (const GstRowSearch *search);

/* Moves in @rows, which a packer has made with @keys. */
gboolean gst_row_index_add (
    GstRowIndex *self, GstRowHeldRows *rows, const GstRowKeys *keys, GError **error);

/* The memory that it takes once it is finished, with a byte a row for a join's marks. */
guint64 gst_row_index_measure (const GstRowIndex *self);

/* Fails if @n_more held rows cannot be numbered after @n_rows. */
gboolean gst_row_index_check_count (guint32 n_rows, guint n_more, GError **error);

static inline gboolean
gst_row_index_finish (GstRowIndex *self, GCancellable *cancellable, GError **error)
{
  return self->kind->finish (self, cancellable, error);
}

static inline GstRowCandidate *
gst_row_listing_add (GstRowListing *self, const GstRowIndexEntry *entry, gboolean passes)
{
  GstRowCandidate *candidate =
      (GstRowCandidate *) gst_row_block_reserve (&self->candidates, sizeof *candidate);

  *candidate = (GstRowCandidate){ entry, entry->number,
    .verdict = passes ? GST_ROW_VERDICT_PASSES : GST_ROW_VERDICT_UNTESTED };
  self->candidates->size += sizeof *candidate;
  return candidate;
}

static inline guint
gst_row_listing_count (const GstRowListing *self)
{
  return self->candidates->size / sizeof (GstRowCandidate);
}
