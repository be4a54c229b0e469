/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Probing: finds the candidates of a batch's rows in an index, and tests them. A task of
 * the pool goes as far as it can, and the thread that orders the rows does the rest. */
#pragma once

#include "ops/join/hash/pairs.h"
#include "ops/join/index/index.h"
#include "ops/join/joiner.h"

/* The stage after the probe side's keyer, whose result is a GstRowProbe. */
typedef struct _GstRowProber GstRowProber;

/* Makes *@self, which may be NULL, one for the joiner as it is now. */
void gst_row_prober_update (GstRowProber **self, GstRowJoiner *joiner, GstRowSide side,
    GstRowIndex *index, const GstRowSearch *search);

/* A GstRowOwner. */
typedef struct _GstRowProbe GstRowProbe;

/* The rows must outlast the result, as must their keys. */
GstRowProbe *gst_row_probe_new (
    const GstRowProber *prober, const GstRowRecord *records, const GstRowKeys *keys);

/* For the pool: the next pairs that need no other thread, or NULL. */
GstRowPairs *gst_row_probe_try (GstRowProbe *self);

/* The next pairs, or NULL after the last. New ones have at most @most outcomes. *@state
 * is that of GstRowListing. */
GstRowPairs *gst_row_probe_next (
    GstRowProbe *self, GstRowJoiner *joiner, GstRowBlock **state, guint most);
