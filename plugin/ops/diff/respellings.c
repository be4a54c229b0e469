/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/diff/respellings.h"

#include "base/setting-parse.h"
#include "ops/diff/number-spelling.h"

#define MAX_EXAMINED 500
#define MAX_DESCRIBED 5

/* Of those that explain as many changes, the first is taken. */
static const struct {
  GstRowComparison comparison;
  GstRowDateOrder date_order;
} respellings[GST_ROW_N_RESPELLINGS] = {
  { GST_ROW_COMPARE_TRIMMED },
  { GST_ROW_COMPARE_NUMBER },
  { GST_ROW_COMPARE_TIMESTAMP },
  { GST_ROW_COMPARE_TIMESTAMP, GST_ROW_DATE_ORDER_DMY },
  { GST_ROW_COMPARE_TIMESTAMP, GST_ROW_DATE_ORDER_MDY },
  { GST_ROW_COMPARE_BOOLEAN },
};

void
gst_row_respellings_clear (GstRowRespellings *self)
{
  for (guint i = 0; i < GST_ROW_N_RESPELLINGS; i++)
    g_free (self->examples[i]);
}

static gboolean
is_truth_value (GstRowCell cell)
{
  return (cell.size == 4 && g_ascii_strncasecmp (cell.bytes, "true", 4) == 0) ||
      (cell.size == 5 && g_ascii_strncasecmp (cell.bytes, "false", 5) == 0);
}

static gboolean
explains (guint index, GstRowCellComparer *comparer, const GstRowCellRule *given,
    const GstRowCell cells[2])
{
  GstRowCellRule rule = { respellings[index].comparison, given->has_empty_for_null };
  GstRowSide bad_side;

  if (rule.comparison == GST_ROW_COMPARE_BOOLEAN && !is_truth_value (cells[0]))
    return FALSE;
  for (guint side = 0; side < 2; side++) {
    rule.notations[side] = gst_row_notation_overlay (
        (GstRowNotation){ respellings[index].date_order }, given->notations[side]);
    rule.conventions[side].doubts_point = given->conventions[side].doubts_point;
  }
  return gst_row_cell_comparer_are_equal (comparer, &rule, cells, &bad_side, NULL);
}

gboolean
gst_row_respellings_want_cells (const GstRowRespellings *self, const GstRowCellRule *rule)
{
  return self->n_examined < MAX_EXAMINED &&
      (rule->comparison == GST_ROW_COMPARE_UNTYPED ||
          rule->comparison == GST_ROW_COMPARE_TEXT);
}

void
gst_row_respellings_examine (GstRowRespellings *self, GstRowCellComparer *comparer,
    const GstRowCellRule *rule, const GstRowCell cells[2])
{
  self->n_examined++;
  if (gst_row_cell_is_null (cells[0]) || gst_row_cell_is_null (cells[1]))
    return;
  for (guint side = 0; side < 2; side++) {
    self->has_time_of_day |= memchr (cells[side].bytes, ':', cells[side].size) != NULL;
    self->has_codes |= gst_row_cell_is_code (gst_row_cell_trim (cells[side]));
  }
  for (guint i = 0; i < GST_ROW_N_RESPELLINGS; i++)
    if (explains (i, comparer, rule, cells) && self->n_explained[i]++ == 0) {
      g_autofree char *before = gst_row_cell_describe (cells[0]);
      g_autofree char *after = gst_row_cell_describe (cells[1]);

      self->examples[i] = g_strdup_printf ("%s and %s", before, after);
    }
}

static guint
find_best (const GstRowRespellings *self)
{
  guint best = 0;

  for (guint i = 1; i < GST_ROW_N_RESPELLINGS; i++)
    if (self->n_explained[i] > self->n_explained[best] &&
        !(self->has_codes && respellings[i].comparison == GST_ROW_COMPARE_NUMBER))
      best = i;
  return best;
}

static void
append_item (GString *list, const char *name, GstRowComparison comparison)
{
  if (list->len > 0)
    g_string_append_c (list, ',');
  gst_row_append_list_name (list, name);
  g_string_append_printf (list, ":%s", gst_row_comparison_names[comparison]);
}

void
gst_row_respellings_warn (const GstRowRespellings *columns, GStrv names,
    const char *compare_as, const GstRowWarnings *warnings)
{
  g_autoptr (GString) found = g_string_new (NULL);
  g_autoptr (GString) setting = g_string_new (compare_as);
  GstRowDateOrder order = GST_ROW_DATE_ORDER_AUTO;
  guint n_found = 0;

  for (guint i = 0; names[i] != NULL; i++) {
    guint best = find_best (&columns[i]);
    GstRowComparison comparison = respellings[best].comparison;
    g_autofree char *quoted = gst_row_quote (names[i], -1);

    if (2 * columns[i].n_explained[best] <= columns[i].n_examined)
      continue;
    if (comparison == GST_ROW_COMPARE_TIMESTAMP && !columns[i].has_time_of_day)
      comparison = GST_ROW_COMPARE_DATE;
    order = MAX (order, respellings[best].date_order);
    append_item (setting, names[i], comparison);
    if (n_found++ < MAX_DESCRIBED)
      g_string_append_printf (
          found, "%s%s (%s)", n_found > 1 ? ", " : "", quoted, columns[i].examples[best]);
  }
  if (n_found > MAX_DESCRIBED)
    g_string_append_printf (found, " and %u more", n_found - MAX_DESCRIBED);

#define CAUSE "most changes in %s are only in spelling.\n"
  if (order != GST_ROW_DATE_ORDER_AUTO)
    gst_row_warn (warnings,
        CAUSE "Set {compare-as=%s} and {date-order=%s} to compare the values.",
        found->str, setting->str, order == GST_ROW_DATE_ORDER_DMY ? "dmy" : "mdy");
  else if (n_found > 0)
    gst_row_warn (warnings, CAUSE "Set {compare-as=%s} to compare the values.",
        found->str, setting->str);
}
