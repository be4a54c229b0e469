/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A callback for what readers find out about an input, such as its delimiter. */
#pragma once

#include <glib-object.h>

typedef struct {
  /* May be NULL; any thread calls it. A later value replaces an earlier one. */
  void (*note) (gpointer data, const char *name, const GValue *value);
  gpointer data;
} GstRowFindings;

/* Unsets @value. */
static inline void
gst_row_note (const GstRowFindings *self, const char *name, GValue *value)
{
  if (self->note != NULL)
    self->note (self->data, name, value);
  g_value_unset (value);
}

static inline void
gst_row_note_text (const GstRowFindings *self, const char *name, const char *text)
{
  GValue value = G_VALUE_INIT;

  g_value_set_string (g_value_init (&value, G_TYPE_STRING), text);
  gst_row_note (self, name, &value);
}

static inline void
gst_row_note_count (const GstRowFindings *self, const char *name, guint64 count)
{
  GValue value = G_VALUE_INIT;

  g_value_set_uint64 (g_value_init (&value, G_TYPE_UINT64), count);
  gst_row_note (self, name, &value);
}

/* Empties @list. */
static inline void
gst_row_note_list (const GstRowFindings *self, const char *name, GStrvBuilder *list)
{
  GValue value = G_VALUE_INIT;

  g_value_take_boxed (g_value_init (&value, G_TYPE_STRV), g_strv_builder_end (list));
  gst_row_note (self, name, &value);
}
