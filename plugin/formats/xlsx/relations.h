/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The links from one part of a workbook to others. */
#pragma once

#include "formats/xlsx/parts.h"

typedef struct {
  char *type; /* the last word of its URI, such as "worksheet" */
  char *path; /* as the list of parts has it, or NULL if it is not there */
} GstRowRelation;

/* A table from ids to the GstRowRelation of the part @source, or with "" of the whole
 * file. @paths is the list of @parts. */
GHashTable *gst_row_relations_read (GstRowParts *parts, GStrv paths, const char *source,
    GCancellable *cancellable, GError **error);

/* One of this type, or NULL. */
const GstRowRelation *gst_row_relations_find (GHashTable *self, const char *type);
