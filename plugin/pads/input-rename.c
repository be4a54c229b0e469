/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pads/input-rename.h"

#include "pads/shared-items.h"
#include "row/relabel.h"
#include "row/renames.h"

const GstRowOption gst_row_rename_options[] = {
  { "rename", "New names for columns, as in InvoiceId:invoice_id,Total:total", 0,
      G_TYPE_STRING },
  { NULL },
};

typedef struct {
  GstRowReadHints parent;
  GstRowReadHints *by_new_names;
  const GArray *renames;
} Hints;

struct _GstRowInputRename {
  GstRowStream parent;
  GstRowStream *rows;
  GArray *renames;
  GstRowSharer sharer;
  Hints hints;
  char *input_name;
  GstRowSchema *given; /* the latest, or NULL */
  GstRowRelabel renamed;
};

/* Hints */

static gboolean
needs_column (GstRowReadHints *hints, const char *name)
{
  const Hints *self = (Hints *) hints;
  g_autofree char *loose = gst_row_loosen_name (name);
  gboolean may_keep_name = TRUE;

  for (guint i = 0; i < self->renames->len; i++) {
    const GstRowRename *item = &g_array_index (self->renames, GstRowRename, i);
    g_autofree char *old = gst_row_loosen_name (item->old_name);

    if (g_str_equal (old, loose) &&
        self->by_new_names->needs_column (self->by_new_names, item->new_name))
      return TRUE;
    may_keep_name &= !g_str_equal (item->old_name, name);
  }
  return may_keep_name && self->by_new_names->needs_column (self->by_new_names, name);
}

/* The rows report a clash. */
static gboolean
needs_rows (GstRowReadHints *hints, const GstRowBatch *bounds)
{
  const Hints *self = (Hints *) hints;
  g_autoptr (GError) later = NULL;
  g_autoptr (GstRowSchema) schema =
      gst_row_renames_apply (self->renames, bounds->schema, "", &later);
  g_autoptr (GstRowBatch) renamed = NULL;

  if (schema == NULL)
    return TRUE;
  renamed = gst_row_batch_slice ((GstRowBatch *) bounds, 0, bounds->n_rows);
  gst_row_schema_replace (&renamed->schema, schema);
  return self->by_new_names->needs_rows (self->by_new_names, renamed);
}

GstRowReadHints *
gst_row_input_rename_translate (GstRowInputRename *self, GstRowReadHints *hints)
{
  self->hints = (Hints){ { needs_column, needs_rows }, hints, self->renames };
  return &self->hints.parent;
}

/* Old names that an input lacks */

static char *
spell_item (const GstRowRename *item)
{
  return g_strconcat (item->old_name, "\n", item->new_name, NULL);
}

static gboolean
has_item (const char *list, const char *wanted)
{
  g_autoptr (GError) its_own = NULL;
  g_autoptr (GArray) items = gst_row_renames_parse (list, &its_own);

  for (guint i = 0; items != NULL && i < items->len; i++) {
    g_autofree char *item = spell_item (&g_array_index (items, GstRowRename, i));

    if (g_str_equal (item, wanted))
      return TRUE;
  }
  return FALSE;
}

/* Fails once all that share @item are known to lack it. */
static gboolean
note_lack (const GstRowInputRename *self, const GstRowRename *item, GError **error)
{
  g_autofree char *spelled = spell_item (item);

  gst_row_schema_fail_unknown (self->given, item->old_name, self->input_name, error);
  return gst_row_sharer_allow_lack (&self->sharer, "rename", spelled, has_item, error) ||
      gst_row_error_prepend (error, "{rename}: ");
}

/* An input without any column is empty, and has nothing to rename. */
static gboolean
check_old_names (const GstRowInputRename *self, GError **error)
{
  for (guint i = 0; self->given->n_columns > 0 && i < self->renames->len; i++) {
    const GstRowRename *item = &g_array_index (self->renames, GstRowRename, i);
    guint column;

    if (!gst_row_schema_try_resolve (
            self->given, item->old_name, self->input_name, &column, error) ||
        (column == GST_ROW_NO_COLUMN && !note_lack (self, item, error)))
      return FALSE;
  }
  return TRUE;
}

/* The stream */

/* A late field may have the very name that an earlier one was taken to be. */
static gboolean
check_names_stay (
    const GstRowInputRename *self, const GstRowSchema *renamed, GError **error)
{
  const GstRowSchema *before = self->renamed.schema;

  for (guint i = 0; before != NULL && i < MIN (before->n_columns, renamed->n_columns);
       i++)
    if (!g_str_equal (before->columns[i].name, renamed->columns[i].name)) {
      g_autofree char *quoted = gst_row_quote (self->given->columns[i].name, -1);

      return gst_row_fail (error, COLUMN,
          "{rename} has been applied to %s of {input:%s}, and a later field fits it better.\n"
          "Name all fields in {columns}.",
          quoted, self->input_name);
    }
  return TRUE;
}

static gboolean
follow_schema (GstRowInputRename *self, const GstRowBatch *batch, GError **error)
{
  g_autoptr (GstRowSchema) renamed = NULL;

  if (!gst_row_schema_replace (&self->given, batch->schema))
    return TRUE;
  if (self->input_name == NULL)
    self->input_name =
        g_strdup (batch->origin.name != NULL ? batch->origin.name : "the input");
  renamed = gst_row_renames_apply (self->renames, self->given, self->input_name, error);
  if (renamed == NULL || !check_names_stay (self, renamed, error))
    return FALSE;
  gst_row_relabel_follow (&self->renamed, batch);
  renamed->original = gst_row_schema_ref (self->renamed.schema->original);
  gst_row_schema_replace (&self->renamed.schema, renamed);
  return self->given->is_open || check_old_names (self, error);
}

static GstRowBatch *
rename_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  GstRowInputRename *self = (GstRowInputRename *) stream;
  g_autoptr (GstRowBatch) batch =
      gst_row_stream_next (self->rows, max_rows, cancellable, error);

  if (batch == NULL && *error == NULL && self->given != NULL && self->given->is_open)
    check_old_names (self, error);
  if (batch == NULL || !follow_schema (self, batch, error))
    return NULL;
  return gst_row_relabel_apply (&self->renamed, batch);
}

static void
rename_close (GstRowStream *stream)
{
  GstRowInputRename *self = (GstRowInputRename *) stream;

  if (self->rows != NULL)
    gst_row_stream_close (self->rows);
}

static void
rename_clear (GstRowStream *stream)
{
  GstRowInputRename *self = (GstRowInputRename *) stream;

  g_clear_pointer (&self->rows, gst_row_stream_free);
  g_array_unref (self->renames);
  g_free (self->input_name);
  g_clear_pointer (&self->given, gst_row_schema_unref);
  gst_row_relabel_clear (&self->renamed);
}

GstRowInputRename *
gst_row_input_rename_new (GstRowElement *element, const char *text, gconstpointer input,
    guint n_files, GError **error)
{
  static const GstRowStreamClass klass = { rename_next, rename_close, rename_clear };
  GArray *renames = gst_row_renames_parse (text, error);
  GstRowInputRename *self;

  if (renames == NULL)
    return NULL;
  self = gst_row_stream_new (&klass, sizeof *self);
  self->renames = renames;
  self->sharer = (GstRowSharer){ element, input, n_files };
  return self;
}

GstRowStream *
gst_row_input_rename_wrap (GstRowInputRename *self, GstRowStream *rows)
{
  if (self == NULL)
    return rows;
  if ((self->rows = rows) != NULL)
    return &self->parent;
  gst_row_stream_free (&self->parent);
  return NULL;
}
