/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/review/review-rows.h"

#include "ops/join/join-options.h"
#include "ops/join/review/fingerprint.h"
#include "ops/join/similar/reviewer.h"
#include "row/batch-builder.h"

enum {
  ACCEPT_COLUMN,
  SCORE_COLUMN,
};

static const char *const own_names[] = { GST_ROW_ACCEPT_COLUMN,
  GST_ROW_DEFAULT_SCORE_COLUMN, GST_ROW_PAIR_ID_COLUMN, NULL };

/* Where each column of an input goes. */
typedef struct {
  guint *places; /* 0 while it has none */
  guint count;
} Placement;

struct _GstRowReviewRows {
  GstRowSchema *schema;
  Placement sides[2];
  Placement earlier;
  GstRowBuilder *builder;
};

static Placement
placement_new (const GstRowSchema *schema)
{
  const guint count = schema != NULL ? schema->n_columns : 0;

  return (Placement){ g_new0 (guint, count + 1), count };
}

/* Without types, since an earlier review's cells may have been rewritten. */
static gboolean
add_column (GstRowReviewRows *self, const char *name, GError **error)
{
  return gst_row_schema_add (self->schema, (GstRowColumn){ name }, error);
}

static guint
find_column (const GstRowSchema *schema, const char *name)
{
  guint column = GST_ROW_NO_COLUMN;

  return schema != NULL && gst_row_schema_try_resolve (schema, name, "", &column, NULL)
      ? column
      : GST_ROW_NO_COLUMN;
}

static gboolean
place_column (GstRowReviewRows *self, GstRowSchema *const schemas[2], GstRowSide side,
    guint column, GError **error)
{
  g_autofree char *loose = NULL, *suffixed = NULL;
  const char *name;

  if (column == GST_ROW_NO_COLUMN || self->sides[side].places[column] != 0)
    return TRUE;
  name = schemas[side]->columns[column].name;
  loose = gst_row_loosen_name (name);
  if (g_strv_contains (own_names, loose) ||
      (side == GST_ROW_RIGHT &&
          find_column (schemas[GST_ROW_LEFT], name) != GST_ROW_NO_COLUMN))
    suffixed = g_strconcat (name, "_", gst_row_side_name (side), NULL);
  self->sides[side].places[column] = self->schema->n_columns;
  return add_column (self, suffixed != NULL ? suffixed : name, error);
}

static gboolean
place_sides (GstRowReviewRows *self, GstRowSchema *const schemas[2],
    const GStrv compared[2], GError **error)
{
  const guint counts[] = { g_strv_length (compared[GST_ROW_LEFT]),
    g_strv_length (compared[GST_ROW_RIGHT]) };

  for (guint i = 0; i < MAX (counts[GST_ROW_LEFT], counts[GST_ROW_RIGHT]); i++)
    for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
      if (i < counts[side] &&
          !place_column (
              self, schemas, side, find_column (schemas[side], compared[side][i]), error))
        return FALSE;
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
    for (guint i = 0; i < self->sides[side].count; i++)
      if (!place_column (self, schemas, side, i, error))
        return FALSE;
  return TRUE;
}

/* The answer and the id get no place, since they are written anew. */
static gboolean
place_earlier (GstRowReviewRows *self, const GstRowSchema *earlier, GError **error)
{
  const guint accept = find_column (earlier, GST_ROW_ACCEPT_COLUMN),
              id = find_column (earlier, GST_ROW_PAIR_ID_COLUMN);

  for (guint i = 0; i < self->earlier.count; i++) {
    const char *name = earlier->columns[i].name;
    const int found = gst_row_schema_find (self->schema, name);

    if (i == accept || i == id)
      continue;
    self->earlier.places[i] = found >= 0 ? (guint) found : self->schema->n_columns;
    if (found < 0 && !add_column (self, name, error))
      return FALSE;
  }
  return TRUE;
}

GstRowReviewRows *
gst_row_review_rows_new (GstRowSchema *const schemas[2], const GStrv compared[2],
    const GstRowSchema *earlier, GError **error)
{
  GstRowReviewRows *self = g_new (GstRowReviewRows, 1);

  *self = (GstRowReviewRows){ gst_row_schema_new (FALSE),
    { placement_new (schemas[GST_ROW_LEFT]), placement_new (schemas[GST_ROW_RIGHT]) },
    placement_new (earlier), gst_row_builder_new () };
  if (add_column (self, own_names[ACCEPT_COLUMN], error) &&
      add_column (self, own_names[SCORE_COLUMN], error) &&
      place_sides (self, schemas, compared, error) &&
      place_earlier (self, earlier, error) &&
      add_column (self, GST_ROW_PAIR_ID_COLUMN, error))
    return self;
  gst_row_review_rows_free (self);
  return NULL;
}

void
gst_row_review_rows_free (GstRowReviewRows *self)
{
  gst_row_schema_unref (self->schema);
  g_free (self->sides[GST_ROW_LEFT].places);
  g_free (self->sides[GST_ROW_RIGHT].places);
  g_free (self->earlier.places);
  gst_row_builder_free (self->builder);
  g_free (self);
}

static void
set_text (GstRowReviewRows *self, guint column, const char *text)
{
  gst_row_builder_set (
      self->builder, column, (GstRowCell){ text, strlen (text), GST_ROW_SPELLING_TEXT });
}

static void
copy_cells (
    GstRowReviewRows *self, const Placement *placement, const GstRowRecord *record)
{
  for (guint i = 0; i < placement->count; i++)
    if (placement->places[i] != 0)
      gst_row_builder_set (
          self->builder, placement->places[i], gst_row_record_cell (record, i));
}

static void
end_row (GstRowReviewRows *self, const char *answer, const guint64 fingerprints[2])
{
  char id[GST_ROW_PAIR_ID_SIZE + GST_ROW_PADDING] = "";

  g_snprintf (id, sizeof id, GST_ROW_PAIR_ID_FORMAT, fingerprints[GST_ROW_LEFT],
      fingerprints[GST_ROW_RIGHT]);
  set_text (self, ACCEPT_COLUMN, answer);
  set_text (self, self->schema->n_columns - 1, id);
  gst_row_builder_end_row (self->builder);
}

void
gst_row_review_rows_add_question (GstRowReviewRows *self,
    const GstRowRecord *const pair[2], const guint64 fingerprints[2], guint score)
{
  char text[GST_ROW_PADDING] = "";

  gst_row_builder_set (self->builder, SCORE_COLUMN, gst_row_score_spell (score, text));
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
    copy_cells (self, &self->sides[side], pair[side]);
  end_row (self, "", fingerprints);
}

void
gst_row_review_rows_add_answer (GstRowReviewRows *self, const GstRowAnswer *answer)
{
  copy_cells (self, &self->earlier, &answer->batch->records[answer->row]);
  end_row (self, answer->is_yes ? "yes" : "no", answer->fingerprints);
}

gboolean
gst_row_review_rows_is_full (const GstRowReviewRows *self)
{
  return gst_row_builder_is_full (self->builder);
}

GstRowBatch *
gst_row_review_rows_take (GstRowReviewRows *self)
{
  return gst_row_builder_finish (self->builder, self->schema);
}
