/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A server reads every point as a decimal mark, and every time without a zone as UTC. So
 * a load reads such cells as a pipeline does, and sends them in a form with one meaning.
 */
#pragma once

#include "db/db.h"

typedef struct _GstRowDbRespeller GstRowDbRespeller;

/* @notation has its zone looked up. @place is for messages, and must outlive the result.
 */
GstRowDbRespeller *gst_row_db_respeller_new (GstRowNotation notation, const char *place);
void gst_row_db_respeller_free (GstRowDbRespeller *self);

/* A reference to @batch, or a copy with some cells changed. @targets has the columns that
 * its cells go to. Fails on a cell that could mean several values there. */
GstRowBatch *gst_row_db_respell (GstRowDbRespeller *self, GstRowBatch *batch,
    const GstRowSchema *targets, GError **error);

/* Whether any notation could change or refuse a cell of @given for @target. */
gboolean gst_row_db_may_respell (const GstRowColumn *given, const GstRowColumn *target);
