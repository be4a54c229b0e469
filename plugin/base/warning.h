/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How code below the pads tells the user something that is no error. */
#pragma once

#include <glib.h>

typedef struct {
  void (*warn) (
      gpointer data, const char *message); /* may be NULL; any thread calls it */
  gpointer data;
} GstRowWarnings;

G_GNUC_PRINTF (2, 3)
static inline void
gst_row_warn (const GstRowWarnings *self, const char *format, ...)
{
  g_autofree char *message = NULL;
  va_list arguments;

  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  if (self->warn != NULL)
    self->warn (self->data, message);
}
