/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stream/column-types.h"

#include "base/error.h"
#include "base/setting-parse.h"
#include "row/native-type.h"
#include "row/relabel.h"

typedef struct {
  char *name;
  GstRowColumnType type;
} NamedType;

typedef struct {
  GstRowStream parent;
  GstRowStream *input;
  GArray *types; /* of the first columns */
  GArray *named;
  GstRowTypeSharing *sharing;
  char *input_name;
  GstRowRelabel typed;
} ColumnTypes;

static gboolean
fail_on_late_column (const ColumnTypes *self, guint column, GError **error)
{
  g_autofree char *name = gst_row_quote (self->typed.schema->columns[column].name, -1);

  return gst_row_fail (error, COLUMN,
      "{input:%s}: the field %s appears after all columns have got their types.\n"
      "Name all fields in {columns}.",
      self->input_name, name);
}

static gboolean
allow_lack (
    const ColumnTypes *self, const GstRowSchema *schema, const char *name, GError **error)
{
  if (self->sharing != NULL && !self->sharing->is_nowhere (self->sharing, name))
    return TRUE;
  gst_row_schema_fail_unknown (schema, name, self->input_name, error);
  if (self->sharing != NULL)
    gst_row_sentence_parse_literal (
        gst_row_error_get_parts (*error)->advice, " No other input has it either.");
  return FALSE;
}

/* Arrow's times, intervals and UUIDs count as text already. Naming that makes them plain.
 */
static void
set_type (GstRowColumn *column, GstRowColumnType type)
{
  column->type = type;
  if (type == GST_ROW_COLUMN_TYPE_TEXT && column->native_type != NULL &&
      g_str_has_prefix (column->native_type, GST_ROW_ARROW_PREFIX))
    g_free ((char *) g_steal_pointer (&column->native_type));
}

/* In an open schema, a name may yet appear. */
static gboolean
apply_names (const ColumnTypes *self, GstRowSchema *schema, GError **error)
{
  for (guint i = 0; i < self->named->len; i++) {
    const NamedType *named = &g_array_index (self->named, NamedType, i);
    guint column;

    if (!gst_row_schema_try_resolve (
            schema, named->name, self->input_name, &column, error) ||
        (column == GST_ROW_NO_COLUMN && !schema->is_open &&
            !allow_lack (self, schema, named->name, error)))
      return gst_row_error_prepend (error, "{column-types}: ");
    if (column != GST_ROW_NO_COLUMN)
      set_type (&schema->columns[column], named->type);
  }
  return TRUE;
}

/* At the end. An input without any column is empty, and has nothing to give a type. */
static void
check_names_appeared (const ColumnTypes *self, GError **error)
{
  const GstRowSchema *typed = self->typed.schema;
  g_autoptr (GstRowSchema) closed = NULL;

  if (typed == NULL || !typed->is_open || typed->n_columns == 0)
    return;
  closed = gst_row_schema_copy (typed);
  closed->is_open = FALSE;
  apply_names (self, closed, error);
}

static gboolean
follow_schema (ColumnTypes *self, const GstRowBatch *batch, GError **error)
{
  guint n_columns = batch->schema->n_columns;
  gboolean was_closed = self->typed.schema != NULL && !self->typed.schema->is_open;
  GstRowSchema *typed;

  if (!gst_row_relabel_follow (&self->typed, batch))
    return TRUE;
  if (self->input_name == NULL)
    self->input_name =
        g_strdup (batch->origin.name != NULL && batch->view == NULL ? batch->origin.name
                                                                    : "the result");
  if (self->types->len > n_columns && !batch->schema->is_open)
    return gst_row_fail (error, SETTINGS,
        "{column-types} has %u types, and {input:%s} has %u columns.", self->types->len,
        self->input_name, n_columns);
  if (was_closed && n_columns > self->types->len)
    return fail_on_late_column (self, self->types->len, error);

  typed = self->typed.schema;
  /* Stacking has to drop a type that a late, untyped field could contradict. */
  typed->is_open &= n_columns == 0 || n_columns != self->types->len;
  for (guint i = 0; i < MIN (self->types->len, n_columns); i++)
    set_type (&typed->columns[i], g_array_index (self->types, GstRowColumnType, i));
  return apply_names (self, typed, error);
}

static GstRowBatch *
column_types_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  ColumnTypes *self = (ColumnTypes *) stream;
  g_autoptr (GstRowBatch) given =
      gst_row_stream_next (self->input, max_rows, cancellable, error);

  if (given == NULL && *error == NULL)
    check_names_appeared (self, error);
  if (given == NULL || !follow_schema (self, given, error))
    return NULL;
  return gst_row_relabel_apply (&self->typed, given);
}

static void
column_types_close (GstRowStream *stream)
{
  gst_row_stream_close (((ColumnTypes *) stream)->input);
}

static void
column_types_clear (GstRowStream *stream)
{
  ColumnTypes *self = (ColumnTypes *) stream;

  gst_row_stream_free (self->input);
  g_array_unref (self->types);
  g_array_unref (self->named);
  g_free (self->sharing);
  g_free (self->input_name);
  gst_row_relabel_clear (&self->typed);
}

static gboolean
parse_type (const char *name, GstRowColumnType *type, GError **error)
{
  g_autofree char *quoted = NULL;
  g_autofree char *known = NULL;

  for (*type = 0; gst_row_column_type_names[*type] != NULL; ++*type)
    if (g_str_equal (gst_row_column_type_names[*type], name))
      return TRUE;
  quoted = gst_row_quote (name, -1);
  known = g_strjoinv (", ", (GStrv) gst_row_column_type_names);
  return gst_row_fail (error, SETTINGS,
      "{column-types} has the unknown type %s.\nThe types are %s.", quoted, known);
}

/* An item without a name is for the next column in order. */
static gboolean
add_item (ColumnTypes *self, const GstRowTypedName *given, GError **error)
{
  NamedType item;

  if (!parse_type (given->type, &item.type, error))
    return FALSE;
  if (given->name == NULL) {
    g_array_append_val (self->types, item.type);
    return self->named->len == 0 ||
        gst_row_fail (error, SETTINGS,
            "{column-types} has a type without a name after one with a name.\n"
            "Give each its column, as in total:decimal,day:date.");
  }
  item.name = g_strdup (given->name);
  g_array_append_val (self->named, item);
  return TRUE;
}

static gboolean
add_items (ColumnTypes *self, const char *text, GError **error)
{
  g_autoptr (GArray) items = gst_row_parse_typed_names (text, "column-types", error);

  for (guint i = 0; items != NULL && i < items->len; i++)
    if (!add_item (self, &g_array_index (items, GstRowTypedName, i), error))
      return FALSE;
  return items != NULL;
}

static void
clear_named (gpointer named)
{
  g_free (((NamedType *) named)->name);
}

GstRowStream *
gst_row_column_types_new (
    GstRowStream *input, const char *types, GstRowTypeSharing *sharing, GError **error)
{
  static const GstRowStreamClass klass = { column_types_next, column_types_close,
    column_types_clear };
  ColumnTypes *self = gst_row_stream_new (&klass, sizeof *self);
  g_autoptr (GstRowStream) stream = &self->parent;

  self->input = input;
  self->sharing = sharing;
  self->types = g_array_new (FALSE, FALSE, sizeof (GstRowColumnType));
  self->named = g_array_new (FALSE, FALSE, sizeof (NamedType));
  g_array_set_clear_func (self->named, clear_named);
  return add_items (self, types, error) ? g_steal_pointer (&stream) : NULL;
}
