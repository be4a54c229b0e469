/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pads/empty-input.h"

const GstRowOption gst_row_empty_input_options[] = {
  { "allow-empty", "Zero bytes are an input without rows, not a failed export", 0,
      G_TYPE_BOOLEAN },
  { NULL },
};

typedef struct {
  GstRowReader parent;
  GstRowReader *input;
  GstRowElement *element;
  gboolean has_answered;
} Reader;

static gssize
reader_read (GstRowReader *reader, char *buffer, gsize size, GCancellable *cancellable,
    GError **error)
{
  Reader *self = (Reader *) reader;
  gssize count = self->input->read (self->input, buffer, size, cancellable, error);

  if (count == 0 && !self->has_answered) {
    GstRowWarnings warnings = gst_row_element_get_warnings (self->element);

    gst_row_job_note_empty_input (gst_row_element_get_job (self->element), reader->name);
    gst_row_warn (&warnings,
        "{input:%s} is empty, as after a failed export.\n"
        "If it may be, read it with {allow-empty=true}.",
        reader->name);
  }
  self->has_answered = TRUE;
  return count;
}

static void
reader_close (GstRowReader *reader)
{
  gst_row_reader_close (((Reader *) reader)->input);
}

static void
reader_free (GstRowReader *reader)
{
  gst_row_reader_free (((Reader *) reader)->input);
  g_free (reader);
}

GstRowReader *
gst_row_element_expect_bytes (GstRowElement *self, GstRowReader *input)
{
  Reader *reader = g_new (Reader, 1);

  *reader = (Reader){ { reader_read, reader_close, reader_free, input->name,
                          input->never_waits, input->file_size },
    input, self };
  return &reader->parent;
}
