/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A local file is read ahead by a task on the pool. A remote one has a thread of its own,
 * since it mostly waits. */
#include "ops/concat/concat-inputs.h"

#include "stream/materialize.h"
#include "stream/parallel-map.h"
#include "stream/prefetch.h"

#define MAX_REMOTE_THREADS 16

/* An input while it is open. */
typedef struct {
  GstRowReadHints hints; /* its own */
  GstRowConcatInputs *inputs;
  guint index;
  GstRowStream *stream;
  GstRowConcatStage *stage; /* or NULL */
  gboolean is_in_map;
  GThread *thread; /* or NULL */
  gsize weight;    /* that it is counted with */
} Opening;

typedef struct {
  GstRowTask task;
  Opening *opening;
} Task;

typedef struct {
  Opening *opening; /* or NULL */
  GSList *said;     /* a lazy file's warnings from before the rewind */
} Input;

struct _GstRowConcatInputs {
  GstRowReadHints hints; /* those of the opener, under the lock */
  GMutex lock;
  GstRowConcatOpener opener;
  Input *inputs;
  guint count;
  gboolean is_rewound;

  guint next_ahead;
  GstRowMap *map; /* NULL once closed */
  guint n_threads;
  gsize threads_weight;
  GCancellable *stop;
};

/* Hints */

static gboolean
output_needs_column (GstRowReadHints *hints, const char *name)
{
  GstRowConcatInputs *self = (GstRowConcatInputs *) hints;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->opener.hints->needs_column (self->opener.hints, name);
}

static gboolean
output_needs_rows (GstRowReadHints *hints, const GstRowBatch *bounds)
{
  GstRowConcatInputs *self = (GstRowConcatInputs *) hints;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->opener.hints->needs_rows (self->opener.hints, bounds);
}

GstRowReadHints *
gst_row_concat_inputs_get_hints (GstRowConcatInputs *self)
{
  return self->opener.hints != NULL ? &self->hints : NULL;
}

static gboolean
input_needs_column (GstRowReadHints *hints, const char *name)
{
  const Opening *self = (Opening *) hints;

  return self->stage == NULL ||
      gst_row_concat_stage_needs_column (self->stage, &self->inputs->hints, name);
}

static gboolean
input_needs_rows (GstRowReadHints *hints, const GstRowBatch *bounds)
{
  const Opening *self = (Opening *) hints;

  return self->stage == NULL ||
      gst_row_concat_stage_needs_rows (self->stage, &self->inputs->hints, bounds);
}

/* Opening */

const GstRowConcatFile *
gst_row_concat_inputs_get_file (const GstRowConcatInputs *self, guint index)
{
  static const GstRowConcatFile no_file;

  return self->opener.files != NULL ? &self->opener.files[index] : &no_file;
}

/* The start of a lazy file is read twice, but warned of once. */
static void
warn (gpointer data, const GError *warning)
{
  const Opening *opening = data;
  GstRowConcatInputs *self = opening->inputs;
  GSList **said = &self->inputs[opening->index].said;

  if (g_slist_find_custom (*said, warning->message, (GCompareFunc) g_strcmp0) != NULL)
    return;
  if (gst_row_concat_inputs_get_file (self, opening->index)->is_lazy && !self->is_rewound)
    *said = g_slist_prepend (*said, g_strdup (warning->message));
  if (self->opener.warnings.warn != NULL)
    self->opener.warnings.warn (self->opener.warnings.data, warning);
}

static GstRowStream *
open_file (gpointer data, GstRowWarnings warnings, GError **error)
{
  Opening *self = data;
  const GstRowConcatOpener *opener = &self->inputs->opener;

  return opener->open (opener->data, self->index, warnings,
      opener->hints != NULL ? &self->hints : NULL, error);
}

/* Takes @stream, which is NULL for a file. */
static Opening *
add_opening (GstRowConcatInputs *self, guint index, GstRowStream *stream)
{
  Opening *opening = self->inputs[index].opening = g_new (Opening, 1);

  *opening = (Opening){ { input_needs_column, input_needs_rows }, self, index, stream };
  if (stream == NULL)
    opening->stream =
        gst_row_prefetch_new (open_file, opening, (GstRowWarnings){ warn, opening });
  return opening;
}

static Opening *
get_opening (GstRowConcatInputs *self, guint index)
{
  Opening *opening = self->inputs[index].opening;

  return opening != NULL ? opening : add_opening (self, index, NULL);
}

gboolean
gst_row_concat_inputs_open (GstRowConcatInputs *self, GError **error)
{
  for (guint i = 0; i < self->count; i++)
    if (self->inputs[i].opening == NULL &&
        !gst_row_concat_inputs_get_file (self, i)->is_lazy &&
        !gst_row_prefetch_open (get_opening (self, i)->stream, error))
      return FALSE;
  return TRUE;
}

GstRowConcatStage *
gst_row_concat_inputs_get_stage (GstRowConcatInputs *self, guint index)
{
  return get_opening (self, index)->stage;
}

void
gst_row_concat_inputs_set_stage (
    GstRowConcatInputs *self, guint index, GstRowConcatStage *stage)
{
  get_opening (self, index)->stage = gst_row_owner_ref (stage);
}

/* Reading ahead */

static gsize
prefetch (const Opening *opening, GstRowConcatStage *stage)
{
  const GstRowConcatInputs *self = opening->inputs;

  if (self->is_rewound)
    return gst_row_prefetch_rows (opening->stream, (GstRowStage *) stage, self->stop);
  gst_row_prefetch_columns (opening->stream,
      !gst_row_concat_inputs_get_file (self, opening->index)->is_lazy, self->stop);
  return 0;
}

static void
run_task (GstRowTask *task)
{
  const Opening *opening = ((Task *) task)->opening;
  const gsize weight = prefetch (opening, opening->stage);

  task->weight = MAX (task->weight, weight);
}

static void
free_task (GstRowTask *task)
{
  ((Task *) task)->opening->is_in_map = FALSE;
  g_free (task);
}

/* The stages are left to the pool, so that no more threads than its own compute. */
static gpointer
run_thread (gpointer opening)
{
  prefetch (opening, NULL);
  return NULL;
}

static gboolean
is_local (const GstRowConcatInputs *self, guint index)
{
  const GstRowConcatAccess access = gst_row_concat_inputs_get_file (self, index)->access;

  return access == GST_ROW_CONCAT_ACCESS_LOCAL ||
      (access == GST_ROW_CONCAT_ACCESS_COPIED && self->is_rewound);
}

/* An open file may hold pages or a window as well as rows, so only two large ones are
 * ahead. A remote one of unknown size counts as large once its rows are read. */
static gsize
estimate_weight (const GstRowConcatInputs *self, guint index)
{
  const guint64 size = gst_row_concat_inputs_get_file (self, index)->size;
  const gsize large = gst_row_get_max_in_flight () / 2;

  if (is_local (self, index))
    return MIN (size, large);
  if (!self->is_rewound)
    return GST_ROW_PREFETCH_SIZE;
  return size > 0 ? MIN (size, large) : large;
}

static gboolean
has_room (GstRowConcatInputs *self, guint index)
{
  return is_local (self, index) ? gst_row_map_has_room (self->map)
                                : self->n_threads < MAX_REMOTE_THREADS &&
          self->threads_weight < gst_row_get_max_in_flight ();
}

/* The last input waits for its turn: it may have to say that no input has a column that
 * a setting names. */
gboolean
gst_row_concat_inputs_find_next (GstRowConcatInputs *self, guint current, guint *index)
{
  const guint end = MAX (self->count - 1, current + 1);

  for (self->next_ahead = MAX (self->next_ahead, current); self->next_ahead < end;
       self->next_ahead++) {
    const GstRowConcatFile *file =
        gst_row_concat_inputs_get_file (self, self->next_ahead);

    if (file->access != GST_ROW_CONCAT_ACCESS_IN_TURN) {
      *index = self->next_ahead;
      return *index == current || has_room (self, *index);
    }
  }
  return FALSE;
}

void
gst_row_concat_inputs_prefetch (GstRowConcatInputs *self, guint index)
{
  Opening *opening = get_opening (self, index);
  Task *task;

  self->next_ahead = index + 1;
  opening->weight = estimate_weight (self, index);
  if (!is_local (self, index) &&
      (opening->thread = g_thread_try_new ("row-prefetch", run_thread, opening, NULL)) !=
          NULL) {
    self->n_threads++;
    self->threads_weight += opening->weight;
    return;
  }
  task = g_new (Task, 1);
  *task = (Task){ { run_task, free_task, opening->weight }, opening };
  opening->is_in_map = TRUE;
  gst_row_map_add (self->map, &task->task);
}

void
gst_row_concat_inputs_rewind (GstRowConcatInputs *self)
{
  self->is_rewound = TRUE;
  self->next_ahead = 0;
}

static void
join_thread (GstRowConcatInputs *self, Opening *opening)
{
  if (opening == NULL || opening->thread == NULL)
    return;
  g_thread_join (g_steal_pointer (&opening->thread));
  self->n_threads--;
  self->threads_weight -= opening->weight;
}

static void
pass_on_cancel (GCancellable *cancellable, gpointer stop)
{
  g_cancellable_cancel (stop);
}

/* Inputs are read in order, so its task is the map's oldest. */
static void
await_prefetch (GstRowConcatInputs *self, Opening *opening, GCancellable *cancellable)
{
  const gulong handler = cancellable != NULL
      ? g_cancellable_connect (cancellable, G_CALLBACK (pass_on_cancel), self->stop, NULL)
      : 0;

  join_thread (self, opening);
  if (opening->is_in_map)
    free_task (gst_row_map_take (self->map));
  g_cancellable_disconnect (cancellable, handler);
}

GstRowBatch *
gst_row_concat_inputs_read (GstRowConcatInputs *self, guint index, guint max_rows,
    GCancellable *cancellable, GError **error)
{
  Opening *opening = get_opening (self, index);

  self->next_ahead = MAX (self->next_ahead, index + 1);
  if (opening->thread != NULL || opening->is_in_map)
    await_prefetch (self, opening, cancellable);
  return gst_row_stream_next (opening->stream, max_rows, cancellable, error);
}

void
gst_row_concat_inputs_release (GstRowConcatInputs *self, guint index)
{
  Opening *opening = g_steal_pointer (&self->inputs[index].opening);

  if (opening == NULL)
    return;
  await_prefetch (self, opening, NULL);
  gst_row_stream_free (opening->stream);
  g_clear_pointer (&opening->stage, gst_row_owner_unref);
  g_free (opening);
}

static void
stop_prefetching (GstRowConcatInputs *self)
{
  g_cancellable_cancel (self->stop);
  g_clear_pointer (&self->map, gst_row_map_free);
  for (guint i = 0; i < self->count; i++)
    join_thread (self, self->inputs[i].opening);
}

void
gst_row_concat_inputs_close (GstRowConcatInputs *self)
{
  stop_prefetching (self);
  for (guint i = 0; i < self->count; i++)
    if (self->inputs[i].opening != NULL)
      gst_row_stream_close (self->inputs[i].opening->stream);
}

void
gst_row_concat_inputs_free (GstRowConcatInputs *self)
{
  stop_prefetching (self);
  for (guint i = 0; i < self->count; i++) {
    gst_row_concat_inputs_release (self, i);
    g_slist_free_full (self->inputs[i].said, g_free);
  }
  g_free (self->inputs);
  g_object_unref (self->stop);
  g_mutex_clear (&self->lock);
  if (self->opener.free != NULL)
    self->opener.free (self->opener.data);
  g_free (self);
}

GstRowConcatInputs *
gst_row_concat_inputs_new (
    GstRowStream *const *streams, guint count, const GstRowConcatOpener *opener)
{
  GstRowConcatInputs *self = g_new0 (GstRowConcatInputs, 1);

  self->hints = (GstRowReadHints){ output_needs_column, output_needs_rows };
  g_mutex_init (&self->lock);
  self->opener = *opener;
  self->inputs = g_new0 (Input, count);
  self->count = count;
  self->map = gst_row_map_new ();
  self->stop = g_cancellable_new ();
  for (guint i = 0; i < count; i++) {
    g_autofree char *name = NULL;

    if (streams[i] == NULL)
      continue;
    name = g_strdup_printf ("input %u", i + 1);
    add_opening (self, i, gst_row_materialize_new (streams[i], name));
  }
  return self;
}
