/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/apply/change-reader.h"

#include "base/setting-parse.h"
#include "ops/apply/cell-fitter.h"
#include "ops/apply/edit.h"
#include "ops/apply/json-survey.h"
#include "ops/diff/diff.h"

#define NO_CELL GST_ROW_CELL_ABSENT

/* A diff's rows name few different sets of columns. */
#define MAX_KNOWN_LISTS 4096

struct _GstRowChangeReader {
  GstRowApplyColumns *columns;
  GstRowVersions *versions;
  GstRowBlanks blanks;
  const GstRowSchema *schema; /* of the changes */
  gboolean *is_key;           /* for each of its columns */
  GPtrArray *fitters;         /* for each column of the result, or NULL until needed */
  GHashTable *lists;          /* from the text that names columns to a GArray of guint */
  GString *text;
  GstRowBlock *edit, *version, *scratch;
  const GstRowRecord *record;
  const char *lacking; /* a column of the base that the changes lack, or NULL */
};

static const char *
find_lacking (const GstRowApplyColumns *columns)
{
  const GstRowSchema *base = columns->schemas[GST_ROW_LEFT];
  g_autofree gboolean *is_given = g_new0 (gboolean, base->n_columns + 1);

  for (guint i = 0; i < columns->schemas[GST_ROW_RIGHT]->n_columns; i++)
    if (columns->targets[i] < base->n_columns)
      is_given[columns->targets[i]] = TRUE;
  for (guint i = 0; i < base->n_columns; i++)
    if (!is_given[i])
      return base->columns[i].name;
  return NULL;
}

static void
free_fitter (gpointer fitter)
{
  if (fitter != NULL)
    gst_row_cell_fitter_free (fitter);
}

GstRowChangeReader *
gst_row_change_reader_new (
    GstRowApplyColumns *columns, GstRowVersions *versions, GstRowBlanks blanks)
{
  GstRowChangeReader *self = g_new (GstRowChangeReader, 1);
  const GstRowSchema *schema = columns->schemas[GST_ROW_RIGHT];

  *self = (GstRowChangeReader){ columns, versions, blanks, schema,
    g_new0 (gboolean, schema->n_columns + 1),
    g_ptr_array_new_with_free_func (free_fitter),
    g_hash_table_new_full (
        gst_row_schema_hash_name, g_str_equal, g_free, (GDestroyNotify) g_array_unref),
    g_string_new (NULL), gst_row_block_new (0), gst_row_block_new (0),
    gst_row_block_new (0) };
  for (guint i = 0; i < columns->n_keys; i++)
    if (columns->keys[GST_ROW_RIGHT][i].column != GST_ROW_NO_COLUMN)
      self->is_key[columns->keys[GST_ROW_RIGHT][i].column] = TRUE;
  self->lacking = find_lacking (columns);
  return self;
}

void
gst_row_change_reader_free (GstRowChangeReader *self)
{
  g_free (self->is_key);
  g_ptr_array_unref (self->fitters);
  g_hash_table_unref (self->lists);
  g_string_free (self->text, TRUE);
  gst_row_owner_unref (self->edit);
  gst_row_owner_unref (self->version);
  gst_row_owner_unref (self->scratch);
  g_free (self);
}

/* Cells */

static GstRowCell
get_cell (const GstRowChangeReader *self, guint column)
{
  return gst_row_record_cell (self->record, column);
}

/* Empty text becomes null if its input cannot tell them apart, and the base can. */
static GstRowCell
get_value (const GstRowChangeReader *self, guint column, guint target)
{
  const GstRowCell cell = get_cell (self, column);

  return cell.size == 0 &&
          (self->schema->columns[column].traits & GST_ROW_TRAIT_EMPTY_FOR_NULL) &&
          !(self->columns->result->columns[target].traits &
              GST_ROW_TRAIT_EMPTY_IS_MISSING)
      ? GST_ROW_CELL_NULL
      : cell;
}

/* @column is GST_ROW_NO_COLUMN if the cells share one with those of other targets. */
static GstRowCellFitter *
get_fitter (GstRowChangeReader *self, guint column, guint target)
{
  const GArray *kinds = self->columns->json_kinds;

  if (target >= self->fitters->len)
    g_ptr_array_set_size (self->fitters, (int) target + 1);
  if (self->fitters->pdata[target] == NULL)
    self->fitters->pdata[target] =
        gst_row_cell_fitter_new (&self->columns->result->columns[target],
            column != GST_ROW_NO_COLUMN ? &self->schema->columns[column]
                                        : &(GstRowColumn){ NULL },
            &self->versions->notations[GST_ROW_RIGHT],
            !self->schema->is_open && target < kinds->len &&
                g_array_index (kinds, guint8, target) == GST_ROW_JSON_HAS_OTHERS);
  return self->fitters->pdata[target];
}

/* An old value that does not fit is a conflict, which is found later. */
static gboolean
add_step (GstRowChangeReader *self, GstRowEditKind kind, guint column, guint target,
    GstRowCell cell, GError **error)
{
  if (!gst_row_cell_fitter_fit (get_fitter (self, column, target), &cell, error)) {
    if (kind < GST_ROW_EDIT_EXPECT_CELL)
      return gst_row_error_name_column (
          error, self->columns->result->columns[target].name);
    g_clear_error (error);
  }
  gst_row_edit_append (&self->edit, kind, target, cell);
  return TRUE;
}

static gboolean
add_column (GstRowChangeReader *self, GstRowEditKind kind, guint column, GError **error)
{
  const guint target = self->columns->targets[column];

  return target == GST_ROW_NO_COLUMN ||
      add_step (self, kind, column, target, get_value (self, column, target), error);
}

/* The keyer has read a field before, so that cannot fail. */
static gboolean
add_key (GstRowChangeReader *self, guint part, GError **error)
{
  const GstRowApplyName key = self->columns->keys[GST_ROW_RIGHT][part];
  const guint target = self->columns->keys[GST_ROW_LEFT][part].column;
  GstRowCell cell;

  if (key.field == NULL)
    return add_column (self, GST_ROW_EDIT_FILL, key.column, error);
  return target == GST_ROW_NO_COLUMN ||
      (gst_row_apply_name_read (key, self->record, &self->scratch, &cell, error) &&
          add_step (self, GST_ROW_EDIT_FILL, GST_ROW_NO_COLUMN, target, cell, error));
}

static gboolean
add_keys (GstRowChangeReader *self, GError **error)
{
  for (guint i = 0; i < self->columns->n_keys; i++)
    if (!add_key (self, i, error))
      return FALSE;
  return TRUE;
}

/* Plain changes */

static gboolean
read_version (GstRowChangeReader *self, GError **error)
{
  const GstRowApplyName latest = self->columns->latest[GST_ROW_RIGHT];
  const GstRowColumn *column =
      gst_row_apply_columns_describe (self->columns, GST_ROW_RIGHT, latest);
  GstRowCell cell;

  if (column == NULL)
    return TRUE;
  if (gst_row_apply_name_read (latest, self->record, &self->scratch, &cell, error) &&
      gst_row_versions_read (self->versions, GST_ROW_RIGHT,
          gst_row_cell_plain (cell, &self->scratch), &self->version, error) &&
      (self->version->size > 0 ||
          gst_row_fail (error, VALUE,
              "a blank does not tell how new the change is.\n"
              "Fill it in, or leave {latest} out to apply the changes in their order.")))
    return TRUE;
  return gst_row_error_name_column (error, column->name);
}

static gboolean
read_upsert (GstRowChangeReader *self, GError **error)
{
  if (!add_keys (self, error))
    return FALSE;
  for (guint i = 0; i < self->schema->n_columns; i++) {
    const GstRowCell cell = get_cell (self, i);
    const gboolean is_blank = gst_row_cell_is_null (cell) ||
        (cell.size == 0 &&
            (self->schema->columns[i].traits & GST_ROW_TRAIT_EMPTY_IS_MISSING));

    if (!self->is_key[i] && cell.spelling != GST_ROW_SPELLING_ABSENT &&
        !add_column (self,
            is_blank && self->blanks == GST_ROW_BLANKS_KEEP ? GST_ROW_EDIT_FILL
                                                            : GST_ROW_EDIT_SET,
            i, error))
      return FALSE;
  }
  return TRUE;
}

/* Diffs */

/* Lasts until the next call. */
static const char *
get_note (GstRowChangeReader *self, GstRowNote note)
{
  const GstRowCell cell = get_cell (self, self->columns->notes[note]);

  g_string_set_size (self->text, cell.size);
  return g_string_truncate (self->text, gst_row_cell_unescape (cell, self->text->str))
      ->str;
}

static gboolean
read_change (GstRowChangeReader *self, GstRowChange *change, GError **error)
{
  const char *word = get_note (self, GST_ROW_NOTE_CHANGE);
  g_autofree char *quoted = NULL;

  for (*change = 0; *change < GST_ROW_CHANGE_SAME; ++*change)
    if (g_str_equal (word, gst_row_change_names[*change]))
      return TRUE;
  quoted = gst_row_quote (word, -1);
  gst_row_set_error (error, VALUE,
      "%s is not what a diff says of a row.\nWrite added, removed or changed.", quoted);
  return gst_row_error_name_column (error, "change");
}

/* The columns of the changes that changed_columns names. */
static const GArray *
list_changed (GstRowChangeReader *self, GError **error)
{
  const char *text = get_note (self, GST_ROW_NOTE_COLUMNS);
  g_autoptr (GArray) list = NULL;
  g_auto (GStrv) names = NULL;
  const GArray *known = g_hash_table_lookup (self->lists, text);

  if (known != NULL)
    return known;
  if ((names = gst_row_parse_names (text, "changed_columns", NULL)) == NULL) {
    gst_row_set_error (error, VALUE, "\"changed_columns\" is no list of columns.");
    return NULL;
  }
  list = g_array_new (FALSE, FALSE, sizeof (guint));
  for (GStrv name = names; *name != NULL; name++) {
    const int column = gst_row_schema_find (self->schema, *name);

    if (column < 0) {
      g_autofree char *quoted = gst_row_quote (*name, -1);

      gst_row_set_error (
          error, COLUMN, "\"changed_columns\" names %s, which the diff lacks.", quoted);
      return NULL;
    }
    g_array_append_val (list, column);
  }
  if (g_hash_table_size (self->lists) == MAX_KNOWN_LISTS)
    g_hash_table_remove_all (self->lists);
  g_hash_table_insert (self->lists, g_strdup (text), list);
  return g_steal_pointer (&list);
}

/* The other columns may have been ignored, and so say nothing about the base. */
static gboolean
read_changed_row (GstRowChangeReader *self, GError **error)
{
  const GArray *changed = list_changed (self, error);
  const guint n_base = self->columns->schemas[GST_ROW_LEFT]->n_columns;

  if (changed == NULL)
    return FALSE;
  for (guint i = 0; i < changed->len; i++) {
    const guint column = g_array_index (changed, guint, i);
    const guint target = self->columns->targets[column];

    if (target < n_base && get_cell (self, column).size > 0)
      gst_row_edit_append (
          &self->edit, GST_ROW_EDIT_EXPECT_OTHER_CELL, target, get_cell (self, column));
    if (!add_column (self, GST_ROW_EDIT_SET, column, error))
      return FALSE;
  }
  for (guint i = 0;
       n_base < self->columns->result->n_columns && i < self->schema->n_columns; i++)
    if (self->columns->targets[i] >= n_base &&
        !add_column (self, GST_ROW_EDIT_SET, i, error))
      return FALSE;
  return TRUE;
}

/* In a workbook, these follow a changed row. */
static gboolean
read_old_values (GstRowChangeReader *self, GError **error)
{
  const GArray *changed = list_changed (self, error);

  gst_row_edit_append (&self->edit, GST_ROW_EDIT_EXPECT_ROW, FALSE, NO_CELL);
  for (guint i = 0; changed != NULL && i < changed->len; i++)
    if (!add_column (self, GST_ROW_EDIT_EXPECT_REPLACED_CELL,
            g_array_index (changed, guint, i), error))
      return FALSE;
  return changed != NULL;
}

static gboolean
check_added_row (const GstRowChangeReader *self, GError **error)
{
  g_autofree char *quoted = NULL;

  if (self->lacking == NULL)
    return TRUE;
  quoted = gst_row_quote (self->lacking, -1);
  return gst_row_fail (error, COLUMN,
      "the diff adds a row, but does not say what it has in the column %s.\n"
      "Make the diff again, with all the columns of the base.",
      quoted);
}

static gboolean
read_diff_row (GstRowChangeReader *self, GstRowChange change, GError **error)
{
  const guint n_base = self->columns->schemas[GST_ROW_LEFT]->n_columns;
  const gboolean is_added = change == GST_ROW_CHANGE_ADDED;

  if (change == GST_ROW_CHANGE_CHANGED)
    return read_changed_row (self, error);
  for (guint i = 0; i < self->schema->n_columns; i++)
    if (!self->is_key[i] && (is_added || self->columns->targets[i] < n_base) &&
        !add_column (
            self, is_added ? GST_ROW_EDIT_SET : GST_ROW_EDIT_EXPECT_CELL, i, error))
      return FALSE;
  return TRUE;
}

/* The column null_in names the side that alone is null. */
static GstRowCell
get_new_value (GstRowChangeReader *self, GstRowChange change, guint target)
{
  const GstRowCell cell =
      get_value (self, self->columns->notes[GST_ROW_NOTE_NEW], target);
  const char *null_in;

  if (cell.size > 0 || self->columns->notes[GST_ROW_NOTE_NULL_IN] == GST_ROW_NO_COLUMN)
    return cell;
  null_in = get_note (self, GST_ROW_NOTE_NULL_IN);
  return g_str_equal (null_in, "old") ||
          (change == GST_ROW_CHANGE_CHANGED && *null_in == '\0')
      ? (GstRowCell){ gst_row_no_bytes, 0, GST_ROW_SPELLING_TEXT }
      : GST_ROW_CELL_NULL;
}

static gboolean
read_diff_cell (GstRowChangeReader *self, GstRowChange change, GError **error)
{
  const char *name = get_note (self, GST_ROW_NOTE_COLUMNS);
  guint target;

  /* The diff's key may have more columns than this one. */
  if (change == GST_ROW_CHANGE_ADDED && !read_diff_row (self, change, error))
    return FALSE;
  if (*name == '\0' && change != GST_ROW_CHANGE_CHANGED)
    return change == GST_ROW_CHANGE_REMOVED || check_added_row (self, error);
  if (!gst_row_apply_columns_find (self->columns, name, &target, error))
    return FALSE;
  if (target == GST_ROW_NO_COLUMN)
    return TRUE;
  return (change == GST_ROW_CHANGE_ADDED ||
             add_step (self, GST_ROW_EDIT_EXPECT_CELL, GST_ROW_NO_COLUMN, target,
                 get_cell (self, self->columns->notes[GST_ROW_NOTE_OLD]), error)) &&
      (change == GST_ROW_CHANGE_REMOVED ||
          add_step (self, GST_ROW_EDIT_SET, GST_ROW_NO_COLUMN, target,
              get_new_value (self, change, target), error));
}

static gboolean
read_diff (GstRowChangeReader *self, GError **error)
{
  const gboolean is_by_cell = self->columns->layout == GST_ROW_CHANGES_DIFF_CELLS;
  GstRowChange change;

  if (!is_by_cell &&
      g_str_equal (get_note (self, GST_ROW_NOTE_CHANGE), GST_ROW_DIFF_OLD_VALUES))
    return read_old_values (self, error);
  if (!read_change (self, &change, error) ||
      (!is_by_cell && change == GST_ROW_CHANGE_ADDED && !check_added_row (self, error)))
    return FALSE;
  gst_row_edit_append (&self->edit,
      change == GST_ROW_CHANGE_ADDED ? GST_ROW_EDIT_EXPECT_NO_ROW
                                     : GST_ROW_EDIT_EXPECT_ROW,
      is_by_cell && change != GST_ROW_CHANGE_CHANGED, NO_CELL);
  if ((change == GST_ROW_CHANGE_ADDED && !add_keys (self, error)) ||
      !(is_by_cell ? read_diff_cell : read_diff_row) (self, change, error))
    return FALSE;
  if (change == GST_ROW_CHANGE_REMOVED)
    gst_row_edit_append (&self->edit, GST_ROW_EDIT_DELETE, 0, NO_CELL);
  return TRUE;
}

/* As plain changes, a diff's removed rows would stay, and its old values come back. */
static gboolean
check_plain (GstRowChangeReader *self, GError **error)
{
  const char *word;

  if (self->columns->notes[GST_ROW_NOTE_CHANGE] == GST_ROW_NO_COLUMN)
    return TRUE;
  word = get_note (self, GST_ROW_NOTE_CHANGE);
  return (!g_str_equal (word, gst_row_change_names[GST_ROW_CHANGE_REMOVED]) &&
             !g_str_equal (word, GST_ROW_DIFF_OLD_VALUES)) ||
      gst_row_fail (error, COLUMN,
          "\"change\" is \"%s\", as in a diff, but a diff's other columns are missing.\n"
          "Make the diff again with all its columns, or mark deletions with {delete-where}.",
          word);
}

gboolean
gst_row_change_reader_read (GstRowChangeReader *self, const GstRowRecord *record,
    guint32 number, gboolean is_deletion, GstRowCell *edit, GError **error)
{
  self->record = record;
  self->edit->size = 0;
  if (!read_version (self, error))
    return FALSE;
  gst_row_edit_append (&self->edit, GST_ROW_EDIT_CHANGE, number,
      (GstRowCell){ self->version->data, self->version->size, GST_ROW_SPELLING_TEXT });
  if (is_deletion)
    gst_row_edit_append (&self->edit, GST_ROW_EDIT_DELETE, 0, NO_CELL);
  else if (self->columns->layout == GST_ROW_CHANGES_PLAIN
          ? !check_plain (self, error) || !read_upsert (self, error)
          : !read_diff (self, error))
    return FALSE;
  *edit = (GstRowCell){ self->edit->data, self->edit->size, GST_ROW_SPELLING_TEXT };
  return TRUE;
}
