/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io/archive-library.h"

#include "base/error.h"
#include "base/library.h"

#define SYMBOL(name) { "archive_" #name, offsetof (GstRowArchiveLibrary, name) },

const GstRowArchiveLibrary *
gst_row_archive_library_get (GError **error)
{
  static const GstRowSymbol symbols[] = { GST_ROW_ARCHIVE_FUNCTIONS (SYMBOL){ NULL } };
  static GstRowArchiveLibrary library;
  static GModule *module;

  return gst_row_library_require (&module, "libarchive.so.13", "libarchive",
             "libarchive13", symbols, &library, error)
      ? &library
      : NULL;
}
