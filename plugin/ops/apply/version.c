/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/apply/version.h"

#include "base/error.h"
#include "value/clues.h"
#include "value/time-zone.h"

gboolean
gst_row_versions_read (GstRowVersions *self, GstRowSide side, GstRowCell cell,
    GstRowBlock **out, GError **error)
{
  (*out)->size = 0;
  if ((cell = gst_row_cell_trim (cell)).size == 0)
    return TRUE;
  if (self->type == GST_ROW_KEY_TYPE_TEXT)
    self->type = gst_row_cell_find_clues (cell) & GST_ROW_CLUE_NUMBER
        ? GST_ROW_KEY_TYPE_NUMBER
        : GST_ROW_KEY_TYPE_TIMESTAMP;
  if (!gst_row_value_append_key (
          self->type, cell, &self->notations[side], &self->conventions[side], out, error))
    return gst_row_error_has_reason (*error, GST_ROW_REASON_NOT_A_VALUE) &&
        gst_row_error_advise (error,
            "The column of {latest} needs numbers, or else dates and times, in both inputs.");
  return !gst_row_time_forms_clash (
             self->conventions[0].time_forms | self->conventions[1].time_forms) ||
      gst_row_fail_on_missing_zone (cell, error);
}
