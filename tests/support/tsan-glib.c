/* Tells ThreadSanitizer of the order that GLib and GStreamer make. They are not
 * instrumented, and lock with futexes, which it cannot see. Linked into a test program,
 * these functions stand in front of the real ones. */
#include <dlfcn.h>
#include <gio/gio.h>
#include <gst/gst.h>
#include <sanitizer/tsan_interface.h>

#define REAL(name) ((__typeof__ (&name)) find_real (#name, &real))

static void *
find_real (const char *name, void **known)
{
  void *function = __atomic_load_n (known, __ATOMIC_RELAXED);

  if (function == NULL)
    __atomic_store_n (known, function = dlsym (RTLD_NEXT, name), __ATOMIC_RELAXED);
  return function;
}

void
g_mutex_lock (GMutex *mutex)
{
  static void *real;

  REAL (g_mutex_lock) (mutex);
  __tsan_acquire (mutex);
}

gboolean
g_mutex_trylock (GMutex *mutex)
{
  static void *real;
  gboolean is_locked = REAL (g_mutex_trylock) (mutex);

  if (is_locked)
    __tsan_acquire (mutex);
  return is_locked;
}

void
g_mutex_unlock (GMutex *mutex)
{
  static void *real;

  __tsan_release (mutex);
  REAL (g_mutex_unlock) (mutex);
}

void
g_rec_mutex_lock (GRecMutex *mutex)
{
  static void *real;

  REAL (g_rec_mutex_lock) (mutex);
  __tsan_acquire (mutex);
}

void
g_rec_mutex_unlock (GRecMutex *mutex)
{
  static void *real;

  __tsan_release (mutex);
  REAL (g_rec_mutex_unlock) (mutex);
}

/* queue2 hands an answered query back by a signal alone, without its lock. */
void
g_cond_signal (GCond *cond)
{
  static void *real;

  __tsan_release (cond);
  REAL (g_cond_signal) (cond);
}

void
g_cond_wait (GCond *cond, GMutex *mutex)
{
  static void *real;

  __tsan_release (mutex);
  REAL (g_cond_wait) (cond, mutex);
  __tsan_acquire (cond);
  __tsan_acquire (mutex);
}

gboolean
g_cond_wait_until (GCond *cond, GMutex *mutex, gint64 end_time)
{
  static void *real;
  gboolean was_woken;

  __tsan_release (mutex);
  was_woken = REAL (g_cond_wait_until) (cond, mutex, end_time);
  __tsan_acquire (mutex);
  return was_woken;
}

void (g_once_init_leave) (volatile void *location, gsize result)
{
  static void *real;

  __tsan_release ((void *) location);
  REAL (g_once_init_leave) (location, result);
}

gboolean (g_once_init_enter) (volatile void *location)
{
  static void *real;
  gboolean is_first = REAL (g_once_init_enter) (location);

  __tsan_acquire ((void *) location);
  return is_first;
}

gulong
g_cancellable_connect (GCancellable *cancellable, GCallback callback, gpointer data,
    GDestroyNotify free_data)
{
  static void *real;

  __tsan_release (cancellable);
  return REAL (g_cancellable_connect) (cancellable, callback, data, free_data);
}

void
g_cancellable_cancel (GCancellable *cancellable)
{
  static void *real;

  if (cancellable != NULL)
    __tsan_acquire (cancellable);
  REAL (g_cancellable_cancel) (cancellable);
}

gboolean
g_atomic_ref_count_dec (gatomicrefcount *count)
{
  return __atomic_sub_fetch (count, 1, __ATOMIC_ACQ_REL) == 0;
}

/* The last reference runs a finalizer, which comes after all other uses. Any other one is
 * dropped here, where the sanitizer sees it. */
void
g_object_unref (gpointer object)
{
  static void *real;
  guint *count = &((GObject *) object)->ref_count;
  guint seen = __atomic_load_n (count, __ATOMIC_ACQUIRE);

  while (seen > 1)
    if (__atomic_compare_exchange_n (
            count, &seen, seen - 1, FALSE, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
      return;
  REAL (g_object_unref) (object);
}

static void
on_finalized (gpointer data, GstMiniObject *object)
{
  __tsan_acquire (object);
}

/* GStreamer's calls to itself do not come here, and one of them may drop the last
 * reference. Caps live long, and would gather weak references without end. */
__attribute__ ((no_sanitize ("thread"))) void
gst_mini_object_unref (GstMiniObject *object)
{
  static void *real;

  if (GST_MINI_OBJECT_REFCOUNT_VALUE (object) > 1 && !GST_IS_CAPS (object))
    gst_mini_object_weak_ref (object, on_finalized, NULL);
  __tsan_release (object);
  __tsan_acquire (object);
  REAL (gst_mini_object_unref) (object);
}

/* Puts the library that calls it into the stacks, where a suppression can name it. */
GstStateChangeReturn
gst_element_set_state (GstElement *element, GstState state)
{
  static void *real;

  return REAL (gst_element_set_state) (element, state);
}
