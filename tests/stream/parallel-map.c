/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stream/parallel-map.h"

#include <sys/wait.h>
#include <unistd.h>

#include "support/rows.h"

#define N_TASKS 500

typedef struct {
  GstRowTask task;
  guint number;
  guint square;
} Squaring;

static gint n_alive;

static void
square (GstRowTask *task)
{
  Squaring *self = (Squaring *) task;

  if (self->number % 7 == 0)
    g_usleep (100);
  self->square = self->number * self->number;
}

static void
free_squaring (GstRowTask *task)
{
  g_atomic_int_add (&n_alive, -1);
  g_free (task);
}

static void
add_squaring (GstRowMap *map, guint number, gsize weight)
{
  g_atomic_int_inc (&n_alive);
  gst_row_map_add (map,
      g_memdup2 (
          &(Squaring){ { square, free_squaring, weight }, number }, sizeof (Squaring)));
}

/* Leaves some tasks in the map. */
static void
take_squares (void)
{
  g_autoptr (GstRowMap) map = gst_row_map_new ();

  g_assert_null (gst_row_map_take (map));
  for (guint n_added = 0, n_taken = 0; n_taken < N_TASKS; n_taken++) {
    Squaring *done;

    while (gst_row_map_has_room (map))
      add_squaring (map, n_added++, 0);
    done = gst_row_map_take (map);
    g_assert_cmpuint (done->square, ==, n_taken * n_taken);
    free_squaring (&done->task);
  }
}

static void
test_order (void)
{
  static const char *const sizes[] = { "1", "2", "8", "3", "1" };

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    g_assert_true (gst_row_set_threads (sizes[i], "the test", NULL));
    take_squares ();
    g_assert_cmpint (n_alive, ==, 0);
  }
}

static void
test_weight (void)
{
  g_autoptr (GstRowMap) map = gst_row_map_new ();

  add_squaring (map, 1, (gsize) 2 << 30);
  g_assert_false (gst_row_map_has_room (map));
  free_squaring (gst_row_map_take (map));
  g_assert_true (gst_row_map_has_room (map));
}

static void
test_fork (void)
{
  int status;
  pid_t child;

#ifdef __SANITIZE_THREAD__
  g_test_skip ("ThreadSanitizer allows no thread in a forked child");
  return;
#endif
  g_assert_true (gst_row_set_threads ("8", "the test", NULL));
  take_squares ();
  if ((child = fork ()) == 0) {
    alarm (60);
    take_squares ();
    _exit (0);
  }
  g_assert_cmpint (waitpid (child, &status, 0), ==, child);
  g_assert_cmpint (status, ==, 0);
}

static void
test_bad_size (void)
{
  g_autoptr (GError) error = NULL;

  g_assert_false (gst_row_set_threads ("0", "--threads", &error));
  test_assert_error (error, SETTINGS, "--threads cannot be");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/map/order", test_order);
  g_test_add_func ("/map/weight", test_weight);
  g_test_add_func ("/map/fork", test_fork);
  g_test_add_func ("/map/bad-size", test_bad_size);
  return g_test_run ();
}
