/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/machine.h"

#include <malloc.h>
#include <sched.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/error.h"

#define CGROUPS "/sys/fs/cgroup"

#define MIN_ROOM_MIB 20
#define ROOM_PER_MALLOC_ARENA ((guint64) 1 << 30)

/* Fields of /proc/self/statm. */
#define STATM_SIZE 0
#define STATM_DATA 5

/* The first two numbers in a file. One that is missing, negative or "max" is 0. */
static void
read_numbers (const char *folder, const char *name, gint64 numbers[2])
{
  g_autofree char *path = g_build_filename (folder, name, NULL), *text = NULL;
  char *rest;

  numbers[0] = numbers[1] = 0;
  if (!g_file_get_contents (path, &text, NULL, NULL))
    return;
  numbers[0] = g_ascii_strtoll (text, &rest, 10);
  numbers[0] = MAX (numbers[0], 0);
  numbers[1] = g_ascii_strtoll (rest, NULL, 10);
}

/* The lowest limit that is not 0, of the process's control groups and those above them.
 */
static guint64
find_lowest_limit (const char *controller, guint64 (*read_limit) (const char *folder))
{
  g_autofree char *text = NULL;
  g_auto (GStrv) lines = NULL;
  guint64 lowest = G_MAXUINT64;

  if (!g_file_get_contents ("/proc/self/cgroup", &text, NULL, NULL))
    return lowest;
  lines = g_strsplit (text, "\n", -1);
  for (GStrv line = lines; *line != NULL; line++) {
    g_auto (GStrv) fields = g_strsplit (*line, ":", 3);
    g_autofree char *folder = NULL;

    /* Version 2 names no controller. */
    if (g_strv_length (fields) < 3 ||
        (*fields[1] != '\0' && !strstr (fields[1], controller)))
      continue;
    folder = g_build_filename (CGROUPS, fields[1], fields[2], NULL);
    for (; strlen (folder) >= strlen (CGROUPS); *strrchr (folder, '/') = '\0') {
      guint64 limit = read_limit (folder);

      if (limit > 0)
        lowest = MIN (lowest, limit);
    }
  }
  return lowest;
}

static guint64
read_cpu_quota (const char *folder)
{
  gint64 quota[2], period[2];

  read_numbers (folder, "cpu.max", quota);
  if (quota[0] == 0) {
    read_numbers (folder, "cpu.cfs_quota_us", quota);
    read_numbers (folder, "cpu.cfs_period_us", period);
    quota[1] = period[0];
  }
  return quota[1] > 0 ? (quota[0] + quota[1] - 1) / quota[1] : 0;
}

guint
gst_row_machine_count_cpus (void)
{
  guint64 quota = find_lowest_limit ("cpu", read_cpu_quota);
  cpu_set_t allowed;
  guint count = sched_getaffinity (0, sizeof allowed, &allowed) == 0
      ? (guint) CPU_COUNT (&allowed)
      : g_get_num_processors ();

  return MIN (count, quota);
}

static guint64
read_memory_limit (const char *folder)
{
  gint64 limit[2];

  read_numbers (folder, "memory.max", limit);
  if (limit[0] == 0)
    read_numbers (folder, "memory.limit_in_bytes", limit);
  return limit[0];
}

guint64
gst_row_machine_measure_memory (void)
{
  guint64 limit = find_lowest_limit ("memory", read_memory_limit);
  guint64 physical = (guint64) sysconf (_SC_PHYS_PAGES) * sysconf (_SC_PAGESIZE);

  return MIN (limit, physical);
}

static guint64
measure_room_under (int resource, guint statm_field)
{
  g_autofree char *text = NULL;
  struct rlimit limit;
  guint64 used = 0;

  if (getrlimit (resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
    return G_MAXUINT64;
  if (g_file_get_contents ("/proc/self/statm", &text, NULL, NULL)) {
    char *rest = text;

    for (guint i = 0; i <= statm_field; i++)
      used = g_ascii_strtoull (rest, &rest, 10) * sysconf (_SC_PAGESIZE);
  }
  return limit.rlim_cur - MIN (used, limit.rlim_cur);
}

guint64
gst_row_machine_measure_room (void)
{
  guint64 space = measure_room_under (RLIMIT_AS, STATM_SIZE);
  guint64 data = measure_room_under (RLIMIT_DATA, STATM_DATA);

  return MIN (space, data);
}

void
gst_row_machine_limit_malloc_arenas (guint64 count)
{
#ifdef M_ARENA_MAX
  static gint least = 64; /* atomic */

  if (count < (guint64) g_atomic_int_get (&least)) {
    g_atomic_int_set (&least, (gint) count);
    mallopt (M_ARENA_MAX, (int) count);
  }
#endif
}

gboolean
gst_row_machine_prepare (GError **error)
{
  guint64 room = gst_row_machine_measure_room ();

  /* glibc would take 64 MiB of the address space for each thread. */
  gst_row_machine_limit_malloc_arenas (1 + room / ROOM_PER_MALLOC_ARENA);
  return room >> 20 >= MIN_ROOM_MIB ||
      gst_row_fail (error, LIMIT,
          "The process may take only %u MiB more memory, and needs %d.\n"
          "Raise its limit (ulimit -v or -d).",
          (guint) (room >> 20), MIN_ROOM_MIB);
}
