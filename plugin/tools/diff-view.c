/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/diff-view.h"

#include "base/count.h"
#include "ops/diff/diff.h"
#include "tools/diff-stats.h"
#include "tools/table.h"

#define MAX_CHANGES 20
#define MAX_COLUMNS 20

/* Of what two values start with, more characters than this are left out but for a few. */
#define MAX_SHARED 12
#define KEPT_SHARED 6
#define SHORT_VALUE 24

/* The last columns of the layout cells. */
#define N_CELL_COLUMNS 3

static const Style change_styles[] = { [GST_ROW_CHANGE_ADDED] = STYLE_GREEN,
  [GST_ROW_CHANGE_REMOVED] = STYLE_RED,
  [GST_ROW_CHANGE_CHANGED] = STYLE_YELLOW,
  [GST_ROW_CHANGE_SAME] = STYLE_PLAIN };

static GstRowChange
get_change (const Sample *sample, guint row)
{
  const GstRowHighlight highlight = sample_get_highlight (sample, row);

  return highlight == GST_ROW_HIGHLIGHT_ADDED  ? GST_ROW_CHANGE_ADDED
      : highlight == GST_ROW_HIGHLIGHT_REMOVED ? GST_ROW_CHANGE_REMOVED
                                               : GST_ROW_CHANGE_CHANGED;
}

/* The bytes to leave out at the start of two long values, so that cutting them cannot
 * hide where they differ. */
static gsize
measure_shared_start (const GString *before, const GString *after)
{
  gsize size = 0;
  glong length;

  if (before == NULL || after == NULL || MAX (before->len, after->len) <= SHORT_VALUE)
    return 0;
  while (size < MIN (before->len, after->len) && before->str[size] == after->str[size])
    size++;
  length = g_utf8_strlen (before->str, (gssize) size);
  return length > MAX_SHARED
      ? g_utf8_offset_to_pointer (before->str, length - KEPT_SHARED) - before->str
      : 0;
}

static void
add_value_from (Table *table, Style style, const GString *value, gsize start)
{
  g_autoptr (GString) rest = NULL;

  if (start > 0)
    rest = g_string_append_len (
        g_string_new (ELLIPSIS), value->str + start, (gssize) (value->len - start));
  table_add_value (table, style, rest != NULL ? rest : value);
}

static void
add_old_and_new (Table *table, const GString *before, const GString *after)
{
  gsize start = measure_shared_start (before, after);

  add_value_from (table, STYLE_RED, before, start);
  add_value_from (table, STYLE_GREEN, after, start);
}

static void
add_name (Table *table, Style style, const Sample *sample, guint column)
{
  table_add (table, style, screen_spell (sample->schema->columns[column].name, -1));
}

static guint
find_changed_row (const Sample *sample)
{
  guint row = 0;

  while (row < sample->rows->len && get_change (sample, row) != GST_ROW_CHANGE_CHANGED)
    row++;
  return row;
}

static gboolean
has_value (const Sample *sample, guint column)
{
  for (guint row = 0; row < sample->rows->len; row++)
    if (sample_get (sample, row, column) != NULL)
      return TRUE;
  return FALSE;
}

/* The rows as they are. @is_by_cell says that they have all columns of that layout. */
static void
draw_result (const Sample *sample, gboolean is_by_cell, Screen *screen)
{
  const GstRowSchema *schema = sample->schema;
  /* The values themselves show which is null. */
  guint n_all = schema->n_columns -
      (is_by_cell && gst_row_schema_find (schema, GST_ROW_DIFF_NULL_COLUMN) >= 0);
  guint n_own = n_all - (is_by_cell ? N_CELL_COLUMNS : 0);
  guint n_columns = is_by_cell && has_value (sample, n_own) ? n_all : n_own;
  const int of_changed = gst_row_schema_find (schema, "changed_columns");
  g_autoptr (Table) table = table_new (n_columns);

  for (guint i = 0; i < n_columns; i++)
    add_name (table, STYLE_BOLD, sample, i);
  for (guint row = 0; row < sample->rows->len; row++) {
    GstRowChange change = get_change (sample, row);
    gboolean is_changed = change == GST_ROW_CHANGE_CHANGED;

    for (guint i = 0; i < (is_changed ? n_own : n_columns); i++)
      if (!is_changed && sample_get (sample, row, i) == NULL &&
          (is_by_cell ? i >= n_own : (int) i == of_changed))
        table_add (table, STYLE_PLAIN, g_strdup (""));
      else
        table_add_value (table,
            i > 0 && is_changed &&
                    sample_get_mark (sample, row, i)->kind != GST_ROW_MARK_CHANGED
                ? STYLE_PLAIN
                : change_styles[change],
            sample_get (sample, row, i));
    if (!is_changed || !is_by_cell)
      continue;
    table_add_value (table, STYLE_PLAIN, sample_get (sample, row, n_own));
    add_old_and_new (
        table, sample_get (sample, row, n_own + 1), sample_get (sample, row, n_own + 2));
  }
  table_draw (table, screen);
}

static gboolean
has_mark (const Sample *sample, guint row, guint column, GstRowMarkKind kind)
{
  return sample_get_mark (sample, row, column)->kind == kind;
}

/* The first rows that make about MAX_CHANGES lines. */
static guint
count_rows_to_draw (const Sample *sample)
{
  guint row = 0;

  for (guint n_lines = 0; row < sample->rows->len && n_lines < MAX_CHANGES; row++) {
    n_lines += get_change (sample, row) != GST_ROW_CHANGE_CHANGED;
    for (guint i = 0; i < sample->schema->n_columns; i++)
      n_lines += has_mark (sample, row, i, GST_ROW_MARK_CHANGED);
  }
  return row;
}

/* The label and the key, which start each line of a changed cell. */
static GArray *
list_leading_columns (const Sample *sample, guint row)
{
  GArray *columns = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint i = 0; i < sample->schema->n_columns; i++)
    if (has_mark (sample, row, i, GST_ROW_MARK_LABEL) ||
        sample_get_mark (sample, row, i)->is_key)
      g_array_append_val (columns, i);
  return columns;
}

static void
add_changed_cells (Table *table, const Sample *sample, guint row, const GArray *leading)
{
  for (guint i = 0; i < sample->schema->n_columns; i++) {
    if (!has_mark (sample, row, i, GST_ROW_MARK_CHANGED))
      continue;
    for (guint k = 0; k < leading->len; k++)
      table_add_value (table,
          k == 0 ? change_styles[GST_ROW_CHANGE_CHANGED] : STYLE_PLAIN,
          sample_get (sample, row, g_array_index (leading, guint, k)));
    add_name (table, STYLE_PLAIN, sample, i);
    add_old_and_new (
        table, sample_get_mark (sample, row, i)->value, sample_get (sample, row, i));
  }
}

static void
draw_changed_cells (const Sample *sample, guint n_rows, Screen *screen)
{
  static const char *const names[N_CELL_COLUMNS] = { "column", "old", "new" };
  const guint first = find_changed_row (sample);
  g_autoptr (GArray) leading = NULL;
  g_autoptr (Table) table = NULL;

  if (first >= n_rows)
    return;
  leading = list_leading_columns (sample, first);
  table = table_new (leading->len + N_CELL_COLUMNS);
  for (guint k = 0; k < leading->len; k++)
    add_name (table, STYLE_BOLD, sample, g_array_index (leading, guint, k));
  for (guint i = 0; i < N_CELL_COLUMNS; i++)
    table_add (table, STYLE_BOLD, g_strdup (names[i]));
  for (guint row = first; row < n_rows; row++)
    add_changed_cells (table, sample, row, leading);
  table_draw (table, screen);
}

/* The added and the removed ones, without the column changed_columns. */
static void
draw_whole_rows (const Sample *sample, guint n_rows, Screen *screen)
{
  const guint n_columns = sample->schema->n_columns;
  g_autoptr (Table) table = table_new (n_columns - 1);
  gboolean has_rows = FALSE;

  for (guint i = 0; i < n_columns; i += i == 0 ? 2 : 1)
    add_name (table, STYLE_BOLD, sample, i);
  for (guint row = 0; row < n_rows; row++) {
    const GstRowChange change = get_change (sample, row);

    has_rows |= change != GST_ROW_CHANGE_CHANGED;
    for (guint i = 0; change != GST_ROW_CHANGE_CHANGED && i < n_columns;
         i += i == 0 ? 2 : 1)
      table_add_value (table, change_styles[change], sample_get (sample, row, i));
  }
  if (has_rows)
    table_draw (table, screen);
}

/* Returns how many of the rows it has drawn. A flag about the result's columns asks to
 * see just those. */
static guint
draw_changes (const Sample *sample, const Request *request, Screen *screen)
{
  const char *layout = request_get (request, "layout");
  const gboolean has_all_columns =
      request_get (request, "select") == NULL && request_get (request, "drop") == NULL;
  guint n_rows;

  if (sample->n_rows == 0)
    return 0;
  if (layout != NULL || !has_all_columns) {
    draw_result (sample, has_all_columns && g_strcmp0 (layout, "cells") == 0, screen);
    return sample->rows->len;
  }
  n_rows = count_rows_to_draw (sample);
  draw_changed_cells (sample, n_rows, screen);
  draw_whole_rows (sample, n_rows, screen);
  return n_rows;
}

static void
mention_rest (guint64 n_rows, Screen *screen)
{
  g_autofree char *count = gst_row_count_describe (n_rows, "more change");
  g_autofree char *text = g_strdup_printf (
      ELLIPSIS " and %s. For all, add -o changes.xlsx or --format csv.", count);

  if (n_rows > 0)
    screen_add_paragraph (screen, STYLE_DIM, text, 0);
}

static void
draw_counts (const GstStructure *stats, Screen *screen)
{
  guint column = 0;

  for (GstRowChange change = 0; change < GST_ROW_N_CHANGES; change++) {
    g_autofree char *text = diff_stats_describe_rows (stats, change);
    gboolean fits = column + strlen (", ,") + strlen (text) <= screen->width;

    if (change > 0)
      screen_add (screen, STYLE_PLAIN, fits ? ", " : ",\n");
    screen_add (screen, *text != '0' ? change_styles[change] : STYLE_PLAIN, text);
    column = (fits && change > 0 ? column + 2 : 0) + strlen (text);
  }
  screen_add (screen, STYLE_PLAIN, "\n");
}

static void
draw_columns (const GstStructure *stats, Screen *screen)
{
  g_autoptr (GArray) columns = diff_stats_list_columns (stats);
  g_autoptr (Table) table = table_new (2);

  if (columns->len == 0)
    return;
  table_align_right (table, 1);
  table_add (table, STYLE_BOLD, g_strdup ("column"));
  table_add (table, STYLE_BOLD, g_strdup ("changes"));
  for (guint i = 0; i < MIN (columns->len, MAX_COLUMNS); i++) {
    const ChangedColumn *column = &g_array_index (columns, ChangedColumn, i);

    table_add (table, STYLE_PLAIN, screen_spell (column->name, -1));
    table_add (table, STYLE_PLAIN, gst_row_count_describe (column->count, NULL));
  }
  table_draw (table, screen);
  if (columns->len > MAX_COLUMNS) {
    g_autofree char *text = g_strdup_printf (
        ELLIPSIS " and %u more, which --report lists.", columns->len - MAX_COLUMNS);

    screen_add_paragraph (screen, STYLE_DIM, text, 0);
  }
}

static void
draw_lone_columns (
    const GstStructure *stats, const Request *request, GstRowSide side, Screen *screen)
{
  const char *const *names = diff_stats_get_lone_columns (stats, side);
  g_autofree char *list = screen_spell_list (names),
                  *input = request_name_input (request, side);
  g_autofree char *name = screen_spell (input, -1);
  g_autofree char *text =
      g_strdup_printf ("Only in %s, and not compared: %s", name, list);

  if (*names != NULL)
    screen_add_paragraph (
        screen, side == GST_ROW_LEFT ? STYLE_RED : STYLE_GREEN, text, 0);
}

static void
draw_advice (const char *advice, Screen *screen)
{
  g_autofree char *escaped = screen_escape (advice);
  g_auto (GStrv) lines = g_strsplit (escaped, "\n", 2);

  *lines[0] = g_ascii_toupper (*lines[0]);
  screen_add (screen, STYLE_PLAIN, "\n");
  screen_add_paragraph (screen, STYLE_PLAIN, lines[0], 0);
  /* A line end within the flag would spoil copying it. */
  screen_add (screen, STYLE_BOLD, lines[1]);
  screen_add (screen, STYLE_PLAIN, "\n");
}

/* The summary has the advice on spelling, and the columns that only one side has. */
gboolean
diff_view_take_warning (Outcome *outcome, const GError *warning, const char *words)
{
  g_auto (GStrv) settings = gst_row_error_list_settings (warning);

  if (outcome->advice != NULL ||
      !g_strv_contains ((const char *const *) settings, "compare-as"))
    return g_strv_contains ((const char *const *) settings, "ignore");
  outcome->advice = g_strdup (words);
  return TRUE;
}

gboolean
diff_view_run (Plan *plan, const Request *request, Outcome *outcome, GError **error)
{
  g_auto (Screen) screen = { NULL };

  screen_init (&screen);
  outcome->sample = sample_new (MAX_CHANGES);
  if (!run_plan (plan, request, outcome, error))
    return FALSE;

  draw_counts (outcome->stats, &screen);
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
    draw_lone_columns (outcome->stats, request, side, &screen);
  draw_columns (outcome->stats, &screen);
  mention_rest (
      outcome->sample->n_rows - draw_changes (outcome->sample, request, &screen),
      &screen);
  if (outcome->advice != NULL)
    draw_advice (outcome->advice, &screen);
  return screen_flush (&screen, error);
}
