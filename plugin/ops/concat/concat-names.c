/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/concat/concat-names.h"

struct _GstRowConcatNames {
  gboolean is_loose;
  GHashTable *names;     /* the set of all that columns are stacked by */
  GHashTable *spellings; /* for a loosened name, the only one of those, or NULL */
};

GstRowConcatNames *
gst_row_concat_names_new (const GstRowConcatOptions *options)
{
  GstRowConcatNames *self = g_new0 (GstRowConcatNames, 1);

  self->is_loose = options->match_names == GST_ROW_MATCH_NAMES_LOOSE;
  self->names =
      g_hash_table_new_full (gst_row_schema_hash_name, g_str_equal, g_free, NULL);
  self->spellings =
      g_hash_table_new_full (gst_row_schema_hash_name, g_str_equal, g_free, g_free);
  return self;
}

void
gst_row_concat_names_free (GstRowConcatNames *self)
{
  g_hash_table_unref (self->names);
  g_hash_table_unref (self->spellings);
  g_free (self);
}

/* Whether an input's column can go under @spelling: two columns of one input never become
 * one, and neither is chosen if both could be. */
static gboolean
is_free (const char *spelling, const GstRowSchema *given, const GstRowSchema *matched)
{
  guint column;

  return gst_row_schema_find (given, spelling) < 0 &&
      gst_row_schema_find (matched, spelling) < 0 &&
      gst_row_schema_try_resolve (given, spelling, "", &column, NULL);
}

static const char *
match_name (GstRowConcatNames *self, const char *name, const GstRowSchema *given,
    const GstRowSchema *matched)
{
  g_autofree char *loosened = NULL;
  gpointer spelling = NULL;
  gboolean is_known;

  if (!self->is_loose || g_hash_table_contains (self->names, name))
    return name;
  loosened = gst_row_loosen_name (name);
  is_known = g_hash_table_lookup_extended (self->spellings, loosened, NULL, &spelling);
  if (spelling != NULL && is_free (spelling, given, matched))
    return spelling;
  g_hash_table_insert (
      self->spellings, g_steal_pointer (&loosened), is_known ? NULL : g_strdup (name));
  g_hash_table_add (self->names, g_strdup (name));
  return name;
}

GstRowSchema *
gst_row_concat_names_match (
    GstRowConcatNames *self, const GstRowSchema *given, const GstRowSchema *earlier)
{
  GstRowSchema *matched = gst_row_schema_new (given->is_open);

  for (guint i = 0; i < given->n_columns; i++) {
    GstRowColumn column = given->columns[i];

    column.name = earlier != NULL && i < earlier->n_columns
        ? earlier->columns[i].name
        : match_name (self, column.name, given, matched);
    gst_row_schema_add (matched, column, NULL);
  }
  return matched;
}
