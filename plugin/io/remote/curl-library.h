/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The part of libcurl that is used. It is opened at run time, since it brings dozens of
 * libraries, which take longer to load than a small join takes. */
#pragma once

#include <curl/curl.h>
#include <glib.h>

/* Each is called curl_<name> in the library. */
#define GST_ROW_CURL_FUNCTIONS(F) \
  F (easy_cleanup) \
  F (easy_getinfo) \
  F (easy_header) \
  F (easy_init) \
  F (easy_setopt) \
  F (easy_strerror) \
  F (multi_add_handle) \
  F (multi_cleanup) \
  F (multi_info_read) \
  F (multi_init) \
  F (multi_perform) \
  F (multi_poll) \
  F (multi_remove_handle) \
  F (slist_append) \
  F (slist_free_all)

typedef struct {
#define GST_ROW_CURL_MEMBER(name) __typeof__ (curl_##name) *name;
  GST_ROW_CURL_FUNCTIONS (GST_ROW_CURL_MEMBER)
#undef GST_ROW_CURL_MEMBER
} GstRowCurlLibrary;

/* It stays loaded. */
const GstRowCurlLibrary *gst_row_curl_library_get (GError **error);
