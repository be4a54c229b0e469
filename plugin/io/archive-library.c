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
  static GMutex lock;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (module == NULL)
    module = gst_row_library_open (
        "libarchive.so.13", "libarchive", symbols, &library, GST_ROW_ERROR_IO, error);
  if (module != NULL)
    return &library;
  gst_row_error_advise (error, "Install it: Debian calls it libarchive13.");
  return NULL;
}
