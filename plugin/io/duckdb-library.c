/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io/duckdb-library.h"

#include "base/error.h"
#include "base/library.h"

#define CACHE_KEY "gst-row-duckdb-cache"

#define WAY_OUT \
  "Install libduckdb 1.4 or later from https://duckdb.org/install/ or conda-forge, or give its path in " \
  "ROWJOIN_DUCKDB_LIBRARY."

static gboolean
load (GstRowDuckdbLibrary *library, GstRowError code, GError **error)
{
#define SYMBOL(result, name, ...) \
  { "duckdb_" #name, offsetof (GstRowDuckdbLibrary, name) },
  static const GstRowSymbol symbols[] = { DUCK_FUNCTIONS (SYMBOL){ NULL } };
  const char *path = g_getenv ("ROWJOIN_DUCKDB_LIBRARY");
  GModule *module =
      gst_row_library_open (path != NULL && *path != '\0' ? path : "libduckdb.so",
          "DuckDB's library", symbols, library, code, error);

  if (module == NULL)
    return gst_row_error_advise (error, WAY_OUT);
  if (!g_module_symbol (module, "duckdb_pending_prepared_streaming",
          (gpointer *) &library->pending_prepared_streaming))
    library->pending_prepared_streaming = library->pending_prepared;
  /* Kept with the module, since this code may be linked into a process more than once. */
  if (g_dataset_get_data (module, CACHE_KEY) == NULL)
    g_dataset_set_data (module, CACHE_KEY, library->create_instance_cache ());
  library->cache = g_dataset_get_data (module, CACHE_KEY);
  return TRUE;
}

const GstRowDuckdbLibrary *
gst_row_duckdb_library_get (GstRowError code, GError **error)
{
  static GstRowDuckdbLibrary library;
  static GMutex lock;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  return library.cache != NULL || load (&library, code, error) ? &library : NULL;
}
