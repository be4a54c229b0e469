/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A callback for warnings, for code that cannot post on the GStreamer bus itself. */
#pragma once

#include "base/error.h"

typedef struct {
  void (*warn) (
      gpointer data, const GError *warning); /* may be NULL; any thread calls it */
  gpointer data;
} GstRowWarnings;

/* Takes @warning. */
static inline void
gst_row_warn_of (const GstRowWarnings *self, GError *warning)
{
  if (self->warn != NULL)
    self->warn (self->data, warning);
  g_error_free (warning);
}

/* @format is written as for an error: see base/error.h. */
G_GNUC_PRINTF (2, 3)
static inline void
gst_row_warn (const GstRowWarnings *self, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  gst_row_warn_of (
      self, gst_row_error_new_valist (GST_ROW_ERROR_FAILED, format, arguments));
  va_end (arguments);
}
