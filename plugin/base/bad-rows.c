/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/bad-rows.h"

#include "base/count.h"

static gboolean
is_power_of_ten (guint64 number)
{
  while (number % 10 == 0)
    number /= 10;
  return number == 1;
}

static void
warn_of_count (const GstRowBadRowLog *self, const char *input, const char *when)
{
  g_autofree char *rows = gst_row_count_describe (self->count, "row");

  gst_row_warn (&self->warnings, "{input:%s}: skipped %s %s that could not be %s.", input,
      rows, when, self->failed_at);
}

gboolean
gst_row_bad_row_log_wants_fault (const GstRowBadRowLog *self)
{
  return self->count < GST_ROW_N_SHOWN_BAD_ROWS;
}

void
gst_row_bad_row_log_add (GstRowBadRowLog *self, const char *input, GError *fault)
{
  if (self->count++ < GST_ROW_N_SHOWN_BAD_ROWS) {
    gst_row_error_append (&fault, " The row is skipped.");
    gst_row_warn_of (&self->warnings, fault);
    return;
  }
  g_clear_error (&fault);
  if (is_power_of_ten (self->count))
    warn_of_count (self, input, "so far");
}

void
gst_row_bad_row_log_conclude (const GstRowBadRowLog *self, const char *input)
{
  if (self->count > 0)
    warn_of_count (self, input, "in all");
}
