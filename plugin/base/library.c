/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/library.h"

#include <dlfcn.h>

#include "base/error.h"
#include "base/unwinder.h"

#ifndef BUNDLE_PREFIX
#define BUNDLE_PREFIX ""
#endif

static GModule *
open_library (const char *file, const char *symbol_prefix, const char *title,
    const GstRowSymbol *symbols, gpointer table, GstRowError code, GError **error)
{
  GModule *module;

#ifdef RTLD_DEEPBIND
  /* Binds the library to its own dependencies first, and so to libgcc. */
  if (gst_row_unwinder_is_displaced ())
    dlopen (file, RTLD_NOW | RTLD_DEEPBIND);
#endif
  module = g_module_open (file, G_MODULE_BIND_LOCAL);
  if (module == NULL) {
    gst_row_error_set (error, code, "%s cannot be loaded: %s.", title, g_module_error ());
    return NULL;
  }
  g_module_make_resident (module);
  for (const GstRowSymbol *at = symbols; at->name != NULL; at++) {
    g_autofree char *name = g_strconcat (symbol_prefix, at->name, NULL);

    if (!g_module_symbol (module, name, G_STRUCT_MEMBER_P (table, at->offset))) {
      gst_row_error_set (error, code, "%s has no %s.", g_module_name (module), name);
      return NULL;
    }
  }
  return module;
}

GModule *
gst_row_library_open (const char *file, const char *title, const GstRowSymbol *symbols,
    gpointer table, GstRowError code, GError **error)
{
  return open_library (file, "", title, symbols, table, code, error);
}

gboolean
gst_row_library_require (GModule **module, const char *file, const char *title,
    const char *package, const GstRowSymbol *symbols, gpointer table, GError **error)
{
  static GMutex lock;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  g_autofree char *advice = NULL;

  if (*module == NULL) {
    g_autofree char *name = g_strconcat (BUNDLE_PREFIX, file, NULL);

    *module = open_library (
        name, BUNDLE_PREFIX, title, symbols, table, GST_ROW_ERROR_IO, error);
  }
  if (*module != NULL)
    return TRUE;
  advice = g_strdup_printf ("Install it: Debian calls it %s.", package);
  return gst_row_error_advise (error, advice);
}
