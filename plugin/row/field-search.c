/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "row/field-search.h"

#include "row/closest-name.h"
#include "value/json-walk.h"

#define MAX_SAMPLE_SIZE ((gsize) 16 << 10)

void
gst_row_field_search_clear (GstRowFieldSearch *self)
{
  g_clear_pointer (&self->sample, g_free);
}

char *
gst_row_field_sample (GstRowCell cell)
{
  g_autofree char *text = g_malloc (cell.size + 1);
  const gsize size = gst_row_cell_unescape (cell, text);

  return g_strndup (text, MIN (size, MAX_SAMPLE_SIZE));
}

/* An object that is not JSON counts, since that has an error of its own. */
static gboolean
has_field (const GstRowFieldSource *source, GstRowCell value, GstRowBlock **scratch)
{
  GstRowCell field = value;

  return (source->path != NULL &&
             !gst_row_json_find_field (gst_row_cell_plain (value, scratch), source->path,
                 source->path_size, &field)) ||
      field.spelling != GST_ROW_SPELLING_ABSENT;
}

gboolean
gst_row_field_is_in_batch (const GstRowField *field, const GstRowBatch *batch)
{
  g_autoptr (GstRowBlock) scratch = gst_row_block_new (0);

  for (guint row = 0; row < batch->n_rows; row++)
    for (guint i = 0; i < field->n_sources; i++)
      if (has_field (&field->sources[i],
              gst_row_batch_cell (batch, row, field->sources[i].column), &scratch))
        return TRUE;
  return FALSE;
}

static void
take_sample (GstRowFieldSearch *self, const GstRowField *field, const GstRowBatch *batch)
{
  for (guint row = 0; row < batch->n_rows; row++)
    for (guint i = 0; i < field->n_sources && self->sample == NULL; i++) {
      const GstRowCell value = gst_row_batch_cell (batch, row, field->sources[i].column);

      if (value.size > 0 && !gst_row_cell_is_null (value)) {
        self->sample = gst_row_field_sample (value);
        self->sample_column = field->sources[i].column;
      }
    }
}

void
gst_row_field_search_read (
    GstRowFieldSearch *self, const char *name, const GstRowBatch *batch)
{
  g_autoptr (GstRowField) field = NULL;

  if (self->is_over || batch->n_rows == 0)
    return;
  self->has_rows = TRUE;
  if ((field = gst_row_field_find (batch->schema, name)) == NULL)
    self->is_over = strchr (name, '.') == NULL ||
        *gst_row_schema_describe (batch->schema, name)->name != '\0';
  else if (!(self->is_over = field->own_column != GST_ROW_NO_COLUMN ||
                   gst_row_field_is_in_batch (field, batch)) &&
      self->sample == NULL)
    take_sample (self, field, batch);
}

/* The name of the array that stands in the way of @path in @value, or NULL. */
static char *
find_array (const char *parent, const char *value, const char *path)
{
  const GstRowCell whole = { value, strlen (value), GST_ROW_SPELLING_TEXT };
  GstRowJsonWalk walk;
  GstRowCell part;

  if (gst_row_json_walk_start (&walk, whole, '['))
    return g_strdup (parent);
  for (const char *dot = path; (dot = strchr (dot, '.')) != NULL; dot++)
    if (gst_row_json_find_field (whole, path, dot - path, &part) &&
        gst_row_json_walk_start (&walk, part, '['))
      return g_strdup_printf ("%s.%.*s", parent, (int) (dot - path), path);
  return NULL;
}

static gboolean
fail_missing (const GstRowFieldSearch *self, const GstRowField *field,
    const GstRowSchema *schema, const char *input, GError **error)
{
  const GstRowFieldSource *source = field->sources;
  const char *name = field->column.name,
             *sample = self->sample != NULL ? self->sample : "";
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  g_autofree char *quoted = gst_row_quote (name, -1), *array = NULL, *shown = NULL;
  g_autofree char *guess = NULL;
  const char *parent, *nearest;

  for (guint i = 0; i < field->n_sources; i++)
    if (field->sources[i].column == self->sample_column)
      source = &field->sources[i];
  parent = schema->columns[source->column].name;
  if ((array = find_array (parent, sample, source->path)) != NULL) {
    shown = gst_row_quote (array, -1);
    return gst_row_fail (error, COLUMN,
        "{input:%s}: no row has the field %s, since %s is an array.\n"
        "Name that in {explode} to get a row for each of its elements.",
        input, quoted, shown);
  }

  gst_row_field_list_names (parent, sample, names);
  if (names->len == 0) {
    gst_row_schema_fail_unknown_column (schema, name, input, error);
    shown = gst_row_quote (parent, -1);
    return gst_row_error_append (error, " No row has such a field in %s either.", shown);
  }
  shown = gst_row_quote_list ((const char *const *) names->pdata);
  nearest = gst_row_find_closest_name (name, (const char *const *) names->pdata);
  guess = nearest != NULL ? gst_row_quote (nearest, -1) : NULL;
  return gst_row_fail (error, COLUMN,
      "{input:%s}: no row has the field %s.\n%s%s%sThe first has %s.", input, quoted,
      guess != NULL ? "Did you mean " : "", guess != NULL ? guess : "",
      guess != NULL ? "? " : "", shown);
}

gboolean
gst_row_field_search_finish (const GstRowFieldSearch *self, const char *name,
    const GstRowSchema *schema, const char *input, GError **error)
{
  g_autoptr (GstRowField) field =
      self->has_rows && !self->is_over ? gst_row_field_find_nested (schema, name) : NULL;

  return field == NULL || gst_row_evidence_is_found (field->column.evidence) ||
      fail_missing (self, field, schema, input, error);
}

struct _GstRowFieldChecker {
  GStrv names;
  GstRowFieldSearch searches[];
};

GstRowFieldChecker *
gst_row_field_checker_new (GStrv names)
{
  GstRowFieldChecker *self =
      g_malloc0 (sizeof *self + g_strv_length (names) * sizeof *self->searches);

  self->names = names;
  return self;
}

void
gst_row_field_checker_free (GstRowFieldChecker *self)
{
  for (guint i = 0; self->names[i] != NULL; i++)
    gst_row_field_search_clear (&self->searches[i]);
  g_strfreev (self->names);
  g_free (self);
}

static gboolean
check_rows (const GstRowField *field, const GstRowBatch *batch, GError **error)
{
  g_autoptr (GstRowBlock) scratch = gst_row_block_new (0);
  GstRowCell cell;

  for (guint row = 0; row < batch->n_rows; row++)
    if (!gst_row_field_read (field, NULL, &batch->records[row], &scratch, &cell, error)) {
      gst_row_error_name_column (error, field->column.name);
      return gst_row_error_locate (error, gst_row_batch_locate (batch, row), ", ");
    }
  return TRUE;
}

gboolean
gst_row_field_checker_read (
    GstRowFieldChecker *self, const GstRowBatch *batch, GError **error)
{
  for (guint i = 0; self->names[i] != NULL; i++) {
    g_autoptr (GstRowField) field = gst_row_field_find (batch->schema, self->names[i]);

    gst_row_field_search_read (&self->searches[i], self->names[i], batch);
    if (field != NULL && !check_rows (field, batch, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_row_field_checker_finish (const GstRowFieldChecker *self, const GstRowSchema *schema,
    const char *input, GError **error)
{
  for (guint i = 0; self->names[i] != NULL; i++)
    if (!gst_row_field_search_finish (
            &self->searches[i], self->names[i], schema, input, error))
      return FALSE;
  return TRUE;
}
