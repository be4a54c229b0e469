/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The ordered parallel map. Tasks go in, run on the process's one pool of threads, and
 * come out in the order in which they went in. A task keeps its own error, so the first
 * error by position is the first that is seen.
 *
 * One thread takes from a map. It counts as a thread of the pool, so a pool of one starts
 * no thread. It adds the tasks, or a running task adds the next. A task may use a map
 * of its own.
 */
#pragma once

#include <glib.h>

#define GST_ROW_THREADS_VARIABLE "GST_ROW_THREADS"

/* The first member of a piece of work. */
typedef struct _GstRowTask GstRowTask;
struct _GstRowTask {
  /* Runs on any thread, soon ends, and waits for nothing but a disk. NULL for a task that
   * only keeps a place in the order. */
  void (*run) (GstRowTask *self);
  void (*free) (GstRowTask *self);
  /* The bytes that it ties up until it is taken. run() adds those of its results. */
  gsize weight;

  /*< private >*/
  struct _GstRowMap *map;
  GList in_map, in_pool;
  gsize counted_weight;
  int state;
};

typedef struct _GstRowMap GstRowMap;

GstRowMap *gst_row_map_new (void);

/* Waits for the tasks that are running, and frees all that were not taken. */
void gst_row_map_free (GstRowMap *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowMap, gst_row_map_free)

/* Whether another task should be added before one is taken: both the number and the bytes
 * in flight are bounded. An empty map always has room. */
gboolean gst_row_map_has_room (GstRowMap *self);
gboolean gst_row_map_is_empty (GstRowMap *self);

void gst_row_map_add (GstRowMap *self, GstRowTask *task);

/* The oldest task, once it has run, or NULL if the map is empty. */
gpointer gst_row_map_take (GstRowMap *self);

/* The pool's size: GST_ROW_THREADS, or else the CPUs that the process may use. It is
 * smaller if the address space is short. */
guint gst_row_count_threads (void);

/* Fails if GST_ROW_THREADS is set to what is no such size. */
gboolean gst_row_check_threads (GError **error);

/* Changes the size while no map is in use. @setting is where @text is from, for an error.
 */
gboolean gst_row_set_threads (const char *text, const char *setting, GError **error);

/* While no map is in use: bounds the bytes in flight of each map, whatever the pool's
 * size. No more threads start than there are tasks, so this bounds those too. */
void gst_row_limit_in_flight (gsize size);

/* Once a map exists: the bytes that it may have in flight. */
gsize gst_row_get_max_in_flight (void);
