/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The record of the tables that an application keeps in a schema.
 *
 * An entry counts only while a table of its name carries its mark, which a load has put
 * in the table's comment. So a table that has since taken the name is never mistaken for
 * it.
 */
#pragma once

#include "db/db.h"

typedef struct {
  char *schema;
  char *name;
  char *mark;
  char *note; /* the application's own */
} GstRowRegistryEntry;

/* Makes the schema and its registry, unless they exist. */
gboolean gst_row_registry_create (GstRowDb *db, const GstRowRegistryEntry *entry,
    GCancellable *cancellable, GError **error);

gboolean gst_row_registry_add (GstRowDb *db, const GstRowRegistryEntry *entry,
    GCancellable *cancellable, GError **error);

/* Drops the table if it carries the mark, and removes the entry. */
gboolean gst_row_registry_drop (GstRowDb *db, const GstRowRegistryEntry *entry,
    GCancellable *cancellable, GError **error);

/* The columns name, mark and note for every table of @schema: first those with an entry,
 * oldest first, and then the others, with a name only. */
GstRowBatch *gst_row_registry_list (
    GstRowDb *db, const char *schema, GCancellable *cancellable, GError **error);

/* Fails if the database can have no registry, and so none of the functions above. */
gboolean gst_row_registry_check (const GstRowDb *db, GError **error);
