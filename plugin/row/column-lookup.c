/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finding the column that a user means. */
#include "base/cell.h"
#include "base/error.h"
#include "row/closest-name.h"
#include "row/field.h"

char *
gst_row_loosen_name (const char *name)
{
  g_autofree char *valid = g_utf8_make_valid (name, -1);
  GstRowCell trimmed =
      gst_row_cell_trim ((GstRowCell){ valid, strlen (valid), GST_ROW_SPELLING_TEXT });
  g_autofree char *folded = g_utf8_casefold (trimmed.bytes, trimmed.size);

  return g_utf8_normalize (folded, -1, G_NORMALIZE_DEFAULT);
}

/* A field of the first row whose name ends in a dot and @name, or NULL. */
static char *
find_inner_name (const GstRowSchema *self, const char *name)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *loose = gst_row_loosen_name (name);
  g_autofree char *end = g_strconcat (".", loose, NULL);

  for (const GstRowColumn *at = self->columns; at < self->columns + self->n_columns; at++)
    if (gst_row_evidence_get_sample (at->evidence) != NULL)
      gst_row_field_list_names (
          at->name, gst_row_evidence_get_sample (at->evidence), names);
  for (guint i = 0; i < names->len; i++) {
    g_autofree char *known = gst_row_loosen_name (names->pdata[i]);

    if (g_str_has_suffix (known, end))
      return g_strdup (names->pdata[i]);
  }
  return NULL;
}

gboolean
gst_row_schema_fail_unknown_column (
    const GstRowSchema *self, const char *name, const char *input, GError **error)
{
  g_autoptr (GString) help = g_string_new (NULL);
  g_autofree char *quoted = gst_row_quote (name, -1);
  g_auto (GStrv) names = gst_row_schema_dup_names (self);
  g_autofree char *list = gst_row_quote_list ((const char *const *) names);
  g_autofree char *inner = find_inner_name (self, name);
  const char *nearest = inner != NULL
      ? inner
      : gst_row_find_closest_name (name, (const char *const *) names);
  const char *dot = strchr (name, '.');

  /* As in SQL's o.total. */
  if (nearest == NULL && dot != NULL && gst_row_schema_find (self, dot + 1) >= 0)
    nearest = dot + 1;
  if (nearest != NULL) {
    g_autofree char *suggestion = gst_row_quote (nearest, -1);

    g_string_append_printf (help, "Did you mean %s? ", suggestion);
  }
  g_string_append (help, self->n_columns > 0 ? "Its columns are " : "It has no columns");
  g_string_append (help, list);

  if (self->may_be_title && nearest == NULL)
    return gst_row_fail (error, COLUMN,
        "{input:%s}: no column %s.\n%s. If lines stand above the header, set {skip-lines}.",
        input, quoted, help->str);
  return gst_row_fail (
      error, COLUMN, "{input:%s}: no column %s.\n%s.", input, quoted, help->str);
}

gboolean
gst_row_schema_fail_unknown (
    const GstRowSchema *self, const char *name, const char *input, GError **error)
{
  g_autoptr (GstRowField) field = gst_row_field_find (self, name);
  g_auto (GStrv) names = gst_row_schema_dup_names (self);
  const char *nearest = gst_row_find_closest_name (name, (const char *const *) names);
  g_autofree char *quoted = NULL, *parent = NULL;

  if (field == NULL || (nearest != NULL && strchr (nearest, '.') != NULL))
    return gst_row_schema_fail_unknown_column (self, name, input, error);
  quoted = gst_row_quote (name, -1);
  parent = gst_row_quote (self->columns[field->sources[0].column].name, -1);
  return gst_row_fail (error, COLUMN,
      "{input:%s}: no column %s, and a field within %s cannot serve here.\n"
      "Name a whole column[, or first make the field a column with {select}].",
      input, quoted, parent);
}

static gboolean
fail_ambiguous (const char *name, const char *one, const char *other, const char *input,
    GError **error)
{
  g_autofree char *quoted = gst_row_quote (name, -1);
  g_autofree char *first = gst_row_quote (one, -1);
  g_autofree char *second = gst_row_quote (other, -1);

  return gst_row_fail (error, COLUMN,
      "{input:%s}: %s could be %s or %s.\nGive the exact name.", input, quoted, first,
      second);
}

/* The first two columns that have one loosened name. */
typedef struct {
  guint first;
  guint second;
} Fits;

static GHashTable *
index_loosely (const GstRowSchema *self)
{
  GHashTable *index =
      g_hash_table_new_full (gst_row_schema_hash_name, g_str_equal, g_free, g_free);

  for (guint i = self->n_columns; i-- > 0;) {
    char *name = gst_row_loosen_name (self->columns[i].name);
    const Fits *later = g_hash_table_lookup (index, name);
    Fits fits = { i, later != NULL ? later->first : GST_ROW_NO_COLUMN };

    g_hash_table_insert (index, name, g_memdup2 (&fits, sizeof fits));
  }
  return index;
}

gboolean
gst_row_schema_try_resolve (const GstRowSchema *self, const char *name, const char *input,
    guint *column, GError **error)
{
  GHashTable **index = &((GstRowSchema *) self)->loose_positions;
  g_autofree char *wanted = NULL;
  const Fits *fits;

  *column = gst_row_schema_find (self, name);
  if (*column != GST_ROW_NO_COLUMN)
    return TRUE;

  if (g_once_init_enter (index))
    g_once_init_leave (index, index_loosely (self));
  wanted = gst_row_loosen_name (name);
  fits = g_hash_table_lookup (*index, wanted);
  if (fits == NULL)
    return TRUE;
  *column = fits->first;
  return fits->second == GST_ROW_NO_COLUMN ||
      fail_ambiguous (name, self->columns[fits->first].name,
          self->columns[fits->second].name, input, error);
}

gboolean
gst_row_schema_resolve (const GstRowSchema *self, const char *name, const char *input,
    guint *column, GError **error)
{
  if (!gst_row_schema_try_resolve (self, name, input, column, error))
    return FALSE;
  return *column != GST_ROW_NO_COLUMN || self->is_open ||
      gst_row_schema_fail_unknown (self, name, input, error);
}

const GstRowColumn *
gst_row_schema_describe (const GstRowSchema *self, const char *name)
{
  static const GstRowColumn untyped = { "" };
  guint column;

  return gst_row_schema_try_resolve (self, name, "", &column, NULL) &&
          column != GST_ROW_NO_COLUMN
      ? &self->columns[column]
      : &untyped;
}
