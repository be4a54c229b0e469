/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* 64-bit FNV-1a of each non-empty cell's column name and text, each followed by a zero
 * byte, in the byte order of the names. So columns may move, or be new and empty. */
#include "ops/join/review/fingerprint.h"

#define FNV_OFFSET_BASIS G_GUINT64_CONSTANT (0xcbf29ce484222325)
#define FNV_PRIME G_GUINT64_CONSTANT (0x100000001b3)

#define N_DIGITS 16
#define MAX_STACK_TEXT 4096

typedef struct {
  const char *name;
  gsize name_size;
  guint index;
} Column;

struct _GstRowFingerprinter {
  GstRowSchema *schema;
  GArray *columns; /* Column, by name */
};

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (((const Column *) a)->name, ((const Column *) b)->name);
}

GstRowFingerprinter *
gst_row_fingerprinter_new (GstRowSchema *schema)
{
  GstRowFingerprinter *self = g_new (GstRowFingerprinter, 1);

  self->schema = gst_row_schema_ref (schema);
  self->columns = g_array_new (FALSE, FALSE, sizeof (Column));
  for (guint i = 0; i < schema->n_columns; i++) {
    const Column column = { schema->columns[i].name, strlen (schema->columns[i].name),
      i };

    g_array_append_val (self->columns, column);
  }
  g_array_sort (self->columns, compare_names);
  return self;
}

void
gst_row_fingerprinter_free (GstRowFingerprinter *self)
{
  gst_row_schema_unref (self->schema);
  g_array_unref (self->columns);
  g_free (self);
}

static guint64
add_text (guint64 hash, const char *text, gsize size)
{
  for (gsize i = 0; i < size; i++)
    hash = (hash ^ (guchar) text[i]) * FNV_PRIME;
  return hash * FNV_PRIME;
}

static guint64
add_escaped (guint64 hash, GstRowCell cell)
{
  char on_stack[MAX_STACK_TEXT + GST_ROW_PADDING];
  g_autofree char *on_heap =
      cell.size > MAX_STACK_TEXT ? g_malloc (cell.size + GST_ROW_PADDING) : NULL;
  char *text = on_heap != NULL ? on_heap : on_stack;

  return add_text (hash, text, gst_row_cell_unescape (cell, text));
}

guint64
gst_row_fingerprint (const GstRowFingerprinter *self, const GstRowRecord *record)
{
  guint64 hash = FNV_OFFSET_BASIS;

  for (guint i = 0; i < self->columns->len; i++) {
    const Column *column = &g_array_index (self->columns, Column, i);
    const GstRowCell cell = gst_row_record_cell (record, column->index);

    if (cell.size == 0 || gst_row_cell_is_null (cell))
      continue;
    hash = add_text (hash, column->name, column->name_size);
    hash = gst_row_cell_is_escaped (cell) ? add_escaped (hash, cell)
                                          : add_text (hash, cell.bytes, cell.size);
  }
  return hash;
}

static gboolean
parse_fingerprint (const char *text, char letter, guint64 *fingerprint)
{
  *fingerprint = 0;
  for (guint i = 1; i <= N_DIGITS; i++) {
    if (!g_ascii_isxdigit (text[i]))
      return FALSE;
    *fingerprint = *fingerprint << 4 | g_ascii_xdigit_value (text[i]);
  }
  return g_ascii_toupper (*text) == letter;
}

gboolean
gst_row_pair_id_parse (GstRowCell id, guint64 fingerprints[2])
{
  return id.size == GST_ROW_PAIR_ID_SIZE && id.bytes[N_DIGITS + 1] == '-' &&
      parse_fingerprint (id.bytes, 'L', &fingerprints[0]) &&
      parse_fingerprint (id.bytes + N_DIGITS + 2, 'R', &fingerprints[1]);
}
