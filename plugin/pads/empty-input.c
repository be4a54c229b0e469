/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pads/empty-input.h"

const GstRowOption gst_row_empty_input_options[] = {
  { "allow-empty", "An input without a header has no rows, and is no failed export", 0,
      G_TYPE_BOOLEAN },
  { NULL },
};

static void
notice (gpointer element, const char *input)
{
  GstRowWarnings warnings = gst_row_element_get_warnings (element);

  gst_row_job_note_empty_input (gst_row_element_get_job (element), input);
  gst_row_warn (&warnings,
      "{input:%s} is empty, as after a failed export.\n"
      "If it may be, read it with {allow-empty=true}.",
      input);
}

GstRowEmptyWatch
gst_row_element_get_empty_watch (GstRowElement *self)
{
  return (GstRowEmptyWatch){ notice, self };
}
