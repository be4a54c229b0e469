/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/concat/partition-columns.h"

#include "ops/concat/partition-layout.h"
#include "ops/concat/partition-path.h"

typedef struct {
  GstRowStream parent;
  GstRowStream *input;
  const GstRowPartitioning *partitioning;
  GstRowWarnings warnings;
  GArray *partitions;
  const char **values; /* for each key */
  GstRowSchema *given; /* the latest */
  GstRowPartitionLayout *layout;
  GstRowStageList *stages; /* the consumer's */
  gboolean wants_only_columns;
  gboolean has_ended;
  gboolean has_warned;
  GstRowReadHints *hints; /* or NULL; also once they have been asked */
  gboolean leaves_out_values;
} Columns;

/* The place of the added columns must not depend on the demand. Of an open schema, only
 * the first row's columns do not. */
static gboolean
follow_schema (Columns *self, const GstRowBatch *batch, GError **error)
{
  guint n_before = batch->schema->n_columns;

  if (!gst_row_schema_replace (&self->given, batch->schema))
    return TRUE;
  if (self->layout != NULL)
    n_before = self->layout->n_before;
  else if (batch->schema->is_open && batch->n_rows > 0)
    n_before = gst_row_partition_count_cells (batch->records);
  g_clear_pointer (&self->layout, gst_row_owner_unref);
  self->layout = gst_row_partition_layout_new (batch->schema, n_before,
      (const char *const *) self->partitioning->keys, self->values, self->stages, error);
  return self->layout != NULL;
}

/* A file that has the column itself */

static gboolean
is_same_text (GstRowCell one, GstRowCell other)
{
  return one.size == other.size && memcmp (one.bytes, other.bytes, one.size) == 0;
}

static gboolean
parse_number (const char *text, double *number)
{
  char *end;

  *number = g_ascii_strtod (text, &end);
  return end > text && *end == '\0';
}

static gboolean
is_same_time (const char *one, const char *other)
{
  const char *pattern = "\?\?\?\?-\?\?-\?\?\?\?\?:\?\?:\?\?*";

  return g_pattern_match_simple (pattern, one) &&
      g_pattern_match_simple (pattern, other) && memcmp (one, other, 10) == 0 &&
      memcmp (one + 11, other + 11, 8) == 0;
}

/* Whether the filter, which has only the folder's @value, also judges @cell by it. */
static gboolean
is_same_value (GstRowCell cell, GstRowColumnType type, const char *value)
{
  g_autofree char *own = g_malloc0 (cell.size + 1);
  double numbers[2];

  gst_row_cell_unescape (cell, own);
  if (g_strcmp0 (own, value) == 0 || g_str_equal (own, gst_row_partition_respell (value)))
    return TRUE;
  if (value == NULL || type == GST_ROW_COLUMN_TYPE_UNTYPED ||
      type == GST_ROW_COLUMN_TYPE_TEXT)
    return FALSE;
  return parse_number (own, &numbers[0]) && parse_number (value, &numbers[1])
      ? numbers[0] == numbers[1]
      : is_same_time (own, value);
}

/* The rows before the first whose own cell contradicts the folder. A null does not: it
 * may stand for a cell that nothing needs. */
static guint
count_agreeing (
    const Columns *self, const GstRowBatch *batch, guint column, gboolean *has_gaps)
{
  const GstRowPartitionPick *pick = &self->layout->picks[column];
  const GstRowPartition *folder = gst_row_partitions_find (self->partitions, pick->key);
  GstRowCell agreed = GST_ROW_CELL_NULL;
  guint n_agreeing = batch->n_rows;

  for (guint row = 0; row < batch->n_rows; row++) {
    const GstRowCell cell = gst_row_record_cell (&batch->records[row], pick->column);

    *has_gaps |= cell.spelling == GST_ROW_SPELLING_ABSENT;
    if (row > n_agreeing || folder == NULL || gst_row_cell_is_null (cell) ||
        (!gst_row_cell_is_null (agreed) && is_same_text (cell, agreed)))
      continue;
    if (is_same_value (cell, batch->schema->columns[pick->column].type, folder->value))
      agreed = cell;
    else
      n_agreeing = row;
  }
  return n_agreeing;
}

static GError *
describe_conflict (const Columns *self, const GstRowBatch *batch, guint row, guint column)
{
  const GstRowPartitionPick *pick = &self->layout->picks[column];
  g_autofree char *own =
      gst_row_cell_describe (gst_row_record_cell (&batch->records[row], pick->column));
  g_autofree char *value = gst_row_cell_describe (pick->value);
  GError *error = NULL;

  if (self->partitioning->has_skipped_files)
    gst_row_set_error (&error, FORMAT,
        "the file has %s, but its folder says %s, so the files that the filter has "
        "skipped by their folders may hold rows that pass it.\n"
        "Stack the files into one first, and filter that.",
        own, value);
  else
    gst_row_set_error (&error, FORMAT,
        "the file has %s, but its folder says %s. The file's cells are used.\n"
        "Do not filter on this column, since that skips files by their folders.",
        own, value);
  gst_row_error_name_column (&error, self->layout->schema->columns[column].name);
  gst_row_error_locate (&error, gst_row_batch_locate (batch, row), ", ");
  return error;
}

/* Returns how many of the rows may go out. */
static guint
check_own_columns (Columns *self, const GstRowBatch *batch, gboolean *has_gaps)
{
  guint n_rows = batch->n_rows, column = 0;

  for (guint i = 0; i < self->layout->schema->n_columns; i++) {
    const GstRowPartitionPick *pick = &self->layout->picks[i];
    guint count;

    if (pick->column != GST_ROW_NO_COLUMN && pick->key != NULL &&
        (count = count_agreeing (self, batch, i, has_gaps)) < n_rows) {
      n_rows = count;
      column = i;
    }
  }
  if (n_rows == batch->n_rows || self->has_warned)
    return batch->n_rows;
  if (self->partitioning->has_skipped_files) {
    gst_row_stream_fail_later (
        &self->parent, describe_conflict (self, batch, n_rows, column));
    return n_rows;
  }
  gst_row_warn_of (&self->warnings, describe_conflict (self, batch, n_rows, column));
  self->has_warned = TRUE;
  return batch->n_rows;
}

/* The stream */

static gboolean
needs_values (const Columns *self, GstRowReadHints *hints)
{
  for (char **key = self->partitioning->keys; *key != NULL; key++)
    if (hints->needs_column (hints, *key))
      return TRUE;
  return FALSE;
}

static GstRowBatch *
columns_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Columns *self = (Columns *) stream;
  const gboolean wants_rows = !self->wants_only_columns;
  g_autoptr (GstRowBatch) batch = NULL, part = NULL;
  gboolean has_gaps = FALSE;
  guint n_rows;

  if (self->has_ended)
    return NULL;
  batch =
      gst_row_stream_next (self->input, wants_rows ? max_rows : 1, cancellable, error);
  if (batch == NULL || (batch->n_rows == 0 && batch->schema->n_columns == 0))
    return g_steal_pointer (&batch);
  if (!follow_schema (self, batch, error))
    return NULL;
  /* A file's own column is checked in one row, or a filter on it might skip all in
   * silence. */
  self->has_ended = !wants_rows &&
      (batch->n_rows > 0 ||
          self->layout->n_added == g_strv_length (self->partitioning->keys));
  n_rows = check_own_columns (self, batch, &has_gaps);
  part = gst_row_batch_slice (batch, 0, wants_rows ? n_rows : 0);
  if (part->n_rows > 0 && self->hints != NULL)
    self->leaves_out_values = !needs_values (self, g_steal_pointer (&self->hints)) &&
        self->layout->only_appends;
  /* The records then end before the added columns, and need no copy. */
  if (self->leaves_out_values) {
    gst_row_schema_replace (&part->schema, self->layout->schema);
    return g_steal_pointer (&part);
  }
  return self->layout->n_added > 0 || has_gaps
      ? gst_row_partition_layout_apply (self->layout, part)
      : g_steal_pointer (&part);
}

static void
columns_close (GstRowStream *stream)
{
  gst_row_stream_close (((Columns *) stream)->input);
}

static void
columns_clear (GstRowStream *stream)
{
  Columns *self = (Columns *) stream;

  gst_row_stream_free (self->input);
  g_array_unref (self->partitions);
  g_free ((gpointer) self->values);
  g_clear_pointer (&self->given, gst_row_schema_unref);
  g_clear_pointer (&self->layout, gst_row_owner_unref);
  gst_row_owner_unref (self->stages);
}

GstRowStream *
gst_row_partition_columns_new (GstRowStream *rows, const char *path,
    const GstRowPartitioning *partitioning, gboolean wants_only_columns,
    GstRowReadHints *hints, GstRowWarnings warnings)
{
  static const GstRowStreamClass klass = { columns_next, columns_close, columns_clear };
  Columns *self;

  if (rows == NULL)
    return NULL;
  self = gst_row_stream_new (&klass, sizeof *self);
  self->input = rows;
  self->partitioning = partitioning;
  self->wants_only_columns = wants_only_columns;
  self->warnings = warnings;
  self->hints = hints;
  self->partitions = gst_row_partitions_parse (path);
  self->values = g_new0 (const char *, g_strv_length (partitioning->keys));
  self->stages = gst_row_stage_list_new ();
  for (guint i = 0; partitioning->keys[i] != NULL; i++) {
    const GstRowPartition *found =
        gst_row_partitions_find (self->partitions, partitioning->keys[i]);

    self->values[i] = found != NULL ? found->value : NULL;
  }
  return &self->parent;
}
