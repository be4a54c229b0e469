/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pads/input-explode.h"

#include "base/setting-parse.h"
#include "ops/explode/explode.h"
#include "row/batch-builder.h"

const GstRowOption gst_row_explode_options[] = {
  { "explode", "Give a row for each element of these lists, as in items or order.items",
      0, G_TYPE_STRING },
  { NULL },
};

typedef struct {
  GstRowReadHints parent;
  GstRowReadHints *by_elements;
  const char *const *names;
} Hints;

struct _GstRowInputExplode {
  GstRowStream parent;
  GstRowStream *rows;
  GStrv names;
  GstRowSharer sharer;
  Hints hints;
};

/* A list makes rows, whether or not its column is read later. */
static gboolean
needs_column (GstRowReadHints *hints, const char *name)
{
  const Hints *self = (Hints *) hints;

  return gst_row_explode_may_change (self->names, name) ||
      self->by_elements->needs_column (self->by_elements, name);
}

/* The bounds of a list's text say nothing of its elements. */
static gboolean
needs_rows (GstRowReadHints *hints, const GstRowBatch *bounds)
{
  const Hints *self = (Hints *) hints;
  g_autoptr (GstRowBuilder) builder = gst_row_builder_new ();
  g_autoptr (GstRowBatch) known = NULL;

  for (guint row = 0; row < bounds->n_rows; row++) {
    for (guint i = 0; i < bounds->schema->n_columns; i++)
      gst_row_builder_set (builder, i,
          gst_row_explode_may_change (self->names, bounds->schema->columns[i].name)
              ? GST_ROW_CELL_NULL
              : gst_row_batch_cell (bounds, row, i));
    gst_row_builder_end_row (builder);
  }
  known = gst_row_builder_finish (builder, bounds->schema);
  return self->by_elements->needs_rows (self->by_elements, known);
}

GstRowReadHints *
gst_row_input_explode_translate (GstRowInputExplode *self, GstRowReadHints *hints)
{
  self->hints =
      (Hints){ { needs_column, needs_rows }, hints, (const char *const *) self->names };
  return &self->hints.parent;
}

static gboolean
has_name (const char *list, const char *name)
{
  g_autoptr (GError) its_own = NULL;
  g_auto (GStrv) names = gst_row_parse_names (list, "explode", &its_own);

  return names != NULL && g_strv_contains ((const char *const *) names, name);
}

static gboolean
allow_lack (gpointer sharer, const char *name, GError **error)
{
  return gst_row_sharer_allow_lack (sharer, "explode", name, has_name, error) ||
      gst_row_error_prepend (error, "{explode}: ");
}

static GstRowBatch *
explode_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  return gst_row_stream_next (
      ((GstRowInputExplode *) stream)->rows, max_rows, cancellable, error);
}

static void
explode_close (GstRowStream *stream)
{
  gst_row_stream_close (((GstRowInputExplode *) stream)->rows);
}

static void
explode_clear (GstRowStream *stream)
{
  GstRowInputExplode *self = (GstRowInputExplode *) stream;

  g_clear_pointer (&self->rows, gst_row_stream_free);
  g_strfreev (self->names);
}

GstRowInputExplode *
gst_row_input_explode_new (GstRowSharer sharer, const char *text, GError **error)
{
  static const GstRowStreamClass klass = { explode_next, explode_close, explode_clear };
  GStrv names = gst_row_parse_names (text, "explode", error);
  GstRowInputExplode *self;

  if (names == NULL)
    return NULL;
  self = gst_row_stream_new (&klass, sizeof *self);
  self->names = names;
  self->sharer = sharer;
  return self;
}

GstRowStream *
gst_row_input_explode_wrap (GstRowInputExplode *self, GstRowStream *rows)
{
  if (self == NULL)
    return rows;
  if (rows == NULL) {
    gst_row_stream_free (&self->parent);
    return NULL;
  }
  self->rows = gst_row_explode_new (rows, (const char *const *) self->names,
      (GstRowLackPolicy){ allow_lack, &self->sharer });
  return &self->parent;
}
