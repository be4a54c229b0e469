/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io/remote/curl-library.h"

#include "base/library.h"

#define SYMBOL(name) { "curl_" #name, offsetof (GstRowCurlLibrary, name) },

const GstRowCurlLibrary *
gst_row_curl_library_get (GError **error)
{
  static const GstRowSymbol symbols[] = { GST_ROW_CURL_FUNCTIONS (SYMBOL){ NULL } };
  static GstRowCurlLibrary curl;
  static GModule *module;

  if (!gst_row_library_require (
          &module, "libcurl.so.4", "libcurl", "libcurl4", symbols, &curl, error))
    return NULL;
  return &curl;
}
