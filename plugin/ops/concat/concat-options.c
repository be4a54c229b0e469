/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/error.h"
#include "base/setting-parse.h"
#include "ops/concat/concat.h"

gboolean
gst_row_concat_options_check (
    const GstRowConcatOptions *self, guint n_inputs, GError **error)
{
  if (self->axis != GST_ROW_AXIS_ROWS && self->axis != GST_ROW_AXIS_COLUMNS)
    return gst_row_fail (error, SETTINGS,
        "axis must be 0 or 1, not %" G_GINT64_FORMAT ".\n"
        "Set {axis=0} to stack the inputs, or {axis=1} to lay them side by side.",
        self->axis);
  if (n_inputs == 0)
    return gst_row_fail (
        error, SETTINGS, "there is nothing to concatenate.\nAdd an input.");
  return TRUE;
}

gboolean
gst_row_concat_options_read_source_names (
    const GstRowConcatOptions *self, guint n_inputs, GStrv *names, GError **error)
{
  *names = gst_row_parse_names (self->source_names, "source-names", error);
  return *names != NULL &&
      ((g_strv_length (*names) == n_inputs &&
           g_utf8_validate (self->source_names, -1, NULL)) ||
          gst_row_fail (error, SETTINGS,
              "{source-names} needs one name in UTF-8 for each input, which makes %u.",
              n_inputs));
}

gboolean
gst_row_concat_options_read_sources (
    const GstRowConcatOptions *self, guint n_inputs, GStrv *names, GError **error)
{
  if (self->source_column == NULL)
    return self->source_names == NULL ||
        gst_row_fail (error, SETTINGS,
            "{source-names} has no column to go in.\nSet {source-column}.");
  if (*self->source_column == '\0' || !g_utf8_validate (self->source_column, -1, NULL))
    return gst_row_fail (
        error, SETTINGS, "{source-column} is empty, or is not UTF-8.\nGive it a name.");
  if (self->axis != GST_ROW_AXIS_ROWS)
    return gst_row_fail (error, SETTINGS,
        "side by side, a row comes from all inputs.\n"
        "Leave out {source-column}, or set {axis=0}.");
  return self->source_names == NULL ||
      gst_row_concat_options_read_source_names (self, n_inputs, names, error);
}
