/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stream/evidence-watch.h"

#include "row/field-search.h"
#include "row/relabel.h"
#include "row/stage.h"
#include "value/clues.h"
#include "value/fixed-parse.h"

/* How far it looks ahead. Neither depends on the demand, as a batch's weight would. */
#define MAX_ROWS_AHEAD 65536
#define MAX_BYTES_AHEAD ((gsize) 2 << 20)

#define N_FIRST_ROWS 4096

typedef struct {
  guint column;
  GstRowField *field; /* within it, or NULL */
} Source;

typedef struct {
  Source source;
  guint64 n_rows_left; /* to watch */
  GstRowEvidence *evidence;
  guint clues;
  /* The reading that ambiguous cells have had, or 0. */
  guint readings[GST_ROW_N_ASPECTS];
  gboolean is_decided[GST_ROW_N_ASPECTS];
} Column;

typedef struct {
  GstRowStage parent;
  GArray *columns; /* Source: those that are watched in all rows */
} Stage;

/* The stage's result. */
typedef struct {
  GstRowOwner owner;
  GstRowBatch *rows; /* the same, with the results of the consumer's stages */
  guint clues[];     /* that matter, for each of the stage's columns */
} Clues;

typedef struct {
  GstRowStream parent;
  GstRowStream *input;
  GstRowWatchFunc wants;
  GstRowFieldNamesFunc list_names; /* or NULL */
  gpointer data;
  GDestroyNotify destroy;
  GstRowRelabel relabel;
  guint n_asked;   /* columns */
  GArray *columns; /* that are watched */
  GQueue ahead;    /* batches that have been looked at */
  GstRowBlock *scratch;
  Stage *stage;            /* or NULL */
  GstRowStageList *stages; /* the consumer's */
} Watch;

static inline guint
inspect_cell (GstRowCell cell, GstRowBlock **scratch)
{
  /* Words, objects, and dates that start with their year, show nothing. */
  if (cell.size < 2 || g_ascii_isalpha (*cell.bytes) || *cell.bytes == '{' ||
      (cell.size > 4 && cell.bytes[4] == '-' && cell.bytes[2] != '-' &&
          cell.bytes[1] != '-'))
    return 0;
  return gst_row_cell_find_clues (gst_row_cell_trim (gst_row_cell_plain (cell, scratch)));
}

static inline GstRowCell
peek (const GstRowBatch *batch, guint row, Source source, GstRowBlock **scratch)
{
  return source.column < batch->schema->n_columns
      ? gst_row_field_peek (source.field, source.column, batch, row, scratch)
      : GST_ROW_CELL_NULL;
}

static gsize
measure_row (const GstRowBatch *batch, guint row)
{
  const guint n_parts = gst_row_batch_count_parts (batch);
  gsize total = 0, size;

  for (guint part = 0; part < n_parts; part++) {
    gst_row_record_extent (&batch->records[(gsize) row * n_parts + part], &size);
    total += size;
  }
  return total;
}

/* What a cell shows, or 0. */
typedef guint (*Question) (GstRowCell cell, GstRowAspect aspect, GstRowBlock **scratch);

static guint
find_reading (GstRowCell cell, GstRowAspect aspect, GstRowBlock **scratch)
{
  return gst_row_clues_get_verdict (inspect_cell (cell, scratch), aspect);
}

static guint
is_filled (GstRowCell cell, GstRowAspect aspect, GstRowBlock **scratch)
{
  return cell.size > 0;
}

static guint
is_nested (GstRowCell cell, GstRowAspect aspect, GstRowBlock **scratch)
{
  cell = gst_row_cell_trim (cell);
  return cell.size > 0 && (*cell.bytes == '{' || *cell.bytes == '[');
}

/* The first answer that a cell from @row on gives. The input repeats an error in its
 * turn. */
static guint
look_ahead (Watch *self, const GstRowBatch *batch, guint row, Source source, Question ask,
    GstRowAspect aspect, GCancellable *cancellable)
{
  gsize n_rows = 0, n_bytes = 0;

  for (guint next = 0; batch != NULL && batch->never_waits; next++, row = 0) {
    g_autoptr (GError) later = NULL;

    for (; row < batch->n_rows; row++) {
      const guint answer =
          ask (peek (batch, row, source, &self->scratch), aspect, &self->scratch);

      if (answer != 0 || ++n_rows > MAX_ROWS_AHEAD ||
          (n_bytes += measure_row (batch, row)) > MAX_BYTES_AHEAD)
        return answer;
    }
    if ((batch = g_queue_peek_nth (&self->ahead, next)) == NULL &&
        (batch = gst_row_stream_next (
             self->input, GST_ROW_READ_AHEAD_DEMAND - 1, cancellable, &later)) != NULL)
      g_queue_push_tail (&self->ahead, (gpointer) batch);
  }
  return GST_ROW_VERDICT_OPEN;
}

static const GstRowColumn *
describe (const GstRowBatch *batch, Source source)
{
  return source.field != NULL ? &source.field->column
                              : &batch->schema->columns[source.column];
}

G_GNUC_NO_INLINE static gboolean
fail_on_contrary (Watch *self, const Column *column, const GstRowBatch *batch, guint row,
    GstRowAspect aspect, GError **error)
{
  g_clear_error (error);
  gst_row_fail_on_contrary (gst_row_cell_trim (gst_row_cell_plain (
                                gst_row_field_peek (column->source.field,
                                    column->source.column, batch, row, &self->scratch),
                                &self->scratch)),
      aspect, column->readings[aspect], error);
  gst_row_error_name_column (error, describe (batch, column->source)->name);
  return gst_row_error_locate (error, gst_row_batch_locate (batch, row), ", ");
}

/* For a cell with @clues that no earlier one had. */
static gboolean
take_note (Watch *self, Column *column, const GstRowBatch *batch, guint row, guint clues,
    GCancellable *cancellable, GError **error)
{
  column->clues |= clues;
  for (GstRowAspect aspect = 0; aspect < GST_ROW_N_ASPECTS; aspect++) {
    guint shown = gst_row_clues_get_verdict (column->clues, aspect);

    if (column->is_decided[aspect]) {
      if (column->readings[aspect] != 0 && (shown & ~column->readings[aspect]) &&
          !gst_row_evidence_retract (column->evidence, aspect))
        return fail_on_contrary (self, column, batch, row, aspect, error);
    } else if (gst_row_clues_need_verdict (clues, aspect)) {
      if (shown == GST_ROW_VERDICT_OPEN)
        shown = look_ahead (
            self, batch, row, column->source, find_reading, aspect, cancellable);
      gst_row_evidence_decide (column->evidence, aspect, shown);
      column->is_decided[aspect] = TRUE;
      column->n_rows_left = G_MAXUINT64;
      /* While it is open, 1.234 has a decimal point, unless it is refused. */
      column->readings[aspect] = shown != GST_ROW_VERDICT_OPEN
          ? shown
          : aspect == GST_ROW_ASPECT_DECIMAL_MARK &&
              !(describe (batch, column->source)->traits & GST_ROW_TRAIT_DOUBTS_POINT);
    }
  }
  return TRUE;
}

/* Returns how many rows are good, of the first @n_rows. */
static guint
watch_column (Watch *self, Column *column, const GstRowBatch *batch, guint n_rows,
    GCancellable *cancellable, GError **error)
{
  for (guint row = 0; row < n_rows && column->n_rows_left > 0;
       row++, column->n_rows_left--) {
    guint clues =
        inspect_cell (peek (batch, row, column->source, &self->scratch), &self->scratch);

    if (G_UNLIKELY (clues & ~column->clues) &&
        !take_note (self, column, batch, row, clues, cancellable, error))
      return row;
  }
  return n_rows;
}

static void
add_column (Watch *self, guint index, GstRowField *field, GstRowWatch watch,
    GstRowEvidence *evidence)
{
  const guint64 n_rows = watch == GST_ROW_WATCH_ALL ? G_MAXUINT64
      : watch == GST_ROW_WATCH_START                ? N_FIRST_ROWS
                                                    : 0;

  g_array_append_vals (self->columns, &(Column){ { index, field }, n_rows, evidence }, 1);
}

/* Watches the fields that are named within a new column, which has @evidence. */
static void
add_fields (Watch *self, guint index, const GPtrArray *fields, GstRowEvidence *evidence)
{
  for (guint i = 0; i < fields->len; i++) {
    const GstRowField *named = fields->pdata[i];

    for (guint j = 0; j < named->n_sources; j++) {
      const char *path = named->sources[j].path;

      if (named->sources[j].column == index && path != NULL &&
          gst_row_evidence_find_field (evidence, path) == NULL)
        add_column (self, index, gst_row_field_new (self->relabel.schema, index, path),
            self->wants (self->data, &named->column),
            g_atomic_rc_box_acquire (gst_row_evidence_add_field (evidence, path)));
    }
  }
}

static GPtrArray *
find_named_fields (const Watch *self)
{
  const GPtrArray *names =
      self->list_names != NULL ? self->list_names (self->data) : NULL;
  GPtrArray *fields = g_ptr_array_new_with_free_func (gst_row_owner_unref);

  for (guint i = 0; names != NULL && i < names->len; i++) {
    GstRowField *field = gst_row_field_find (self->relabel.schema, names->pdata[i]);

    if (field != NULL)
      g_ptr_array_add (fields, field);
  }
  return fields;
}

/* Whether a file starts with values in @column, of which none can have fields. Then a.2
 * is a misspelled column, and need not be looked for to the end. */
static gboolean
is_flat (Watch *self, const GstRowBatch *batch, guint column, GCancellable *cancellable)
{
  const Source source = { column };

  return !batch->schema->is_open &&
      batch->schema->columns[column].type != GST_ROW_COLUMN_TYPE_JSON &&
      look_ahead (self, batch, 0, source, is_filled, 0, cancellable) &&
      !look_ahead (self, batch, 0, source, is_nested, 0, cancellable);
}

static void
ask_about_new_columns (Watch *self, const GstRowBatch *batch, GCancellable *cancellable)
{
  const GstRowSchema *schema = self->relabel.schema;
  g_autoptr (GPtrArray) fields = find_named_fields (self);
  g_autofree gboolean *has_field = g_new0 (gboolean, schema->n_columns + 1);
  const gboolean takes_samples =
      self->list_names != NULL && self->n_asked == 0 && batch->n_rows > 0;

  for (guint i = 0; i < fields->len; i++)
    gst_row_field_mark_columns (fields->pdata[i], has_field);
  for (guint i = self->n_asked; i < schema->n_columns; i++) {
    const GstRowWatch watch = self->wants (self->data, &schema->columns[i]);
    const GstRowCell first =
        takes_samples ? gst_row_batch_cell (batch, 0, i) : GST_ROW_CELL_NULL;
    const gboolean is_object = first.size > 0 && *first.bytes == '{';
    GstRowEvidence *evidence;

    if (watch == GST_ROW_WATCH_NONE && !has_field[i] && !is_object)
      continue;
    evidence = gst_row_evidence_new ();
    if (is_object)
      gst_row_evidence_set_sample (evidence, gst_row_field_sample (first));
    add_column (self, i, NULL, watch, evidence);
    if (has_field[i] && is_flat (self, batch, i, cancellable))
      gst_row_evidence_set_sample (evidence, g_strdup (""));
    else
      add_fields (self, i, fields, evidence);
  }
  self->n_asked = schema->n_columns;
}

static void
follow_schema (Watch *self, const GstRowBatch *batch, GCancellable *cancellable)
{
  GstRowSchema *schema = self->relabel.schema;

  ask_about_new_columns (self, batch, cancellable);
  for (guint i = 0; i < self->columns->len; i++) {
    const Column *watched = &g_array_index (self->columns, Column, i);
    GstRowColumn *column;

    if (watched->source.field != NULL || watched->source.column >= schema->n_columns)
      continue;
    column = &schema->columns[watched->source.column];
    g_clear_pointer (&column->evidence, gst_row_evidence_unref);
    column->evidence = g_atomic_rc_box_acquire (watched->evidence);
  }
  g_clear_pointer (&self->stage, gst_row_owner_unref);
}

static void
free_clues (GstRowOwner *owner)
{
  gst_row_batch_unref (((Clues *) owner)->rows);
  g_free (owner);
}

/* Those of all its cells. Most are plain numbers, which need no call. */
static guint
inspect_column (const GstRowBatch *batch, Source source, GstRowBlock **scratch)
{
  const GstRowRecord *const records = batch->records;
  guint clues = 0;

  for (guint row = 0, n_rows = batch->n_rows; row < n_rows; row++) {
    GstRowFixed number;
    const GstRowCell cell = G_LIKELY (source.field == NULL)
        ? gst_row_record_cell (&records[row], source.column)
        : gst_row_field_peek (source.field, source.column, batch, row, scratch);

    if (gst_row_fixed_parse_plain (&number, cell, (GstRowPlainForm){ '.' }) &&
        number.scale != 3)
      clues |= number.scale > 0 ? GST_ROW_CLUE_POINT : 0;
    else
      clues |= inspect_cell (cell, scratch);
  }
  return clues;
}

static gpointer
run_stage (const GstRowStage *stage, const GstRowBatch *batch, gconstpointer unused)
{
  const GArray *columns = ((const Stage *) stage)->columns;
  g_autoptr (GstRowBlock) scratch = gst_row_block_new (0);
  Clues *result = g_malloc0 (sizeof *result + columns->len * sizeof *result->clues);

  for (guint i = 0; i < columns->len; i++)
    result->clues[i] =
        inspect_column (batch, g_array_index (columns, Source, i), &scratch);
  result->rows = gst_row_stage_list_run_on_twin (stage->results_list, batch);
  gst_row_owner_init (&result->owner, result->rows->owner.weight, free_clues);
  return result;
}

static void
clear_stage (gpointer stage)
{
  GArray *columns = ((Stage *) stage)->columns;

  for (guint i = 0; i < columns->len; i++)
    g_clear_pointer (&g_array_index (columns, Source, i).field, gst_row_owner_unref);
  g_array_unref (columns);
}

static gboolean
watches_all_rows (const Column *column)
{
  return column->n_rows_left > N_FIRST_ROWS;
}

/* The clues that came with @batch, or NULL. It gets the consumer's list and results. */
static Clues *
take_staged_clues (Watch *self, GstRowBatch *batch)
{
  g_autoptr (GArray) columns = g_array_new (FALSE, FALSE, sizeof (Source));
  Clues *clues;

  for (guint i = 0; i < self->columns->len; i++)
    if (watches_all_rows (&g_array_index (self->columns, Column, i)))
      g_array_append_val (columns, g_array_index (self->columns, Column, i).source);
  if (columns->len == 0)
    return NULL;
  /* Columns are only ever added. */
  if (self->stage == NULL || self->stage->columns->len != columns->len) {
    g_clear_pointer (&self->stage, gst_row_owner_unref);
    self->stage = gst_row_stage_new (
        (GstRowStage){ .run = run_stage, .results_list = self->stages }, sizeof (Stage),
        clear_stage);
    for (guint i = 0; i < columns->len; i++)
      if (g_array_index (columns, Source, i).field != NULL)
        gst_row_owner_ref (g_array_index (columns, Source, i).field);
    self->stage->columns = g_steal_pointer (&columns);
  }

  if ((clues = gst_row_batch_use_stage (batch, &self->stage->parent)) == NULL) {
    gst_row_stage_list_attach (self->stages, batch);
    return NULL;
  }
  gst_row_batch_adopt_results (batch, clues->rows);
  return clues;
}

/* Returns how many rows are good. */
static guint
watch_columns (Watch *self, GstRowBatch *batch, GCancellable *cancellable, GError **error)
{
  Clues *staged = batch->view == NULL && gst_row_batch_has_stage_list (batch)
      ? take_staged_clues (self, batch)
      : NULL;
  guint n_good = batch->n_rows, next = 0;

  for (guint i = 0; i < self->columns->len; i++) {
    Column *column = &g_array_index (self->columns, Column, i);

    if (column->source.field != NULL && !gst_row_evidence_is_found (column->evidence) &&
        gst_row_field_is_in_batch (column->source.field, batch))
      gst_row_evidence_set_found (column->evidence);
    if (staged == NULL || !watches_all_rows (column) ||
        (staged->clues[next++] & ~column->clues))
      n_good = watch_column (self, column, batch, n_good, cancellable, error);
  }
  g_clear_pointer (&staged, gst_row_owner_unref);
  return n_good;
}

static GstRowBatch *
watch_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Watch *self = (Watch *) stream;
  g_autoptr (GstRowBatch) given = g_queue_pop_head (&self->ahead);
  g_autoptr (GstRowBatch) batch = NULL;
  GError *failure = NULL;
  guint n_good;

  if (given == NULL &&
      (given = gst_row_stream_next (self->input, max_rows, cancellable, error)) == NULL)
    return NULL;
  if (gst_row_relabel_follow (&self->relabel, given))
    follow_schema (self, given, cancellable);
  if (self->columns->len == 0)
    return g_steal_pointer (&given);

  batch = gst_row_relabel_apply (&self->relabel, given);
  n_good = watch_columns (self, batch, cancellable, &failure);
  if (failure == NULL)
    return g_steal_pointer (&batch);
  gst_row_stream_fail_later (stream, failure);
  return gst_row_batch_slice (batch, 0, n_good);
}

static void
watch_close (GstRowStream *stream)
{
  gst_row_stream_close (((Watch *) stream)->input);
}

static void
watch_clear (GstRowStream *stream)
{
  Watch *self = (Watch *) stream;

  g_queue_clear_full (&self->ahead, gst_row_owner_unref);
  gst_row_stream_free (self->input);
  if (self->destroy != NULL)
    self->destroy (self->data);
  gst_row_relabel_clear (&self->relabel);
  for (guint i = 0; i < self->columns->len; i++) {
    Column *column = &g_array_index (self->columns, Column, i);

    gst_row_evidence_unref (column->evidence);
    g_clear_pointer (&column->source.field, gst_row_owner_unref);
  }
  g_array_unref (self->columns);
  gst_row_owner_unref (self->scratch);
  g_clear_pointer (&self->stage, gst_row_owner_unref);
  gst_row_owner_unref (self->stages);
}

GstRowStream *
gst_row_evidence_watch_new (
    GstRowStream *input, GstRowWatchFunc wants, gpointer data, GDestroyNotify destroy)
{
  static const GstRowStreamClass klass = { watch_next, watch_close, watch_clear };
  Watch *self = gst_row_stream_new (&klass, sizeof *self);

  self->input = input;
  self->wants = wants;
  self->data = data;
  self->destroy = destroy;
  self->columns = g_array_new (FALSE, FALSE, sizeof (Column));
  self->scratch = gst_row_block_new (0);
  self->stages = gst_row_stage_list_new ();
  return &self->parent;
}

void
gst_row_evidence_watch_follow_fields (GstRowStream *watch, GstRowFieldNamesFunc list)
{
  ((Watch *) watch)->list_names = list;
}
