/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Draws cells in aligned columns.
 *
 * Where the screen is too narrow, the widest columns are cut. If that is not enough, the
 * columns come in several blocks, each of which starts with the first column.
 */
#pragma once

#include "tools/screen.h"

typedef struct _Table Table;

Table *table_new (guint n_columns);
void table_free (Table *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Table, table_free)

/* Cells are added row by row. Takes @text, which is as for screen_add(). */
void table_add (Table *self, Style style, char *text);

/* A user's value, or NULL for null. */
void table_add_value (Table *self, Style style, const GString *value);

void table_align_right (Table *self, guint column);

void table_draw (const Table *self, Screen *screen);
