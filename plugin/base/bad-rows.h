/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Counting the bad rows that are skipped, and warning of them without a flood. */
#pragma once

#include "base/warning.h"

typedef enum {
  GST_ROW_BAD_ROWS_ERROR,
  GST_ROW_BAD_ROWS_SKIP,
} GstRowBadRows;

/* The first so many get a warning each. */
#define GST_ROW_N_SHOWN_BAD_ROWS 5

/* For one input. */
typedef struct {
  GstRowWarnings warnings;
  const char *failed_at; /* what could not be done to the rows, as in "read" */
  guint64 count;
} GstRowBadRowLog;

/* Whether the next row gets a warning of its own. */
gboolean gst_row_bad_row_log_wants_fault (const GstRowBadRowLog *self);

/* Takes @fault, the error that the row would have been. It may be NULL if it is not
 * wanted. */
void gst_row_bad_row_log_add (GstRowBadRowLog *self, const char *input, GError *fault);

/* Warns of the total, if there were any. */
void gst_row_bad_row_log_conclude (const GstRowBadRowLog *self, const char *input);
