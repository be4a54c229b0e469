/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kinds of join: the values of the how property. */
#pragma once

#include <glib.h>

/* The arrays are indexed by GstRowSide. */
typedef struct {
  const char *nick; /* NULL ends the table */
  gboolean has_no_key;
  gboolean gives_pairs;
  gboolean gives_matched[2]; /* each matched row once, as a semi join does */
  gboolean gives_unmatched[2];
  gboolean shows_columns[2]; /* unless select says otherwise */
  const char *description;
} GstRowJoinKind;

/* The index of an entry is its value in the how property, so add new ones at the end. */
extern const GstRowJoinKind gst_row_join_kinds[];
