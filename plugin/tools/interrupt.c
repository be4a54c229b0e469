/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/interrupt.h"

#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>

/* How long the pipeline may take to stop. */
#define GRACE_MICROSECONDS G_USEC_PER_SEC

static sigset_t watched;
static int watched_fd = -1;

static GMutex lock;
static gboolean is_disarmed; /* lock */

/* The descriptor is never read, which would take the signal away. */
static gboolean
await_signal (int timeout)
{
  return poll (&(struct pollfd){ watched_fd, POLLIN }, 1, timeout) > 0;
}

static gboolean
is_armed (void)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  return !is_disarmed;
}

static gpointer
watch (gpointer bus)
{
  while (!await_signal (-1))
    continue;
  if (!is_armed ())
    return NULL;
  gst_bus_post (
      bus, gst_message_new_application (NULL, gst_structure_new_empty ("interrupt")));
  g_usleep (GRACE_MICROSECONDS);
  interrupt_release ();
  return NULL;
}

void
interrupt_watch (GstBus *bus)
{
  static const int signals[] = { SIGINT, SIGTERM, SIGHUP };
  GThread *thread;

  sigemptyset (&watched);
  for (guint i = 0; i < G_N_ELEMENTS (signals); i++) {
    struct sigaction action;

    /* What nohup or a shell has turned off stays off. */
    if (sigaction (signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
      sigaddset (&watched, signals[i]);
  }
  watched_fd = signalfd (-1, &watched, SFD_CLOEXEC);
  if (watched_fd < 0)
    return;
  pthread_sigmask (SIG_BLOCK, &watched, NULL);
  thread = g_thread_try_new ("interrupt", watch, gst_object_ref (bus), NULL);
  if (thread != NULL) {
    g_thread_unref (thread);
  } else {
    gst_object_unref (bus);
    interrupt_release ();
  }
}

gboolean
interrupt_disarm (void)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  is_disarmed = !await_signal (0);
  return is_disarmed;
}

void
interrupt_release (void)
{
  if (is_armed ())
    pthread_sigmask (SIG_UNBLOCK, &watched, NULL);
}
