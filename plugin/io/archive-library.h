/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The part of libarchive that is used. It is opened at run time, since it brings libxml2,
 * ICU and the C++ library, which map more memory than a merge join needs. */
#pragma once

#include <archive.h>
#include <archive_entry.h>
#include <glib.h>

/* Each is called archive_<name> in the library. */
#define GST_ROW_ARCHIVE_FUNCTIONS(F) \
  F (error_string) \
  F (filter_bytes) \
  F (filter_code) \
  F (read_data) \
  F (read_free) \
  F (read_new) \
  F (read_next_header) \
  F (read_open) \
  F (read_set_seek_callback) \
  F (read_set_skip_callback) \
  F (read_support_filter_bzip2) \
  F (read_support_format_empty) \
  F (read_support_format_raw) \
  F (read_support_format_zip_seekable) \
  F (entry_free) \
  F (entry_new) \
  F (entry_set_mode) \
  F (entry_set_pathname) \
  F (entry_set_size) \
  F (write_close) \
  F (write_data) \
  F (write_free) \
  F (write_header) \
  F (write_new) \
  F (write_open) \
  F (write_set_bytes_per_block) \
  F (write_set_format_zip) \
  F (write_set_options)

typedef struct {
#define GST_ROW_ARCHIVE_MEMBER(name) __typeof__ (archive_##name) *name;
  GST_ROW_ARCHIVE_FUNCTIONS (GST_ROW_ARCHIVE_MEMBER)
#undef GST_ROW_ARCHIVE_MEMBER
} GstRowArchiveLibrary;

/* It stays loaded. */
const GstRowArchiveLibrary *gst_row_archive_library_get (GError **error);
