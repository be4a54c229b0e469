/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Libraries that are opened at run time, so that a job which needs none pays for none. */
#pragma once

#include <gmodule.h>
#include <gst/row/error.h>

typedef struct {
  const char *name; /* NULL ends a list */
  gsize offset;     /* of its pointer in the table */
} GstRowSymbol;

/* Opens a library for good, and fills @table with its @symbols. The error has no
 * advice. */
GModule *gst_row_library_open (const char *file, const char *title,
    const GstRowSymbol *symbols, gpointer table, GstRowError code, GError **error);

/* The same, unless *@module is open already, for a library in Debian's @package, which
 * the wheel carries. Any thread may call it. */
gboolean gst_row_library_require (GModule **module, const char *file, const char *title,
    const char *package, const GstRowSymbol *symbols, gpointer table, GError **error);
