/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A server reads every point as a decimal mark, and every time without a zone as UTC.
 * These checks decline where a pipeline would not. */
#include "db/plan/plan.h"
#include "value/time-zone.h"

gboolean
gst_row_plan_check_decimal_mark (
    GstRowPlan *self, GstRowSource source, const GstRowNotation *notation, GError **error)
{
  const GstRowColumn *column = gst_row_plan_get_column (self, source);
  gboolean is_in_doubt;

  if (column->type > GST_ROW_COLUMN_TYPE_TEXT ||
      notation->decimal_mark != GST_ROW_DECIMAL_MARK_AUTO)
    return TRUE;
  /* Every cell counts, also one that the statement would not read. */
  return gst_row_db_find_cell (self->db, self->inputs[source.part].table, column,
             (const char *[]){ "%,%",
                 column->traits & GST_ROW_TRAIT_DOUBTS_POINT ? "%.%" : "%.%.%", NULL },
             NULL, &is_in_doubt, self->cancellable, error) &&
      (!is_in_doubt ||
          gst_row_plan_decline (self, "numbers that may have a decimal comma", error));
}

gboolean
gst_row_plan_apply_zone (
    GstRowPlan *self, GstRowNotation notation, guint *forms, GError **error)
{
  if (!gst_row_notation_find_zone (&notation, error))
    return FALSE;
  if (notation.zone == NULL || !(*forms & GST_ROW_TIME_FORM_ZONELESS))
    return TRUE;
  *forms = GST_ROW_TIME_FORM_ZONED;
  return gst_row_db_is_own_zone (notation.zone) ||
      gst_row_plan_decline (self, "a time zone other than UTC", error);
}

gboolean
gst_row_plan_find_time_forms (GstRowPlan *self, GstRowSource source,
    GstRowNotation notation, guint *forms, GError **error)
{
  return gst_row_db_find_time_forms (self->db, self->inputs[source.part].table,
             gst_row_plan_get_column (self, source), forms, self->cancellable, error) &&
      gst_row_plan_apply_zone (self, notation, forms, error);
}

gboolean
gst_row_plan_decline_zones (const GstRowPlan *self, GError **error)
{
  return gst_row_plan_decline (
      self, "a time without a zone against one that has a zone", error);
}
