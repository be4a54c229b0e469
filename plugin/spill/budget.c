/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "spill/budget.h"

#include "base/machine.h"
#include "base/setting-parse.h"

/* /tmp is often memory itself. */
#define DISK_TEMP_DIR "/var/tmp"

const char *
gst_row_choose_temp_dir (const char *temp_dir)
{
  const char *folder = temp_dir != NULL ? temp_dir : g_getenv ("TMPDIR");

  return g_intern_string (folder != NULL && *folder != '\0' ? folder : DISK_TEMP_DIR);
}

gboolean
gst_row_budget_parse (
    GstRowBudget *self, const GstRowMemoryOptions *options, GError **error)
{
  const char *limit = options->memory_limit != NULL ? options->memory_limit
                                                    : GST_ROW_DEFAULT_MEMORY_LIMIT;
  /* The rest is for threads, blocks in flight and other elements. */
  guint64 most = gst_row_machine_measure_room () / 3;

  self->temp_dir = gst_row_choose_temp_dir (options->temp_dir);
  if (!gst_row_parse_size (limit, "memory-limit", &self->limit, error))
    return FALSE;
  if (g_str_equal (limit, GST_ROW_DEFAULT_MEMORY_LIMIT)) {
    guint64 half = gst_row_machine_measure_memory () / 2;

    most = MIN (most, half);
  }
  self->limit = MIN (self->limit, most);
  return TRUE;
}
