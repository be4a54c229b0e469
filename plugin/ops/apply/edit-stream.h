/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads all changes, and gives a row for each key, in the order of their first changes:
 * the key's cells, and then its edit. */
#pragma once

#include "ops/apply/change-reader.h"
#include "ops/join/hash/line-map.h"

/* All is borrowed for the call. */
typedef struct {
  GstRowStream *changes; /* flat */
  const GstRowApplyColumns *columns;
  GstRowChangeReader *reader;
  GstRowKeyer *keyer;
  GstRowCondition *deletion; /* or NULL */
  GstRowLineMap *lines;      /* takes the changes' */
  GstRowBudget budget;
  GCancellable *cancellable;
} GstRowEditRequest;

GstRowStream *gst_row_edit_stream_new (const GstRowEditRequest *request, GError **error);
