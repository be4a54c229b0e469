/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How much memory an operator may hold rows in, and where the rest goes. */
#pragma once

#include <glib.h>

#define GST_ROW_DEFAULT_MEMORY_LIMIT "1G"

/* The properties memory-limit and temp-dir. */
typedef struct {
  char *memory_limit;
  char *temp_dir;
} GstRowMemoryOptions;

/* GstRowMemoryOptions, parsed. */
typedef struct {
  guint64 limit;
  const char *temp_dir; /* interned */
} GstRowBudget;

/* The folder for the property temp-dir, which may be NULL. It is interned. */
const char *gst_row_choose_temp_dir (const char *temp_dir);

/* The default is lowered to suit the machine's memory, and any limit to fit the address
 * space that is left. */
gboolean gst_row_budget_parse (
    GstRowBudget *self, const GstRowMemoryOptions *options, GError **error);

/* A part of the budget. */
static inline GstRowBudget
gst_row_budget_divide (GstRowBudget self, guint parts)
{
  return (GstRowBudget){ self.limit / parts, self.temp_dir };
}
