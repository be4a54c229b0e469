/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/slab-stream.h"

#include "formats/output-header.h"
#include "formats/parquet/portion.h"
#include "formats/parquet/type-sample.h"
#include "spill/late-columns.h"
#include "stream/stage-runner.h"

/* Setting up a column takes as long as dozens of its cells. So the stage leaves small
 * batches alone, and they are gathered. */
#define MIN_STAGED_ROWS 16
#define GATHERED_ROWS 64

/* Of the batches that are sampled, no more than this many keep their blocks. */
#define MAX_HELD_BATCHES 64

typedef GstRowParquetPortion Portion;

/* As many of a batch's rows as are converted. */
typedef struct {
  GstRowOwner owner;
  guint n_rows;
  GQueue slabs;
} Staged;

typedef struct {
  GstRowStage parent;
  GstRowParquetLayout *layout;
  GstRowView *view; /* or NULL */
  GstRowSchema *schema;
  GstRowConvention *conventions;
  gsize max_size;
} Stage;

struct _GstRowParquetSlabs {
  GstRowStream *rows;
  gboolean has_ended;
  GError *error; /* follows the portions */
  guint64 n_rows;

  GstRowOutputHeader header;
  gboolean picks_columns;
  GstRowView *given_view; /* of the latest batch */
  gboolean is_flat;       /* that view was made here */
  GstRowSchema *schema;   /* keeps the evidence of the conventions */
  GstRowConvention *conventions;
  GstRowParquetLayout *layout;
  Stage *stage; /* for that view and these conventions, or NULL */

  /* The rows that were read, in this order. */
  GQueue portions;
  Staged *staged;     /* or NULL */
  GstRowBatch *batch; /* that it is of */
};

/* The stage */

static void
free_staged (GstRowOwner *owner)
{
  g_queue_clear_full (&((Staged *) owner)->slabs, gst_row_owner_unref);
  g_free (owner);
}

static gboolean
conventions_agree (const GstRowConvention *a, const GstRowConvention *b, guint count)
{
  for (guint i = 0; i < count; i++)
    if (!gst_row_conventions_agree (&a[i], &b[i]))
      return FALSE;
  return TRUE;
}

/* NULL if the rows fail, or teach something. */
static GstRowParquetSlab *
try_converting (const Stage *self, Portion *portion, gsize size)
{
  const guint n_columns = self->layout->fields->len;
  g_autofree GstRowConvention *conventions =
      g_memdup2 (self->conventions, n_columns * sizeof *conventions);
  g_autoptr (GError) error = NULL;
  g_autoptr (GstRowParquetSlab) slab = gst_row_parquet_portions_convert (
      &(GList){ portion }, size, self->layout, conventions, &error);

  for (guint i = 0; i < n_columns; i++)
    if (!conventions[i].is_tentative)
      return NULL;
  return conventions_agree (conventions, self->conventions, n_columns)
      ? g_steal_pointer (&slab)
      : NULL;
}

static gpointer
run_stage (const GstRowStage *stage, const GstRowBatch *batch, gconstpointer unused)
{
  const Stage *self = (const Stage *) stage;
  Staged *staged;
  Portion *rest;

  if (batch->n_rows < MIN_STAGED_ROWS ||
      gst_row_batch_count_parts (batch) != (self->view != NULL ? self->view->n_parts : 1))
    return NULL;
  staged = g_new0 (Staged, 1);
  gst_row_owner_init (&staged->owner, 0, free_staged);
  rest = gst_row_parquet_portion_new ((GstRowBatch *) batch, self->view, 0, 0);
  while (rest->batch->n_rows > 0 && staged->owner.weight < self->max_size) {
    gsize size = 0;
    Portion *head = gst_row_parquet_portion_split (
        rest, gst_row_parquet_portion_measure (rest, self->max_size, &size));
    GstRowParquetSlab *slab = try_converting (self, head, size);

    gst_row_parquet_portion_free (head);
    if (slab == NULL)
      break;
    staged->n_rows += slab->n_rows;
    staged->owner.weight += slab->owner.weight;
    g_queue_push_tail (&staged->slabs, slab);
  }
  gst_row_parquet_portion_free (rest);
  return staged;
}

static void
clear_stage (gpointer stage)
{
  Stage *self = stage;

  gst_row_owner_unref (self->layout);
  g_clear_pointer (&self->view, gst_row_view_unref);
  gst_row_schema_unref (self->schema);
  g_free (self->conventions);
}

/* NULL if the file has the records' own cells, which are then the quickest to find. */
static GstRowView *
get_view (const GstRowParquetSlabs *self)
{
  return self->is_flat && !self->picks_columns ? NULL : self->header.view;
}

static Stage *
new_stage (const GstRowParquetSlabs *slabs, gsize max_size)
{
  const guint n_columns = slabs->schema->n_columns;
  Stage *self = gst_row_stage_new (
      (GstRowStage){ .run = run_stage, .reads_all = TRUE }, sizeof *self, clear_stage);

  self->layout = gst_row_owner_ref (slabs->layout);
  self->schema = gst_row_schema_ref (slabs->schema);
  gst_row_view_replace (&self->view, get_view (slabs));
  self->max_size = max_size;
  self->conventions =
      g_memdup2 (slabs->conventions, n_columns * sizeof (GstRowConvention));
  for (guint i = 0; i < n_columns; i++)
    self->conventions[i].is_tentative = TRUE;
  return self;
}

/* Reading */

static gboolean
follow_view (GstRowParquetSlabs *self, const GstRowBatch *batch)
{
  if (batch->view != NULL ? batch->view == self->given_view
                          : self->is_flat && batch->schema == self->given_view->schema)
    return TRUE;
  g_clear_pointer (&self->stage, gst_row_owner_unref);
  g_clear_pointer (&self->given_view, gst_row_view_unref);
  self->is_flat = batch->view == NULL;
  self->given_view = self->is_flat ? gst_row_view_new (batch->schema, 1, NULL)
                                   : gst_row_view_ref (batch->view);
  return gst_row_output_header_set_view (&self->header, self->given_view, &self->error);
}

/* NULL at the end, or on a failure. */
static GstRowBatch *
read_batch (GstRowParquetSlabs *self, GCancellable *cancellable)
{
  while (!self->has_ended) {
    g_autoptr (GstRowBatch) batch =
        gst_row_stream_next (self->rows, GST_ROW_BULK_DEMAND, cancellable, &self->error);

    if (batch != NULL && batch->n_rows == 0 && batch->schema->n_columns == 0)
      continue;
    self->has_ended = batch == NULL || !follow_view (self, batch);
    if (!self->has_ended)
      return g_steal_pointer (&batch);
  }
  return NULL;
}

/* Queues the rows of the latest batch from @start on. */
static Portion *
add_portion (GstRowParquetSlabs *self, GstRowBatch *batch, guint start)
{
  Portion *portion = NULL;

  if (start < batch->n_rows) {
    portion =
        gst_row_parquet_portion_new (batch, get_view (self), start, self->n_rows + start);
    g_queue_push_tail (&self->portions, portion);
  }
  self->n_rows += batch->n_rows;
  return portion;
}

static gboolean
pass_error (const GstRowParquetSlabs *self, GError **error)
{
  if (self->error != NULL)
    g_propagate_error (error, g_error_copy (self->error));
  return self->error != NULL;
}

const GstRowParquetLayout *
gst_row_parquet_slabs_start (
    GstRowParquetSlabs *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GstRowBatch) batch = read_batch (self, cancellable);
  g_autoptr (GstRowParquetSample) sample = NULL;

  if (pass_error (self, error))
    return NULL;
  if (batch == NULL || self->header.view->schema->n_columns == 0) {
    gst_row_set_error (
        error, COLUMN, "the rows have no columns, and a Parquet file needs one.");
    return NULL;
  }
  self->schema = gst_row_schema_ref (self->header.view->schema);
  self->conventions = g_new0 (GstRowConvention, self->schema->n_columns);
  for (guint i = 0; i < self->schema->n_columns; i++)
    gst_row_column_inform (&self->schema->columns[i], &self->conventions[i]);

  sample = gst_row_parquet_sample_new (self->schema);
  do {
    Portion *portion = add_portion (self, batch, 0);

    g_clear_pointer (&batch, gst_row_batch_unref);
    if (portion == NULL)
      continue;
    if (!gst_row_parquet_sample_add (sample, portion->batch, self->conventions))
      break;
    if (self->portions.length > MAX_HELD_BATCHES)
      gst_row_parquet_portion_detach (portion);
  } while ((batch = read_batch (self, cancellable)) != NULL);
  return self->layout = gst_row_parquet_sample_make_layout (sample, error);
}

/* Converting */

static GstRowParquetSlab *
convert_portions (GstRowParquetSlabs *self, gsize max_size, GError **error)
{
  GQueue taken = G_QUEUE_INIT;
  GstRowParquetSlab *slab;
  gsize size = 0, n_rows = 0;

  while (self->portions.length > 0 && n_rows < GATHERED_ROWS && size < max_size) {
    Portion *portion = g_queue_peek_head (&self->portions);
    const guint count = gst_row_parquet_portion_measure (portion, max_size, &size);

    g_queue_push_tail (&taken,
        count < portion->batch->n_rows ? gst_row_parquet_portion_split (portion, count)
                                       : g_queue_pop_head (&self->portions));
    n_rows += count;
  }
  slab = gst_row_parquet_portions_convert (
      taken.head, size, self->layout, self->conventions, error);
  g_queue_clear_full (&taken, gst_row_parquet_portion_free);

  if (self->stage != NULL &&
      !conventions_agree (
          self->conventions, self->stage->conventions, self->schema->n_columns)) {
    g_clear_pointer (&self->stage, gst_row_owner_unref);
    if (self->staged != NULL) {
      g_queue_clear_full (&self->staged->slabs, gst_row_owner_unref);
      self->staged->n_rows = 0;
    }
  }
  return slab;
}

static gboolean
has_enough (const GstRowParquetSlabs *self, gsize max_size)
{
  gsize size = 0, n_rows = 0;

  for (const GList *link = self->portions.head; link != NULL; link = link->next) {
    const Portion *portion = link->data;

    if ((n_rows += portion->batch->n_rows) >= GATHERED_ROWS)
      return TRUE;
    gst_row_parquet_portion_measure (portion, max_size, &size);
  }
  return size >= max_size;
}

static void
read_more (GstRowParquetSlabs *self, gsize max_size, GCancellable *cancellable)
{
  g_autoptr (GstRowBatch) batch = read_batch (self, cancellable);

  if (batch == NULL)
    return;
  if (gst_row_batch_has_stage_list (batch)) {
    if (self->stage == NULL)
      self->stage = new_stage (self, max_size);
    self->staged = gst_row_batch_use_stage (batch, &self->stage->parent);
  }
  if (self->staged != NULL)
    self->batch = g_steal_pointer (&batch);
  else
    add_portion (self, batch, 0);
}

GstRowParquetSlab *
gst_row_parquet_slabs_next (
    GstRowParquetSlabs *self, gsize max_size, GCancellable *cancellable, GError **error)
{
  while (!g_cancellable_set_error_if_cancelled (cancellable, error)) {
    if (self->portions.length > 0 &&
        (self->staged != NULL || self->has_ended || has_enough (self, max_size)))
      return convert_portions (self, max_size, error);
    if (self->staged != NULL && self->staged->slabs.length > 0)
      return g_queue_pop_head (&self->staged->slabs);

    if (self->staged != NULL) {
      add_portion (self, self->batch, self->staged->n_rows);
      g_clear_pointer (&self->staged, gst_row_owner_unref);
      g_clear_pointer (&self->batch, gst_row_batch_unref);
    } else if (self->has_ended) {
      pass_error (self, error);
      break;
    } else {
      read_more (self, max_size, cancellable);
    }
  }
  return NULL;
}

GstRowParquetSlabs *
gst_row_parquet_slabs_new (
    GstRowStream *rows, const GstRowWriteOptions *options, GError **error)
{
  GstRowParquetSlabs *self = g_new0 (GstRowParquetSlabs, 1);

  if (options->encoder.late_columns == GST_ROW_LATE_COLUMNS_SPOOL)
    rows = gst_row_late_columns_new (rows, options->encoder.temp_dir);
  self->rows = gst_row_stage_runner_new (rows);
  self->picks_columns = options->csv.columns != NULL;
  if (gst_row_output_header_init (&self->header, options->csv.columns, error))
    return self;
  gst_row_parquet_slabs_free (self);
  return NULL;
}

void
gst_row_parquet_slabs_close (GstRowParquetSlabs *self)
{
  gst_row_stream_close (self->rows);
}

void
gst_row_parquet_slabs_free (GstRowParquetSlabs *self)
{
  g_queue_clear_full (&self->portions, gst_row_parquet_portion_free);
  g_clear_pointer (&self->staged, gst_row_owner_unref);
  g_clear_pointer (&self->batch, gst_row_batch_unref);
  g_clear_pointer (&self->stage, gst_row_owner_unref);
  gst_row_stream_free (self->rows);
  gst_row_output_header_clear (&self->header);
  g_clear_pointer (&self->given_view, gst_row_view_unref);
  g_clear_pointer (&self->schema, gst_row_schema_unref);
  g_clear_pointer (&self->layout, gst_row_owner_unref);
  g_clear_error (&self->error);
  g_free (self->conventions);
  g_free (self);
}
