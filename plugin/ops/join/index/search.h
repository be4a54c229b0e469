/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds a probe row's candidates in an ordered index: for an as-of join from the closest
 * on, and for ranges in the order of their input. */
#pragma once

#include "ops/join/asof.h"
#include "ops/join/index/hash-index.h"

typedef struct {
  GstRowRecord record;
  guint32 number;
  gboolean is_sure; /* it passes the condition */
} GstRowCandidate;

typedef struct {
  GstRowAsof asof;
  GstRowRangeSide ranges; /* of the probe side */
  gboolean is_whole;      /* nothing is left for the condition to test */
} GstRowSearchRule;

/* Lists the candidates of each batch, as far as they are few. */
GstRowStage *gst_row_search_new (GstRowIndex *index, const GstRowSearchRule *rule);

/* All zeros until it is started. */
typedef struct {
  const GstRowCandidate *next, *end;

  /*< private >*/
  const struct _GstRowSearch *search; /* while it walks outward from an as-of value */
  GstRowMeasure at;
  const GstRowItem *first, *below, *above, *last;
  GstRowCandidate walked;
  GstRowBlock *own;
} GstRowSearchCursor;

/* @lists is what the search @stage has made of the latest batch of @keyer. Returns a
 * row with the key, as a hash table's lookup would, or NULL. */
const GstRowIndexEntry *gst_row_search_start (GstRowSearchCursor *self,
    const GstRowStage *stage, gconstpointer lists, const GstRowKeys *keys, guint row);

/* Starts to load the byte in @marks of the first candidate of a good row. */
void gst_row_search_prefetch_marks (gconstpointer lists, const guint8 *marks, guint row);

const GstRowCandidate *gst_row_search_walk (GstRowSearchCursor *self);

/* NULL after the last. */
static inline const GstRowCandidate *
gst_row_search_next (GstRowSearchCursor *self)
{
  if (self->next < self->end)
    return self->next++;
  return self->search != NULL ? gst_row_search_walk (self) : NULL;
}

static inline void
gst_row_search_stop (GstRowSearchCursor *self)
{
  self->next = self->end;
  self->search = NULL;
}

void gst_row_search_cursor_clear (GstRowSearchCursor *self);
