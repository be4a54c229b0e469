/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pads/later-files.h"

#include "pads/element.h"
#include "pads/upstream.h"

/* On a buffer that starts a file. */
#define FLAG_STARTS_FILE GST_BUFFER_FLAG_MARKER

/* So much of a first line is compared. */
#define MAX_LINE_SIZE 4096

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct _GstRowLaterFiles {
  GstPad *pad;
  gulong probe;
  guint64 n_files;
  GBytes *first_line; /* of the first file, once that is known */
  GString *line;      /* of the latest file until it has ended, or NULL */
  gboolean has_warned;
};

/* The probe's, on the streaming thread. */
typedef struct {
  gboolean has_new_stream;
  gboolean has_file_a_buffer;
} Marker;

/* Buffers wait in the inlet, and events do not. So the buffer has to carry the news. */
static GstPadProbeReturn
mark (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Marker *self = data;
  gboolean starts_file = self->has_new_stream || self->has_file_a_buffer;

  if (GST_IS_EVENT (info->data)) {
    self->has_new_stream |= GST_EVENT_TYPE (info->data) == GST_EVENT_STREAM_START;
    return GST_PAD_PROBE_OK;
  }
  if (self->has_new_stream)
    self->has_file_a_buffer = gst_row_upstream_starts_at (pad, "multifilesrc");
  self->has_new_stream = FALSE;
  if (starts_file != GST_BUFFER_FLAG_IS_SET (info->data, FLAG_STARTS_FILE)) {
    info->data = gst_buffer_make_writable (info->data);
    GST_BUFFER_FLAGS (info->data) ^= FLAG_STARTS_FILE;
  }
  return GST_PAD_PROBE_OK;
}

static gboolean
end_line (GstRowLaterFiles *self, GError **error)
{
  GstRowElement *element = GST_ROW_ELEMENT (GST_PAD_PARENT (self->pad));
  GstRowWarnings warnings = gst_row_element_get_warnings (element);
  g_autoptr (GBytes) line = NULL;

  if (self->line == NULL)
    return TRUE;
  if (g_str_has_prefix (self->line->str, BYTE_ORDER_MARK))
    g_string_erase (self->line, 0, strlen (BYTE_ORDER_MARK));
  line = g_string_free_to_bytes (g_steal_pointer (&self->line));
  if (self->first_line == NULL) {
    self->first_line = g_steal_pointer (&line);
    return TRUE;
  }

  if (g_bytes_get_size (line) > 0 && g_bytes_equal (line, self->first_line))
    return gst_row_fail (error, FORMAT,
        "file %" G_GUINT64_FORMAT " of the input of %s starts with the header again, "
        "which would become a row.\n"
        "Read the files with rowfileconcat, or give each a decoder and stack them with "
        "rowconcat.",
        self->n_files, GST_OBJECT_NAME (element));
  if (!self->has_warned)
    gst_row_warn (&warnings,
        "the input of %s is several files, which are read as the pieces of one.\n"
        "If each has a header, read them with rowfileconcat or rowconcat.",
        GST_OBJECT_NAME (element));
  self->has_warned = TRUE;
  return TRUE;
}

gboolean
gst_row_later_files_check (GstRowLaterFiles *self, GstBuffer *buffer, GError **error)
{
  char bytes[MAX_LINE_SIZE];
  gsize size, end = 0;

  if (buffer == NULL)
    return end_line (self, error);
  if (GST_BUFFER_FLAG_IS_SET (buffer, FLAG_STARTS_FILE)) {
    if (!end_line (self, error))
      return FALSE;
    self->n_files++;
    self->line = g_string_new (NULL);
  }
  if (self->line == NULL)
    return TRUE;

  size = gst_buffer_extract (buffer, 0, bytes, MAX_LINE_SIZE - self->line->len);
  while (end < size && bytes[end] != '\n' && bytes[end] != '\r')
    end++;
  g_string_append_len (self->line, bytes, (gssize) end);
  return (end == size && self->line->len < MAX_LINE_SIZE) || end_line (self, error);
}

GstRowLaterFiles *
gst_row_later_files_new (GstRowInlet *inlet)
{
  GstRowLaterFiles *self = g_new0 (GstRowLaterFiles, 1);

  self->pad = GST_PAD (inlet);
  self->probe = gst_pad_add_probe (self->pad,
      GST_PAD_PROBE_TYPE_PUSH | GST_PAD_PROBE_TYPE_BUFFER |
          GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
      mark, g_memdup2 (&(Marker){ .has_new_stream = TRUE }, sizeof (Marker)), g_free);
  return self;
}

void
gst_row_later_files_free (GstRowLaterFiles *self)
{
  gst_pad_remove_probe (self->pad, self->probe);
  g_clear_pointer (&self->first_line, g_bytes_unref);
  if (self->line != NULL)
    g_string_free (self->line, TRUE);
  g_free (self);
}
