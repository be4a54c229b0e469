/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A file may have the column itself, or the user may give it a type, and then it compares
 * otherwise: month=01 passes month = '1' as a number, but not as a text. So a file is
 * ruled out only if it fails in every reading. */
#include "ops/concat/partition-filter.h"

#include "ops/concat/partition-path.h"
#include "row/batch-builder.h"

typedef enum {
  TYPING_NONE,
  TYPING_TEXT,
  TYPING_GUESSED,
} Typing;

typedef struct {
  Typing typing;
  gboolean is_respelled;
} Reading;

static const Reading readings[] = { { TYPING_NONE }, { TYPING_TEXT }, { TYPING_GUESSED },
  { TYPING_NONE, TRUE }, { TYPING_GUESSED, TRUE } };

static GstRowColumnType
guess_type (const char *value)
{
  char *end;

  if (value == NULL || *value == '\0')
    return GST_ROW_COLUMN_TYPE_UNTYPED;
  if (g_ascii_strcasecmp (value, "true") == 0 || g_ascii_strcasecmp (value, "false") == 0)
    return GST_ROW_COLUMN_TYPE_BOOLEAN;
  g_ascii_strtod (value, &end);
  if (*end == '\0')
    return GST_ROW_COLUMN_TYPE_DECIMAL;
  if (end != value + 4)
    return GST_ROW_COLUMN_TYPE_UNTYPED;
  if (g_pattern_match_simple ("-\?\?-\?\?", end))
    return GST_ROW_COLUMN_TYPE_DATE;
  return g_pattern_match_simple ("-\?\?-\?\?\?\?\?:*", end)
      ? GST_ROW_COLUMN_TYPE_TIMESTAMP
      : GST_ROW_COLUMN_TYPE_UNTYPED;
}

static gboolean
may_pass (const GArray *partitions, const char *const *keys, gboolean may_be_typed,
    Reading reading, GstRowReadHints *hints)
{
  g_autoptr (GstRowSchema) schema = gst_row_schema_new (TRUE);
  g_autoptr (GstRowBuilder) builder = gst_row_builder_new ();
  g_autoptr (GstRowBatch) row = NULL;

  for (guint i = 0; keys[i] != NULL; i++) {
    const GstRowPartition *found = gst_row_partitions_find (partitions, keys[i]);
    const char *value = found != NULL ? found->value : NULL;
    GstRowColumn column = gst_row_partition_column (keys[i]);

    /* The user's type may make a date or a number of 31.01.2025 or 1,5. */
    if (found == NULL ||
        (may_be_typed && value != NULL && strpbrk (value, "0123456789") != NULL &&
            guess_type (value) == GST_ROW_COLUMN_TYPE_UNTYPED))
      continue;
    if (reading.is_respelled)
      value = gst_row_partition_respell (value);
    if (reading.typing != TYPING_NONE)
      column.type =
          reading.typing == TYPING_TEXT ? GST_ROW_COLUMN_TYPE_TEXT : guess_type (value);
    gst_row_builder_set (builder, schema->n_columns,
        value != NULL ? (GstRowCell){ value, strlen (value), GST_ROW_SPELLING_TEXT }
                      : GST_ROW_CELL_NULL);
    gst_row_schema_add (schema, column, NULL);
  }
  gst_row_builder_end_row (builder);
  row = gst_row_builder_finish (builder, schema);
  return hints->needs_rows (hints, row);
}

gboolean
gst_row_partitions_are_needed (const GArray *partitions, const char *const *keys,
    gboolean may_be_typed, GstRowReadHints *hints)
{
  for (guint i = 0; i < G_N_ELEMENTS (readings); i++)
    if (may_pass (partitions, keys, may_be_typed, readings[i], hints))
      return TRUE;
  return FALSE;
}
