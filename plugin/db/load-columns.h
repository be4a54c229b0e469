/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which column of a table takes a column of the rows, and with which type. */
#pragma once

#include "db/backend.h"

/* Appends the target of @given to the load's columns. */
gboolean gst_row_db_load_add_column (
    GstRowDbLoad *self, const GstRowColumn *given, GError **error);
