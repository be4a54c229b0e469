/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "spill/budget.h"

#include "base/setting-parse.h"

/* /tmp is often memory itself. */
#define DISK_TEMP_DIR "/var/tmp"

gboolean
gst_row_budget_parse (
    GstRowBudget *self, const GstRowMemoryOptions *options, GError **error)
{
  const char *folder =
      options->temp_dir != NULL ? options->temp_dir : g_getenv ("TMPDIR");

  self->temp_dir =
      g_intern_string (folder != NULL && *folder != '\0' ? folder : DISK_TEMP_DIR);
  return gst_row_parse_size (options->memory_limit != NULL ? options->memory_limit
                                                           : GST_ROW_DEFAULT_MEMORY_LIMIT,
      "memory-limit", &self->limit, error);
}
