/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/diff/diff-output.h"

#include "base/setting-parse.h"
#include "row/batch-builder.h"
#include "row/highlights.h"

#define NOTE_PART 2
#define N_PARTS 3

/* The cells of the third record. */
enum {
  NOTE_CHANGE,
  NOTE_HIGHLIGHTS,
  NOTE_COLUMNS,
  NOTE_OLD,
  NOTE_NEW,
  NOTE_NULL_IN,
};

struct _GstRowDiffOutput {
  GstRowColumnPairs *columns;
  GstRowDiffLayout layout;
  GstRowView *view;
  gboolean names_nulls;
  GstRowBuilder *notes;
  GArray *records; /* the old and the new of each row */
  GString *names, *highlights;
};

const char *const gst_row_change_names[] = { "added", "removed", "changed", "same" };

static GstRowCell
make_cell (const char *text)
{
  return (GstRowCell){ text, strlen (text), GST_ROW_SPELLING_TEXT };
}

static const char *const own_names[][6] = {
  [GST_ROW_DIFF_LAYOUT_ROWS] = { "change", "changed_columns" },
  [GST_ROW_DIFF_LAYOUT_CELLS] = { "change", "column", "old", "new",
      GST_ROW_DIFF_NULL_COLUMN },
};

typedef struct {
  const GstRowColumnPairs *columns;
  const char *const *own_names;
  const GstRowWarnings *warnings;
  GstRowSchema *schema;
  GArray *picks;
  GError *error;
} Draft;

static void
add_column (Draft *draft, GstRowColumn column, GstRowPick pick)
{
  if (draft->error != NULL || !gst_row_schema_add (draft->schema, column, &draft->error))
    return;
  pick.is_renamed |=
      !g_str_equal (column.name, draft->schema->columns[draft->picks->len].name);
  g_array_append_val (draft->picks, pick);
}

static void
add_note (Draft *draft, const char *name, guint cell)
{
  add_column (draft, (GstRowColumn){ name },
      (GstRowPick){ { NOTE_PART, cell }, GST_ROW_NO_SOURCE, TRUE });
}

/* Some databases ignore letter case in names. */
static const char *
find_own_name (const Draft *draft, const char *name)
{
  const char *const *own = draft->own_names;

  while (*own != NULL && g_ascii_strcasecmp (*own, name) != 0)
    own++;
  return *own;
}

/* The diff's own columns keep their names, so that a program can rely on them. */
static char *
choose_name (const Draft *draft, const char *wanted)
{
  GstRowSchema *const *schemas = draft->columns->schemas;
  const char *own = find_own_name (draft, wanted);
  char *name = NULL;
  guint number = 0;

  if (own == NULL)
    return g_strdup (wanted);
  do {
    g_free (name);
    name = g_strdup_printf ("%s_%u", wanted, ++number);
  } while (gst_row_schema_find (schemas[GST_ROW_LEFT], name) >= 0 ||
      gst_row_schema_find (schemas[GST_ROW_RIGHT], name) >= 0);
  gst_row_warn (draft->warnings,
      "the inputs' column \"%s\" is called \"%s\" in the result, which has a \"%s\" of its own.",
      wanted, name, own);
  return name;
}

static void
add_pair (Draft *draft, const GstRowColumnPair *pair)
{
  g_autofree char *name = choose_name (draft, pair->column.name);
  const gboolean has_new = pair->cells[GST_ROW_RIGHT] != GST_ROW_NO_COLUMN;
  GstRowColumn column = pair->column;
  GstRowSource sources[2];

  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
    sources[side] = pair->cells[side] != GST_ROW_NO_COLUMN
        ? (GstRowSource){ side, pair->cells[side] }
        : GST_ROW_NO_SOURCE;
  column.name = name;
  add_column (draft, column,
      (GstRowPick){ sources[has_new ? GST_ROW_RIGHT : GST_ROW_LEFT],
          has_new ? sources[GST_ROW_LEFT] : GST_ROW_NO_SOURCE,
          !g_str_equal (name, pair->column.name) });
}

/* Whether a change may be from null to empty text, which most outputs spell alike. */
static gboolean
names_nulls (const GstRowColumnPairs *columns, GstRowDiffLayout layout)
{
  for (guint i = 0; layout == GST_ROW_DIFF_LAYOUT_CELLS && i < columns->pairs->len; i++) {
    const GstRowColumnPair *pair = gst_row_column_pairs_get (columns, i);

    if (pair->role == GST_ROW_ROLE_COMPARED &&
        !(pair->column.traits & GST_ROW_TRAIT_EMPTY_FOR_NULL) &&
        gst_row_comparison_is_of_text (pair->comparison))
      return TRUE;
  }
  return FALSE;
}

static GstRowView *
make_view (const GstRowColumnPairs *columns, GstRowDiffLayout layout,
    const GstRowWarnings *warnings, GError **error)
{
  g_autoptr (GstRowSchema) schema = gst_row_schema_new (FALSE);
  g_autoptr (GArray) picks = g_array_new (FALSE, FALSE, sizeof (GstRowPick));
  Draft draft = { columns, own_names[layout], warnings, schema, picks };
  GstRowView *view;

  add_note (&draft, "change", NOTE_CHANGE);
  if (layout == GST_ROW_DIFF_LAYOUT_ROWS) {
    add_note (&draft, "changed_columns", NOTE_COLUMNS);
    for (guint i = 0; i < columns->pairs->len; i++)
      add_pair (&draft, gst_row_column_pairs_get (columns, i));
  } else {
    for (guint i = 0; i < columns->keys->len; i++)
      add_pair (&draft, gst_row_column_pairs_get_key (columns, i));
    add_note (&draft, "column", NOTE_COLUMNS);
    add_note (&draft, "old", NOTE_OLD);
    add_note (&draft, "new", NOTE_NEW);
    if (names_nulls (columns, layout))
      add_note (&draft, GST_ROW_DIFF_NULL_COLUMN, NOTE_NULL_IN);
  }
  if (draft.error != NULL) {
    g_propagate_error (error, draft.error);
    return NULL;
  }
  view = gst_row_view_new (schema, N_PARTS, (const GstRowPick *) picks->data);
  view->highlights = (GstRowSource){ NOTE_PART, NOTE_HIGHLIGHTS };
  return view;
}

GstRowDiffOutput *
gst_row_diff_output_copy (const GstRowDiffOutput *self)
{
  GstRowDiffOutput *copy = g_new (GstRowDiffOutput, 1);

  *copy = (GstRowDiffOutput){ gst_row_owner_ref (self->columns), self->layout,
    gst_row_view_ref (self->view), self->names_nulls, gst_row_builder_new (),
    g_array_new (FALSE, FALSE, 2 * sizeof (GstRowRecord)), g_string_new (NULL),
    g_string_new (NULL) };
  return copy;
}

GstRowDiffOutput *
gst_row_diff_output_new (GstRowColumnPairs *columns, GstRowDiffLayout layout,
    const GstRowWarnings *warnings, GError **error)
{
  g_autoptr (GstRowView) view = make_view (columns, layout, warnings, error);

  if (view == NULL)
    return NULL;
  return gst_row_diff_output_copy (
      &(GstRowDiffOutput){ columns, layout, view, names_nulls (columns, layout) });
}

void
gst_row_diff_output_free (GstRowDiffOutput *self)
{
  gst_row_owner_unref (self->columns);
  gst_row_view_unref (self->view);
  gst_row_builder_free (self->notes);
  g_array_unref (self->records);
  g_string_free (self->names, TRUE);
  g_string_free (self->highlights, TRUE);
  g_free (self);
}

static GstRowCell
fill_absent (GstRowCell cell)
{
  return gst_row_cell_is_null (cell) ? GST_ROW_CELL_NULL : cell;
}

/* Uses the highlights as they stand. */
static void
add_row (GstRowDiffOutput *self, const GstRowRecord records[2], GstRowChange change,
    GstRowCell columns, GstRowCell before, GstRowCell after)
{
  /* The old record fills in for the new one only in a removed row. */
  const GstRowRecord shown[2] = { change == GST_ROW_CHANGE_REMOVED ? records[GST_ROW_LEFT]
                                                                   : gst_row_padding,
    records[GST_ROW_RIGHT] };

  g_array_append_vals (self->records, shown, 1);
  gst_row_builder_set (
      self->notes, NOTE_CHANGE, make_cell (gst_row_change_names[change]));
  gst_row_builder_set (self->notes, NOTE_HIGHLIGHTS,
      (GstRowCell){
          self->highlights->str, self->highlights->len, GST_ROW_SPELLING_TEXT });
  gst_row_builder_set (self->notes, NOTE_COLUMNS, columns);
  gst_row_builder_set (self->notes, NOTE_OLD, fill_absent (before));
  gst_row_builder_set (self->notes, NOTE_NEW, fill_absent (after));
  if (self->names_nulls)
    gst_row_builder_set (self->notes, NOTE_NULL_IN,
        gst_row_cell_is_null (before) == gst_row_cell_is_null (after)
            ? GST_ROW_CELL_NULL
            : make_cell (gst_row_cell_is_null (before) ? "old" : "new"));
  gst_row_builder_end_row (self->notes);
}

static void
mark_note (GstRowDiffOutput *self, guint cell, GstRowMarkKind kind, GstRowCell value)
{
  gst_row_highlights_append (
      self->highlights, (GstRowSource){ NOTE_PART, cell }, (GstRowMark){ kind, value });
}

static void
mark_pair (GstRowDiffOutput *self, const GstRowColumnPair *pair, GstRowMarkKind kind,
    GstRowCell value)
{
  gst_row_highlights_append (self->highlights,
      (GstRowSource){ GST_ROW_RIGHT, pair->cells[GST_ROW_RIGHT] },
      (GstRowMark){ kind, value, pair->is_in_key });
}

static void
add_changed_row (
    GstRowDiffOutput *self, const GstRowRecord records[2], const GArray *changed)
{
  mark_note (self, NOTE_CHANGE, GST_ROW_MARK_LABEL, make_cell (GST_ROW_DIFF_OLD_VALUES));
  mark_note (self, NOTE_COLUMNS, GST_ROW_MARK_SAME, GST_ROW_CELL_NULL);
  for (guint i = 0; i < self->columns->keys->len; i++) {
    const GstRowColumnPair *key = gst_row_column_pairs_get_key (self->columns, i);

    if (key->cells[GST_ROW_RIGHT] != GST_ROW_NO_COLUMN)
      mark_pair (self, key, GST_ROW_MARK_SAME, GST_ROW_CELL_NULL);
  }
  g_string_truncate (self->names, 0);
  for (guint i = 0; i < changed->len; i++) {
    const GstRowColumnPair *pair =
        gst_row_column_pairs_get (self->columns, g_array_index (changed, guint, i));

    if (i > 0)
      g_string_append_c (self->names, ',');
    gst_row_append_list_name (self->names, pair->column.name);
    mark_pair (self, pair, GST_ROW_MARK_CHANGED,
        fill_absent (
            gst_row_record_cell (&records[GST_ROW_LEFT], pair->cells[GST_ROW_LEFT])));
  }
  add_row (self, records, GST_ROW_CHANGE_CHANGED, make_cell (self->names->str),
      GST_ROW_CELL_NULL, GST_ROW_CELL_NULL);
}

/* In the layout cells, an added row has a row for each of its values, so that the diff
 * can be applied. One without values names a column all the same, which tells it from a
 * row whose values were left out. Returns FALSE if all columns are in the key. */
static gboolean
add_new_cells (GstRowDiffOutput *self, const GstRowRecord records[2])
{
  gboolean has_any = FALSE;

  for (guint i = 0; i < self->columns->schemas[GST_ROW_RIGHT]->n_columns; i++) {
    const GstRowColumnPair *pair = gst_row_column_pairs_get (self->columns, i);
    const GstRowCell cell =
        gst_row_record_cell (&records[GST_ROW_RIGHT], pair->cells[GST_ROW_RIGHT]);

    if (pair->is_in_key || gst_row_cell_is_null (cell) ||
        (cell.size == 0 && (pair->column.traits & GST_ROW_TRAIT_EMPTY_FOR_NULL)))
      continue;
    add_row (self, records, GST_ROW_CHANGE_ADDED, make_cell (pair->column.name),
        GST_ROW_CELL_NULL, cell);
    has_any = TRUE;
  }
  for (guint i = 0; !has_any && i < self->columns->pairs->len; i++) {
    const GstRowColumnPair *pair = gst_row_column_pairs_get (self->columns, i);

    if ((has_any = !pair->is_in_key))
      add_row (self, records, GST_ROW_CHANGE_ADDED, make_cell (pair->column.name),
          GST_ROW_CELL_NULL, GST_ROW_CELL_NULL);
  }
  return has_any;
}

static void
add_whole_row (GstRowDiffOutput *self, const GstRowRecord records[2], GstRowChange change)
{
  if (change != GST_ROW_CHANGE_ADDED || self->layout != GST_ROW_DIFF_LAYOUT_CELLS ||
      !add_new_cells (self, records))
    add_row (
        self, records, change, GST_ROW_CELL_NULL, GST_ROW_CELL_NULL, GST_ROW_CELL_NULL);
}

static void
add_changed_cells (
    GstRowDiffOutput *self, const GstRowRecord records[2], const GArray *changed)
{
  for (guint cell = NOTE_OLD; cell <= NOTE_NULL_IN; cell++)
    mark_note (self, cell, GST_ROW_MARK_STRESSED, GST_ROW_CELL_NULL);
  for (guint i = 0; i < changed->len; i++) {
    const GstRowColumnPair *pair =
        gst_row_column_pairs_get (self->columns, g_array_index (changed, guint, i));

    add_row (self, records, GST_ROW_CHANGE_CHANGED, make_cell (pair->column.name),
        gst_row_record_cell (&records[GST_ROW_LEFT], pair->cells[GST_ROW_LEFT]),
        gst_row_record_cell (&records[GST_ROW_RIGHT], pair->cells[GST_ROW_RIGHT]));
  }
}

void
gst_row_diff_output_add (GstRowDiffOutput *self, const GstRowRecord records[2],
    GstRowChange change, const GArray *changed)
{
  static const char highlights[] = { [GST_ROW_CHANGE_ADDED] = GST_ROW_HIGHLIGHT_ADDED,
    [GST_ROW_CHANGE_REMOVED] = GST_ROW_HIGHLIGHT_REMOVED,
    [GST_ROW_CHANGE_CHANGED] = GST_ROW_HIGHLIGHT_CHANGED,
    [GST_ROW_CHANGE_SAME] = GST_ROW_HIGHLIGHT_NONE };

  g_string_append_c (g_string_truncate (self->highlights, 0), highlights[change]);
  if (change != GST_ROW_CHANGE_CHANGED)
    add_whole_row (self, records, change);
  else if (self->layout == GST_ROW_DIFF_LAYOUT_ROWS)
    add_changed_row (self, records, changed);
  else
    add_changed_cells (self, records, changed);
}

GstRowBatch *
gst_row_diff_output_take (GstRowDiffOutput *self)
{
  g_autoptr (GstRowBatch) notes =
      gst_row_builder_finish (self->notes, self->view->schema);
  GstRowBatch *batch = gst_row_batch_new (self->view->schema, self->view, notes->n_rows);
  const GstRowRecord *pair = (const GstRowRecord *) self->records->data;

  for (; batch->n_rows < notes->n_rows; batch->n_rows++, pair += 2) {
    GstRowRecord *parts = batch->records + (gsize) batch->n_rows * N_PARTS;

    parts[GST_ROW_LEFT] = pair[GST_ROW_LEFT];
    parts[GST_ROW_RIGHT] = pair[GST_ROW_RIGHT];
    parts[NOTE_PART] = notes->records[batch->n_rows];
  }
  g_array_set_size (self->records, 0);
  gst_row_batch_pin (batch, notes);
  return batch;
}

static void
add_fact (GstRowBuilder *table, const char *item, const char *name, const guint64 *count)
{
  g_autofree char *digits =
      count != NULL ? g_strdup_printf ("%" G_GUINT64_FORMAT, *count) : NULL;

  gst_row_builder_set (table, 0, make_cell (item));
  gst_row_builder_set (table, 1, name != NULL ? make_cell (name) : GST_ROW_CELL_NULL);
  gst_row_builder_set (table, 2, count != NULL ? make_cell (digits) : GST_ROW_CELL_NULL);
  gst_row_builder_end_row (table);
}

GstRowBatch *
gst_row_diff_summarize (const GstRowDiffStats *stats, const GstRowColumnPairs *columns)
{
  static const char *const alone[] = { "column only in old", "column only in new" };
  g_autoptr (GstRowBuilder) table = gst_row_builder_new ();
  g_autoptr (GstRowSchema) schema = gst_row_schema_new (FALSE);

  gst_row_schema_add (schema, (GstRowColumn){ "item", GST_ROW_COLUMN_TYPE_TEXT }, NULL);
  gst_row_schema_add (schema, (GstRowColumn){ "name", GST_ROW_COLUMN_TYPE_TEXT }, NULL);
  gst_row_schema_add (
      schema, (GstRowColumn){ "rows", GST_ROW_COLUMN_TYPE_INTEGER }, NULL);
  add_fact (table, "old", columns->inputs[GST_ROW_LEFT], NULL);
  add_fact (table, "new", columns->inputs[GST_ROW_RIGHT], NULL);
  for (GstRowChange change = 0; change < GST_ROW_N_CHANGES; change++)
    add_fact (table, gst_row_change_names[change], NULL, &stats->n_rows[change]);
  for (guint i = 0; stats->compared[i] != NULL; i++)
    if (stats->n_changes[i] > 0)
      add_fact (table, "changed in column", stats->compared[i], &stats->n_changes[i]);
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
    for (GStrv name = stats->alone[side]; *name != NULL; name++)
      add_fact (table, alone[side], *name, NULL);
  return gst_row_builder_finish (table, schema);
}
