/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/keys/keys.h"

#include "ops/keys/key-flags.h"
#include "ops/keys/ranking.h"
#include "row/batch-builder.h"
#include "spill/lookahead.h"
#include "stream/materialize.h"
#include "stream/stage-runner.h"

/* The smaller input is read first. One that does not tell its size, as a pipe, is looked
 * at for this many rows. */
#define MAX_SMALL_ROWS 131072

#define MAX_HEAD_SIZE (1 << 20)

typedef struct {
  GstRowStream parent;
  GstRowStream *inputs[2];
  guint n_inputs;
  GstRowSurvey *surveys[2];
  GstRowWarnings warnings;
  gboolean is_done;
} Keys;

/* Reading */

/* Returns the size of the row's cells. */
static gsize
copy_row (GstRowBuilder *builder, const GstRowBatch *batch, guint row)
{
  gsize size = 0;

  for (guint i = 0; i < MIN (batch->schema->n_columns, GST_ROW_MAX_SURVEYED_COLUMNS);
       i++) {
    GstRowCell cell = gst_row_batch_cell (batch, row, i);

    gst_row_builder_set (builder, i, cell);
    size += cell.size;
  }
  gst_row_builder_end_row (builder);
  return size;
}

/* A copy of the first rows. If @is_counted, its n_expected_rows are those of the input,
 * or G_MAXUINT64 for many. */
static GstRowBatch *
read_head (GstRowStream *input, gboolean is_counted, GCancellable *cancellable)
{
  g_autoptr (GstRowBuilder) builder = gst_row_builder_new ();
  g_autoptr (GstRowSchema) schema = gst_row_schema_new (FALSE);
  guint64 n_rows = 0, n_told = 0;
  gsize size = 0;
  GstRowBatch *head;

  while (n_rows <= (is_counted && n_told == 0 ? MAX_SMALL_ROWS : GST_ROW_HEAD_ROWS)) {
    g_autoptr (GstRowBatch) batch =
        gst_row_lookahead_peek (input, GST_ROW_BULK_DEMAND, cancellable);

    if (batch == NULL)
      break;
    for (guint row = 0;
         row < batch->n_rows && n_rows + row < GST_ROW_HEAD_ROWS && size < MAX_HEAD_SIZE;
         row++) {
      gst_row_schema_replace (&schema, batch->schema);
      size += copy_row (builder, batch, row);
    }
    n_told = n_rows == 0 ? batch->n_expected_rows : n_told;
    n_rows += batch->n_rows;
  }
  head = gst_row_builder_finish (builder, schema);
  head->n_expected_rows = n_told > 0 ? n_told
      : n_rows <= MAX_SMALL_ROWS     ? n_rows
                                     : G_MAXUINT64;
  return head;
}

static gboolean
survey_input (Keys *self, GstRowSide side, GstRowBatch *const heads[2],
    GCancellable *cancellable, GError **error)
{
  GstRowSurvey *survey = gst_row_survey_new (
      gst_row_sampling_plan_new (heads[side], heads[!side]), self->surveys[!side]);
  GstRowBatch *batch;

  self->surveys[side] = survey;
  self->inputs[side] = gst_row_stage_runner_new (self->inputs[side]);
  while ((batch = gst_row_stream_next (
              self->inputs[side], GST_ROW_BULK_DEMAND, cancellable, error)) != NULL) {
    gst_row_survey_add (survey, batch);
    gst_row_batch_unref (batch);
  }
  if (*error != NULL)
    return FALSE;
  gst_row_survey_finish (survey);
  if (survey->schema != NULL && survey->schema->n_columns > GST_ROW_MAX_SURVEYED_COLUMNS)
    gst_row_warn (&self->warnings,
        "only the first %d of the %u columns of %s were tried.\nSelect the others first to try them.",
        GST_ROW_MAX_SURVEYED_COLUMNS, survey->schema->n_columns,
        self->n_inputs > 1 ? gst_row_side_input_name (side) : "the input");
  return TRUE;
}

static gboolean
survey_inputs (Keys *self, GCancellable *cancellable, GError **error)
{
  const gboolean has_right = self->n_inputs > 1;
  g_autoptr (GstRowBatch) left = read_head (self->inputs[0], has_right, cancellable);
  g_autoptr (GstRowBatch) right =
      has_right ? read_head (self->inputs[1], TRUE, cancellable) : NULL;
  GstRowBatch *const heads[] = { left, right };
  /* The order matters only for inputs of very different sizes. */
  const GstRowSide first =
      has_right && left->n_expected_rows >= right->n_expected_rows / 2;

  return survey_input (self, first, heads, cancellable, error) &&
      (!has_right || survey_input (self, !first, heads, cancellable, error));
}

/* Writing */

static void
set_text (GstRowBuilder *builder, guint column, const char *text, GstRowSpelling spelling)
{
  gst_row_builder_set (builder, column, (GstRowCell){ text, strlen (text), spelling });
}

/* An exact share has four places, and is 0 or 1 only if it is just that. An estimate has
 * two. */
static void
set_share (GstRowBuilder *builder, guint column, double share, gboolean is_exact)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  if (is_exact && share > 0 && share < 1)
    share = CLAMP (share, 0.0001, 0.9999);
  g_ascii_formatd (text, sizeof text, is_exact ? "%.4f" : "%.2f", share);
  set_text (builder, column, text, GST_ROW_SPELLING_JSON);
}

static const char *
describe_uniqueness (const GstRowKeyCandidate *candidate, GstRowSide side)
{
  if (candidate->has_repeat[side])
    return "no";
  return candidate->sketches[side]->sample.limit == GST_ROW_SAMPLE_IS_WHOLE ? "yes"
                                                                            : "probably";
}

static void
write_candidate (
    GstRowBuilder *builder, const GstRowKeyCandidate *candidate, guint n_inputs)
{
  const guint unique = n_inputs > 1 ? GST_ROW_KEYS_LEFT_UNIQUE : 1;
  g_autofree char *flags = gst_row_key_candidate_list_flags (candidate);

  for (GstRowSide side = GST_ROW_LEFT; side < n_inputs; side++) {
    g_autofree char *names = gst_row_key_candidate_list_names (candidate, side);

    set_text (builder, GST_ROW_KEYS_LEFT + side, names, GST_ROW_SPELLING_TEXT);
    set_text (builder, unique + side, describe_uniqueness (candidate, side),
        GST_ROW_SPELLING_TEXT);
    if (n_inputs > 1)
      set_share (builder, GST_ROW_KEYS_LEFT_SHARE + side, candidate->shares[side],
          candidate->is_exact);
  }
  if (n_inputs > 1)
    set_text (builder, GST_ROW_KEYS_SHARES, candidate->is_exact ? "exact" : "estimated",
        GST_ROW_SPELLING_TEXT);
  set_text (builder, unique + n_inputs, flags, GST_ROW_SPELLING_TEXT);
  gst_row_builder_end_row (builder);
}

static GstRowBatch *
write_candidates (const GArray *candidates, guint n_inputs)
{
  static const char *const names[][GST_ROW_KEYS_FLAGS + 2] = { { "columns", "unique",
                                                                   "flags" },
    { "left", "right", "left_share", "right_share", "shares", "left_unique",
        "right_unique", "flags" } };
  g_autoptr (GstRowSchema) schema = gst_row_schema_new (FALSE);
  g_autoptr (GstRowBuilder) builder = gst_row_builder_new ();

  for (const char *const *name = names[n_inputs > 1]; *name != NULL; name++)
    gst_row_schema_add (schema,
        (GstRowColumn){ *name,
            g_str_has_suffix (*name, "_share") ? GST_ROW_COLUMN_TYPE_FLOAT
                                               : GST_ROW_COLUMN_TYPE_TEXT },
        NULL);
  for (guint i = 0; i < candidates->len; i++)
    write_candidate (
        builder, &g_array_index (candidates, GstRowKeyCandidate, i), n_inputs);
  return gst_row_builder_finish (builder, schema);
}

static void
warn_of_no_key (const Keys *self, const GArray *candidates)
{
  for (GstRowSide side = GST_ROW_LEFT; side < self->n_inputs; side++)
    if (self->surveys[side]->n_rows == 0) {
      gst_row_warn (&self->warnings, "%s has no rows, and so no key.",
          self->n_inputs > 1 ? gst_row_side_input_name (side) : "the input");
      return;
    }
  for (guint i = 0; i < candidates->len; i++)
    if (!g_array_index (candidates, GstRowKeyCandidate, i).is_doubtful)
      return;
  if (self->n_inputs == 1)
    gst_row_warn (
        &self->warnings, "found no column, and no pair of columns, that is unique.");
  else
    gst_row_warn (&self->warnings,
        "found no key that the inputs share%s.\n"
        "To match rows by names or other text that is only alike, join with {likeness:the property similar}.",
        candidates->len > 0 ? "; the columns that are listed may match by chance" : "");
}

static GstRowBatch *
keys_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Keys *self = (Keys *) stream;
  g_autoptr (GArray) candidates = NULL;

  if (self->is_done || !survey_inputs (self, cancellable, error))
    return NULL;
  self->is_done = TRUE;
  candidates = self->n_inputs > 1
      ? gst_row_rank_matches (self->surveys[0], self->surveys[1])
      : gst_row_rank_unique (self->surveys[0]);
  warn_of_no_key (self, candidates);
  return write_candidates (candidates, self->n_inputs);
}

static void
keys_close (GstRowStream *stream)
{
  Keys *self = (Keys *) stream;

  for (guint i = 0; i < self->n_inputs; i++)
    gst_row_stream_close (self->inputs[i]);
}

static void
keys_clear (GstRowStream *stream)
{
  Keys *self = (Keys *) stream;

  for (guint i = 0; i < self->n_inputs; i++) {
    gst_row_stream_free (self->inputs[i]);
    g_clear_pointer (&self->surveys[i], gst_row_survey_free);
  }
}

GstRowStream *
gst_row_keys_new (GstRowStream *inputs[2], const char *temp_dir, GstRowWarnings warnings)
{
  static const GstRowStreamClass klass = { keys_next, keys_close, keys_clear };
  Keys *self = gst_row_stream_new (&klass, sizeof *self);

  self->n_inputs = inputs[GST_ROW_RIGHT] != NULL ? 2 : 1;
  self->warnings = warnings;
  for (GstRowSide side = GST_ROW_LEFT; side < self->n_inputs; side++)
    self->inputs[side] = gst_row_lookahead_new (
        gst_row_materialize_new (inputs[side], gst_row_side_input_name (side)), temp_dir);
  return &self->parent;
}
