/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One lock guards the pool and all maps. A task takes about a tenth of a millisecond, and
 * the lock is held for a few pointers' worth of that. */
#include "stream/parallel-map.h"

#include <pthread.h>
#include <signal.h>

#include "base/error.h"
#include "base/machine.h"

#define MAX_THREADS 256
#define MAX_TASKS 32
#define WEIGHT_PER_THREAD ((gsize) 4 << 20)
#define ROOM_PER_THREAD ((guint64) 48 << 20) /* of a limited address space */
#define STACK_SIZE ((gsize) 1 << 20)

/* In a larger pool, the thread that takes is the bottleneck, and does no other work. */
#define MAX_THREADS_TO_HELP 3

enum {
  QUEUED,
  RUNNING,
  DONE,
};

struct _GstRowMap {
  GQueue tasks;
  gsize weight;
  gsize growth; /* of the latest task that ran, as is expected of the others */
  GCond changed;
  gboolean wants_task; /* the thread that takes is waiting */
  gboolean is_closing;
};

static struct {
  GMutex lock;
  GCond has_work;
  GQueue queued;
  guint size;
  gsize max_weight; /* of a map */
  GError *bad_variable;
  guint n_workers;
  guint n_idle;          /* waiting, and not yet told of work */
  guint n_wakeups;       /* told of work, and not yet awake */
  gboolean is_exhausted; /* the system refused a thread */
} pool = { .max_weight = G_MAXSIZE };

/* How many tasks this thread is running, one within the other. */
static _Thread_local guint n_nested;

/* The pool */

static void
lock_pool (void)
{
  g_mutex_lock (&pool.lock);
}

static void
unlock_pool (void)
{
  g_mutex_unlock (&pool.lock);
}

/* A child of fork() has none of the workers, nor any thread that waits for their tasks.
 */
static void
reset_in_child (void)
{
  g_cond_init (&pool.has_work);
  g_queue_init (&pool.queued);
  pool.n_workers = pool.n_idle = pool.n_wakeups = 0;
  unlock_pool ();
}

static guint
fit_size (guint wanted)
{
  guint64 most = gst_row_machine_measure_room () / ROOM_PER_THREAD;

  return CLAMP (most, 1, wanted);
}

static gboolean
parse_size (const char *text, const char *setting, guint *size, GError **error)
{
  g_autofree char *quoted = gst_row_quote (text, -1);
  guint64 count;

  if (!g_ascii_string_to_unsigned (text, 10, 1, MAX_THREADS, &count, NULL))
    return gst_row_fail (error, SETTINGS, "%s cannot be %s.\nGive a number from 1 to %d.",
        setting, quoted, MAX_THREADS);
  *size = fit_size (count);
  return TRUE;
}

guint
gst_row_count_threads (void)
{
  static gsize is_set_up;

  if (g_once_init_enter (&is_set_up)) {
    const char *text = g_getenv (GST_ROW_THREADS_VARIABLE);

    if (text == NULL || *text == '\0' ||
        !parse_size (text, GST_ROW_THREADS_VARIABLE, &pool.size, &pool.bad_variable))
      pool.size = fit_size (MIN (gst_row_machine_count_cpus (), MAX_THREADS));
    pthread_atfork (lock_pool, unlock_pool, reset_in_child);
    g_once_init_leave (&is_set_up, TRUE);
  }
  return pool.size;
}

gboolean
gst_row_check_threads (GError **error)
{
  gst_row_count_threads ();
  if (pool.bad_variable != NULL)
    g_propagate_error (error, g_error_copy (pool.bad_variable));
  return pool.bad_variable == NULL;
}

gboolean
gst_row_set_threads (const char *text, const char *setting, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = NULL;

  gst_row_count_threads ();
  locker = g_mutex_locker_new (&pool.lock);
  g_clear_error (&pool.bad_variable);
  return parse_size (text, setting, &pool.size, error);
}

void
gst_row_limit_in_flight (gsize size)
{
  lock_pool ();
  pool.max_weight = size;
  unlock_pool ();
}

static gsize
get_max_weight_locked (void)
{
  return MIN (pool.size * WEIGHT_PER_THREAD, pool.max_weight);
}

gsize
gst_row_get_max_in_flight (void)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&pool.lock);

  return get_max_weight_locked ();
}

static void
run_locked (GstRowTask *task)
{
  GstRowMap *map = task->map;
  const gsize weight = task->weight;

  g_queue_unlink (&pool.queued, &task->in_pool);
  task->state = RUNNING;
  unlock_pool ();
  n_nested++;
  task->run (task);
  n_nested--;
  lock_pool ();
  task->state = DONE;
  map->growth = task->weight - MIN (weight, task->weight);
  map->weight += task->weight - task->counted_weight;
  task->counted_weight = task->weight;
  if (map->wants_task && task == map->tasks.head->data)
    g_cond_broadcast (&map->changed);
}

static void *
work (void *unused)
{
  lock_pool ();
  /* A worker too many still does the work that it was woken for. */
  while (pool.n_workers < pool.size || pool.queued.head != NULL) {
    if (pool.queued.head != NULL) {
      run_locked (pool.queued.head->data);
      continue;
    }
    pool.n_idle++;
    while (pool.n_wakeups == 0)
      g_cond_wait (&pool.has_work, &pool.lock);
    pool.n_wakeups--;
  }
  pool.n_workers--;
  unlock_pool ();
  return NULL;
}

/* GThread cannot have a small stack. Signals stay with the application's own threads. */
static gboolean
start_worker (void)
{
  pthread_attr_t attributes;
  sigset_t all, old;
  pthread_t thread;
  int failure;

  pthread_attr_init (&attributes);
  pthread_attr_setdetachstate (&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize (&attributes, STACK_SIZE);
  sigfillset (&all);
  pthread_sigmask (SIG_BLOCK, &all, &old);
  failure = pthread_create (&thread, &attributes, work, NULL);
  pthread_sigmask (SIG_SETMASK, &old, NULL);
  pthread_attr_destroy (&attributes);
  if (failure == 0)
    pthread_setname_np (thread, "row-pool");
  return failure == 0;
}

/* Where no worker can be had, the thread that takes runs the tasks. */
static void
call_worker_locked (void)
{
  if (pool.n_idle > 0) {
    pool.n_idle--;
    pool.n_wakeups++;
    g_cond_signal (&pool.has_work);
  } else if (pool.n_workers + 1 < pool.size && !pool.is_exhausted) {
    pool.is_exhausted = !start_worker ();
    pool.n_workers += !pool.is_exhausted;
  }
}

/* Maps */

GstRowMap *
gst_row_map_new (void)
{
  GstRowMap *self = g_new0 (GstRowMap, 1);

  gst_row_count_threads ();
  g_cond_init (&self->changed);
  return self;
}

static GstRowTask *
pop_locked (GstRowMap *self)
{
  GstRowTask *task = g_queue_pop_head_link (&self->tasks)->data;

  self->weight -= task->counted_weight;
  return task;
}

static void
await_task_locked (GstRowMap *self)
{
  self->wants_task = TRUE;
  g_cond_wait (&self->changed, &pool.lock);
  self->wants_task = FALSE;
}

void
gst_row_map_free (GstRowMap *self)
{
  lock_pool ();
  self->is_closing = TRUE;
  for (GList *link = self->tasks.head; link != NULL; link = link->next) {
    GstRowTask *task = link->data;

    if (task->state == QUEUED) {
      g_queue_unlink (&pool.queued, &task->in_pool);
      task->state = DONE;
    }
  }
  while (self->tasks.head != NULL) {
    GstRowTask *task = self->tasks.head->data;

    while (task->state != DONE)
      await_task_locked (self);
    pop_locked (self);
    unlock_pool ();
    task->free (task);
    lock_pool ();
  }
  unlock_pool ();
  g_cond_clear (&self->changed);
  g_free (self);
}

gboolean
gst_row_map_has_room (GstRowMap *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&pool.lock);

  return self->tasks.length < MIN (2 * pool.size + 2, MAX_TASKS) &&
      self->weight < get_max_weight_locked ();
}

gboolean
gst_row_map_is_empty (GstRowMap *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&pool.lock);

  return self->tasks.length == 0;
}

void
gst_row_map_add (GstRowMap *self, GstRowTask *task)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&pool.lock);

  task->map = self;
  task->in_map = task->in_pool = (GList){ task };
  task->state = task->run != NULL && !self->is_closing ? QUEUED : DONE;
  g_queue_push_tail_link (&self->tasks, &task->in_map);
  task->counted_weight = task->weight + (task->state == QUEUED ? self->growth : 0);
  self->weight += task->counted_weight;
  if (task->state == QUEUED) {
    g_queue_push_tail_link (&pool.queued, &task->in_pool);
    call_worker_locked ();
  }
}

/* What the thread that waits for @wanted should run meanwhile, if anything. */
static GstRowTask *
find_work_locked (GstRowTask *wanted)
{
  /* All workers may be waiting like this, and another task would delay this thread's. */
  if (n_nested > 0)
    return wanted->state == QUEUED ? wanted : NULL;
  if (pool.n_workers >= MAX_THREADS_TO_HELP || pool.queued.head == NULL)
    return NULL;
  return wanted->state == QUEUED ? wanted : pool.queued.head->data;
}

gpointer
gst_row_map_take (GstRowMap *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&pool.lock);
  GstRowTask *oldest;

  if (self->tasks.head == NULL)
    return NULL;
  oldest = self->tasks.head->data;
  while (oldest->state != DONE) {
    GstRowTask *other = find_work_locked (oldest);

    if (other != NULL)
      run_locked (other);
    else
      await_task_locked (self);
  }
  return pop_locked (self);
}
