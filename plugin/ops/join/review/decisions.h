/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A review's answers, applied to the rows of a join. The rows that they name are numbered
 * from 1 on each side. */
#pragma once

#include "base/warning.h"
#include "ops/join/review/answers.h"
#include "row/side.h"

typedef struct _GstRowDecisions GstRowDecisions;

/* @answers outlive it. */
GstRowDecisions *gst_row_decisions_new (const GstRowAnswers *answers);
void gst_row_decisions_free (GstRowDecisions *self);

/* On any thread: a row's number, or 0 if no answer names it. Notes that the row exists.
 */
guint32 gst_row_decisions_identify (
    const GstRowDecisions *self, GstRowSide side, guint64 fingerprint);

/* Once all rows have been identified. Fails if the answers about existing rows contradict
 * each other, and warns of the others. With @is_once, a right row has one partner too. */
gboolean gst_row_decisions_settle (GstRowDecisions *self, gboolean is_once,
    const GstRowWarnings *warnings, GError **error);

/* The rest is for afterwards. */

/* The number of a right row, or 0. */
guint32 gst_row_decisions_find_accepted (const GstRowDecisions *self, guint32 left);

gboolean gst_row_decisions_is_refused (
    const GstRowDecisions *self, guint32 left, guint32 right);
