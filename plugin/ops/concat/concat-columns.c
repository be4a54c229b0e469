/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/concat/concat-columns.h"

#include "base/error.h"
#include "ops/concat/concat-names.h"
#include "row/native-type.h"

#define INDEX_NAME "__index__"
#define MAX_LOOK_BACK 16

typedef struct {
  GstRowSchema *given;  /* NULL while unknown */
  GstRowSchema *schema; /* the same, under the names that its columns are stacked by */
  guint n_placed;       /* columns already added to the output, or left out */
  guint n_sent;         /* columns that it had when its rows last went out */
} Input;

struct _GstRowConcatColumns {
  GstRowConcatOptions options;
  Input *inputs;
  guint n_inputs;
  guint first_changed, end_changed; /* the inputs that may have columns to place */
  GstRowConcatNames *names;
  GstRowSchema *schema;  /* of the output */
  GArray *sources;       /* for each column of the inputs, where it first appeared */
  GstRowSchema *stacked; /* when stacking, those columns under their inputs' names */
};

GstRowConcatColumns *
gst_row_concat_columns_new (const GstRowConcatOptions *options, guint n_inputs)
{
  GstRowConcatColumns *self = g_new0 (GstRowConcatColumns, 1);

  self->options = *options;
  self->inputs = g_new0 (Input, n_inputs);
  self->n_inputs = self->first_changed = n_inputs;
  self->names = gst_row_concat_names_new (options);
  self->schema = gst_row_schema_new (FALSE);
  self->sources = g_array_new (FALSE, FALSE, sizeof (GstRowSource));
  self->stacked = gst_row_schema_new (FALSE);
  if (options->ignore_index)
    gst_row_schema_add (
        self->schema, (GstRowColumn){ INDEX_NAME, GST_ROW_COLUMN_TYPE_INTEGER }, NULL);
  if (options->source_column != NULL)
    gst_row_schema_add (self->schema,
        (GstRowColumn){ options->source_column, GST_ROW_COLUMN_TYPE_TEXT }, NULL);
  return self;
}

void
gst_row_concat_columns_free (GstRowConcatColumns *self)
{
  for (guint i = 0; i < self->n_inputs; i++) {
    g_clear_pointer (&self->inputs[i].given, gst_row_schema_unref);
    g_clear_pointer (&self->inputs[i].schema, gst_row_schema_unref);
  }
  gst_row_concat_names_free (self->names);
  g_free (self->inputs);
  gst_row_schema_unref (self->schema);
  g_array_unref (self->sources);
  gst_row_schema_unref (self->stacked);
  g_free (self);
}

void
gst_row_concat_columns_note_rows (GstRowConcatColumns *self, guint input)
{
  self->inputs[input].n_sent = self->inputs[input].n_placed;
}

static gboolean
is_stacking (const GstRowConcatColumns *self)
{
  return self->options.axis == GST_ROW_AXIS_ROWS;
}

static gboolean
are_alike (const GstRowSchema *one, const GstRowSchema *other)
{
  if (one == NULL || one->n_columns != other->n_columns || one->is_open != other->is_open)
    return FALSE;
  for (guint i = 0; i < one->n_columns; i++)
    if (one->columns[i].traits != other->columns[i].traits)
      return FALSE;
  return gst_row_schema_starts_with (one, other);
}

/* An input shares the schemas of a recent one that is alike, so that thousands of files
 * with a few headers among them take no memory for those. */
static void
share_schemas (GstRowConcatColumns *self, guint input)
{
  Input *own = &self->inputs[input];

  for (guint i = input; i > input - MIN (input, MAX_LOOK_BACK); i--) {
    const Input *other = &self->inputs[i - 1];

    if (are_alike (other->given, own->given) && are_alike (other->schema, own->schema)) {
      gst_row_schema_replace (&own->given, other->given);
      gst_row_schema_replace (&own->schema, other->schema);
      return;
    }
  }
}

GstRowSchema *
gst_row_concat_columns_get_input (const GstRowConcatColumns *self, guint input)
{
  return self->inputs[input].given;
}

gboolean
gst_row_concat_columns_set_input (
    GstRowConcatColumns *self, guint input, GstRowSchema *schema)
{
  Input *own = &self->inputs[input];
  g_autoptr (GstRowSchema) earlier = NULL;

  if (are_alike (own->given, schema))
    return FALSE;
  self->first_changed = MIN (self->first_changed, input);
  self->end_changed = MAX (self->end_changed, input + 1);
  gst_row_schema_replace (&own->given, schema);
  earlier = own->schema;
  own->schema = is_stacking (self)
      ? gst_row_concat_names_match (self->names, schema, earlier)
      : gst_row_schema_ref (schema);
  share_schemas (self, input);
  return TRUE;
}

static GstRowColumnType
widen (GstRowColumnType a, GstRowColumnType b)
{
  GstRowColumnType narrow = MIN (a, b), wide = MAX (a, b);

  if (narrow == wide ||
      (narrow == GST_ROW_COLUMN_TYPE_INTEGER &&
          (wide == GST_ROW_COLUMN_TYPE_FLOAT || wide == GST_ROW_COLUMN_TYPE_DECIMAL)) ||
      (narrow == GST_ROW_COLUMN_TYPE_DATE && wide == GST_ROW_COLUMN_TYPE_TIMESTAMP))
    return wide;
  return GST_ROW_COLUMN_TYPE_UNTYPED;
}

/* Widens the type of @column to fit every input. Returns whether all inputs have the
 * column. */
static gboolean
compare_inputs (const GstRowConcatColumns *self, GstRowColumn *column)
{
  gboolean is_common = TRUE;

  for (guint i = 0; i < self->n_inputs; i++) {
    const GstRowSchema *schema = self->inputs[i].schema;
    int found = schema != NULL ? gst_row_schema_find (schema, column->name) : -1;

    if (found >= 0) {
      GstRowColumn other = schema->columns[found];

      gst_row_columns_fill_null_type (column, &other);
      column->type = widen (column->type, other.type);
      column->traits |= other.traits;
      column->has_untyped_cells |= other.has_untyped_cells;
      column->native_type =
          gst_row_native_type_widen (column->native_type, other.native_type);
    } else if (schema != NULL) {
      if (self->options.join == GST_ROW_CONCAT_JOIN_INNER)
        return FALSE;
      is_common = FALSE;
      /* The column may still appear in this input, with any value. */
      if (schema->is_open)
        *column = (GstRowColumn){ column->name, .traits = column->traits };
    }
  }
  return is_common;
}

/* Fails if rows have gone out without their cell in a column that proves to be common. */
static gboolean
check_nothing_lost (
    const GstRowConcatColumns *self, guint late_input, const char *name, GError **error)
{
  for (guint i = 0; i < self->n_inputs; i++) {
    const Input *input = &self->inputs[i];

    if (input->n_sent > 0 &&
        (guint) gst_row_schema_find (input->schema, name) < input->n_sent) {
      g_autofree char *quoted = gst_row_quote (name, -1);

      return gst_row_fail (error, COLUMN,
          "input %u: the column %s first appears after rows of input %u have been given "
          "without it.\nName it in {columns} for input %u, or set {join=outer}.",
          late_input + 1, quoted, i + 1, late_input + 1);
    }
  }
  return TRUE;
}

static gboolean
check_not_source (
    const GstRowConcatColumns *self, guint input, const char *name, GError **error)
{
  g_autofree char *quoted = NULL;

  if (g_strcmp0 (name, self->options.source_column) != 0)
    return TRUE;
  quoted = gst_row_quote (name, -1);
  return gst_row_fail (error, COLUMN,
      "input %u already has a column %s.\nGive {source-column} another name.", input + 1,
      quoted);
}

static gboolean
place_column (GstRowConcatColumns *self, GstRowSource source, GError **error)
{
  GstRowColumn column = self->inputs[source.part].schema->columns[source.cell];
  gboolean is_inner = self->options.join == GST_ROW_CONCAT_JOIN_INNER;

  if (is_stacking (self)) {
    if (gst_row_schema_find (self->stacked, column.name) >= 0 ||
        (!compare_inputs (self, &column) && is_inner))
      return TRUE;
    if (!check_not_source (self, source.part, column.name, error) ||
        (is_inner && !check_nothing_lost (self, source.part, column.name, error)) ||
        !gst_row_schema_add (self->stacked, column, error))
      return FALSE;
  }
  g_array_append_val (self->sources, source);
  return gst_row_schema_add (self->schema, column, error);
}

static gboolean
check_any_common (const GstRowConcatColumns *self, GError **error)
{
  if (self->sources->len > 0 || !is_stacking (self) ||
      self->options.join != GST_ROW_CONCAT_JOIN_INNER)
    return TRUE;
  return gst_row_fail (error, COLUMN,
      "No columns available after join resolution: no name is in every input.\n"
      "Rename the columns so that they agree, or set {join=outer} to keep them all.");
}

static gboolean
place_new_columns (GstRowConcatColumns *self, GError **error)
{
  g_autoptr (GstRowSchema) published = self->schema;

  self->schema = self->end_changed > 0 ? gst_row_schema_copy (published)
                                       : gst_row_schema_ref (published);
  for (guint i = self->first_changed; i < self->end_changed; i++) {
    Input *input = &self->inputs[i];

    if (input->schema == NULL)
      continue;
    self->schema->is_open |= input->schema->is_open;
    for (; input->n_placed < input->schema->n_columns; input->n_placed++)
      if (!place_column (self, (GstRowSource){ i, input->n_placed }, error))
        return FALSE;
  }
  /* Consumers start anew with each schema. */
  if (self->schema->n_columns == published->n_columns &&
      self->schema->is_open == published->is_open)
    gst_row_schema_replace (&self->schema, published);
  self->first_changed = self->n_inputs;
  self->end_changed = 0;
  return check_any_common (self, error);
}

/* The pick of the column that first appeared at @source and goes out as @name. */
static GstRowPick
make_pick (
    const GstRowConcatColumns *self, guint input, GstRowSource source, const char *name)
{
  const char *own_name = self->inputs[source.part].schema->columns[source.cell].name;

  if (is_stacking (self)) {
    const GstRowSchema *schema = self->inputs[input].schema;
    int found = schema != NULL ? gst_row_schema_find (schema, own_name) : -1;

    source = found >= 0 ? (GstRowSource){ 0, found } : GST_ROW_NO_SOURCE;
    if (found >= 0)
      own_name = self->inputs[input].given->columns[found].name;
  }
  return (GstRowPick){ source, GST_ROW_NO_SOURCE, !g_str_equal (name, own_name) };
}

GstRowView *
gst_row_concat_columns_make_view (GstRowConcatColumns *self, guint input, GError **error)
{
  guint n_parts = is_stacking (self) ? 1 : self->n_inputs;
  g_autoptr (GArray) picks = g_array_new (FALSE, FALSE, sizeof (GstRowPick));
  GstRowPick pick;

  if (!place_new_columns (self, error))
    return NULL;

  if (self->options.ignore_index) {
    pick = (GstRowPick){ { n_parts++, 0 }, GST_ROW_NO_SOURCE, TRUE };
    g_array_append_val (picks, pick);
  }
  if (self->options.source_column != NULL) {
    pick = (GstRowPick){ { n_parts++, 0 }, GST_ROW_NO_SOURCE, TRUE };
    g_array_append_val (picks, pick);
  }
  for (guint i = 0; i < self->sources->len; i++) {
    pick = make_pick (self, input, g_array_index (self->sources, GstRowSource, i),
        self->schema->columns[picks->len].name);
    g_array_append_val (picks, pick);
  }
  return gst_row_view_new (self->schema, n_parts, (const GstRowPick *) picks->data);
}
