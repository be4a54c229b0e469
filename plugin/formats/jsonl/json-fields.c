/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Rows mostly repeat the names and the spacing of the row before. So each column keeps
 * the "lead" that last followed its value: all bytes up to the next value, such as
 * `, "city": `. Where the text has that lead again, no name is scanned or looked up. */
#include "formats/jsonl/json-fields.h"

#include "base/setting-parse.h"

#define SPAN_SIZE (2 * sizeof (guint32))
#define HEAD_SIZE 16
#define MAX_LEAD_SIZE 80

/* An object that leaves out more columns than this at once is read as a sparse record. */
#define MAX_GAP 256

/* Freezing takes time for each column. */
#define MAX_FROZEN_COLUMNS 1024

typedef struct {
  guint64 head_mask[2]; /* the part of the first HEAD_SIZE bytes that counts */
  gsize size;           /* 0 if there is none to try */
  guint column;         /* of the value that follows */
  gboolean is_compact;  /* it has neither white space nor escapes */
  char bytes[MAX_LEAD_SIZE];
} Lead;

struct _GstRowJsonFields {
  GstRowSchema *names; /* all names seen, even in a cut-off object */
  gsize names_size;
  gboolean is_frozen; /* a new name is a fault */
  guint n_columns;    /* the names that were declared, or that a whole object has */
  GstRowSchema *schema;
  GArray *leads; /* the lead of the first member, then one after each column */
  GstRowBlock *scratch;
  GArray *members; /* of a sparse object, as GstRowSparseCell */
};

/* Names */

static gboolean
add_column (GstRowJsonFields *self, const char *name, GError **error)
{
  if (self->names_size + strlen (name) > GST_ROW_JSON_MAX_NAMES_SIZE)
    return gst_row_fail (error, LIMIT,
        "the columns' names take more than %zu MiB together, which is the limit.",
        GST_ROW_JSON_MAX_NAMES_SIZE >> 20);
  if (!gst_row_schema_add (self->names, (GstRowColumn){ name }, error))
    return FALSE;
  self->names_size += strlen (name);
  g_array_set_size (self->leads, self->names->n_columns + 1);
  return TRUE;
}

static gboolean
find_column (GstRowJsonFields *self, GstRowCell cell, guint *column, GError **error)
{
  char *name = gst_row_block_reserve (&self->scratch, cell.size + 1);
  gsize size = gst_row_cell_unescape (cell, name);

  name[size] = '\0';
  if (gst_row_cell_is_escaped (cell) && strlen (name) < size)
    return gst_row_fail (error, FORMAT,
        "a field's name contains \\u0000, which no column's name can.\n"
        "Rename the field.");

  *column = gst_row_schema_find (self->names, name);
  if (*column != GST_ROW_NO_COLUMN)
    return TRUE;
  if (self->is_frozen)
    return gst_row_fail (error, COLUMN, "the field is new.");
  *column = self->names->n_columns;
  return add_column (self, name, error);
}

static gsize
fail_on_repeat (
    const GstRowJsonFields *self, GstRowJsonScanner *scanner, gsize at, guint column)
{
  g_autofree char *name = gst_row_quote (self->names->columns[column].name, -1);

  return gst_row_json_fail (scanner, at, GST_ROW_ERROR_FORMAT,
      "the object has two fields named %s.\nRemove or rename one of them.", name);
}

/* Leads */

static inline gboolean
lead_matches (const Lead *lead, const GstRowJsonScan *scan, gsize at)
{
  const char *text = scan->text + at;
  guint64 found[2], wanted[2];

  if (lead->size == 0 || at + lead->size >= scan->size)
    return FALSE;
  memcpy (found, text, HEAD_SIZE);
  memcpy (wanted, lead->bytes, HEAD_SIZE);
  return (((found[0] ^ wanted[0]) & lead->head_mask[0]) |
             ((found[1] ^ wanted[1]) & lead->head_mask[1])) == 0 &&
      (lead->size <= HEAD_SIZE || memcmp (text, lead->bytes, lead->size) == 0) &&
      text[lead->size] > ' ';
}

static void
lead_set_bytes (Lead *lead, const char *bytes, gsize size)
{
  lead->size = size <= MAX_LEAD_SIZE ? size : 0;
  memset (lead->head_mask, 0, HEAD_SIZE);
  memset (lead->head_mask, 0xff, MIN (size, HEAD_SIZE));
  memcpy (lead->bytes, bytes, lead->size);
}

/* Scans from @start, where an object opens or a value has ended, to the next value, and
 * keeps that as lead number @index. Stops at the closing brace if there is no value. */
static G_NO_INLINE gsize
learn_lead (GstRowJsonFields *self, GstRowJsonScanner *scanner, gsize start, guint index,
    gboolean *is_closed)
{
  const char *text = scanner->scan.text;
  const gboolean is_first = index == 0;
  gsize at = gst_row_json_skip_space (scanner, start + is_first);
  GstRowCell name;
  guint column;
  Lead *lead;

  *is_closed = text[at] == '}';
  if (*is_closed)
    return at;
  if (!is_first && text[at] != ',')
    return gst_row_json_fail_expecting (scanner, at, "a comma or }");
  at = gst_row_json_scan_name (scanner, at + !is_first, &name);
  if (at == 0 || at >= scanner->scan.size)
    return 0;
  if (!find_column (self, name, &column, &scanner->fault)) {
    scanner->fault_at = name.bytes - text;
    return 0;
  }

  lead = &g_array_index (self->leads, Lead, index);
  lead->column = column;
  lead->is_compact =
      at - start == name.size + strlen (",\"\":") && !gst_row_cell_is_escaped (name);
  lead_set_bytes (lead, text + start, at - start);
  return at;
}

/* Objects */

/* For a member out of column order: marks skipped cells as absent. Returns FALSE if the
 * object already has this member. */
static gboolean
make_room (guint32 *spans, gsize n_cells, guint column)
{
  if (column < n_cells)
    return spans[2 * column + 1] == GST_ROW_SPELLING_ABSENT;
  memset (spans + 2 * n_cells, 0, (column - n_cells) * SPAN_SIZE);
  return TRUE;
}

/* Room for a span for each name, past the end of *@index. Keeps the first @n_kept. */
static inline guint32 *
reserve_spans (const GstRowJsonFields *self, GstRowBlock **index, gsize n_kept)
{
  gsize start = (*index)->size;

  (*index)->size += n_kept * SPAN_SIZE;
  gst_row_block_reserve (index, (self->names->n_columns - n_kept) * SPAN_SIZE);
  (*index)->size = start;
  return (guint32 *) ((*index)->data + start);
}

static int
compare_columns (gconstpointer a, gconstpointer b)
{
  return (int) ((const GstRowSparseCell *) a)->column -
      (int) ((const GstRowSparseCell *) b)->column;
}

/* Lists the members of the object at @start in column order. Returns the offset of its
 * closing brace. */
static gsize
list_members (GstRowJsonFields *self, GstRowJsonScanner *scanner, gsize start)
{
  const char *object = scanner->scan.text + start;
  gboolean is_closed;
  gsize at = start;

  g_array_set_size (self->members, 0);
  for (guint next = 0;
       (at = learn_lead (self, scanner, at, next, &is_closed)) != 0 && !is_closed;) {
    GstRowSparseCell member = { g_array_index (self->leads, Lead, next).column };
    GstRowCell cell;

    if ((at = gst_row_json_scan_value (scanner, at, 1, &cell)) == 0)
      break;
    gst_row_span_set (member.span, 0, cell.bytes - object, cell.size, cell.spelling);
    g_array_append_val (self->members, member);
    next = member.column + 1;
  }
  g_array_sort (self->members, compare_columns);
  return at < scanner->scan.size ? at : 0;
}

/* As gst_row_json_fields_read(), in a time that does not depend on the number of columns.
 */
static G_NO_INLINE gsize
read_sparse (GstRowJsonFields *self, GstRowJsonScanner *scanner, gsize start,
    GstRowBlock **index, GstRowRecord *record)
{
  gsize end = list_members (self, scanner, start);
  const GstRowSparseCell *members = (const GstRowSparseCell *) self->members->data;
  guint count = self->members->len, n_cells;
  GstRowShape shape = { 0, GST_ROW_FORM_SPARSE, (char) count };

  if (end == 0)
    return 0;
  for (guint i = 1; i < count; i++)
    if (members[i].column == members[i - 1].column)
      return fail_on_repeat (
          self, scanner, start + members[i].span[0], members[i].column);
  n_cells = members[count - 1].column + 1;
  self->n_columns = MAX (self->n_columns, n_cells);

  if (count <= GST_ROW_MAX_SPARSE_CELLS) {
    gst_row_block_append (index, members, count * sizeof *members);
  } else {
    char *spans = memset (reserve_spans (self, index, 0), 0, n_cells * SPAN_SIZE);

    for (guint i = 0; i < count; i++)
      memcpy (spans + members[i].column * SPAN_SIZE, members[i].span, SPAN_SIZE);
    (*index)->size += n_cells * SPAN_SIZE;
    shape = (GstRowShape){ n_cells, GST_ROW_FORM_SPANS };
  }
  *record = (GstRowRecord){ scanner->scan.text + start, NULL, shape, end + 1 - start };
  return end + 1;
}

gsize
gst_row_json_fields_read (GstRowJsonFields *self, GstRowJsonScanner *scanner, gsize at,
    GstRowBlock **index, GstRowRecord *record)
{
  const char *text = scanner->scan.text, *object = text + at;
  const Lead *leads = (const Lead *) self->leads->data;
  guint32 *spans = reserve_spans (self, index, 0);
  gboolean is_regular = TRUE;
  gsize n_cells = 0, next = 0;

  scanner->has_space = FALSE;
  while (text[at] != '}') {
    GstRowCell cell;
    gsize column;

    if (G_LIKELY (lead_matches (&leads[next], &scanner->scan, at))) {
      at += leads[next].size;
    } else {
      gboolean is_closed;

      if ((at = learn_lead (self, scanner, at, next, &is_closed)) == 0)
        return 0;
      if (is_closed)
        break;
      leads = (const Lead *) self->leads->data;
      spans = reserve_spans (self, index, n_cells);
    }
    column = leads[next].column;
    is_regular &= leads[next].is_compact;

    if (G_UNLIKELY (column != n_cells)) {
      if (column > n_cells + MAX_GAP)
        return read_sparse (self, scanner, object - text, index, record);
      if (!make_room (spans, n_cells, column))
        return fail_on_repeat (self, scanner, at, column);
      is_regular = FALSE;
    }
    if ((at = gst_row_json_scan_value (scanner, at, 1, &cell)) == 0)
      return 0;
    gst_row_span_set (spans, column, cell.bytes - object, cell.size, cell.spelling);
    next = column + 1;
    n_cells = MAX (n_cells, next);
  }
  if (at >= scanner->scan.size)
    return 0;

  self->n_columns = MAX (self->n_columns, n_cells);
  (*index)->size += n_cells * SPAN_SIZE;
  *record = (GstRowRecord){ object, NULL,
    { n_cells,
        is_regular && !scanner->has_space ? GST_ROW_FORM_MEMBERS : GST_ROW_FORM_SPANS },
    text + at + 1 - object };
  return at + 1;
}

void
gst_row_json_fields_forget_partial (GstRowJsonFields *self)
{
  g_autoptr (GstRowSchema) names = NULL;

  if (self->names->n_columns == self->n_columns)
    return;
  names = self->names;
  self->names = gst_row_schema_new (TRUE);
  self->names_size = 0;
  g_array_set_size (g_array_set_size (self->leads, 0), 1);
  for (guint i = 0; i < self->n_columns; i++)
    add_column (self, names->columns[i].name, NULL);
}

gboolean
gst_row_json_fields_have_grown (const GstRowJsonFields *self)
{
  return self->n_columns > self->schema->n_columns;
}

GstRowSchema *
gst_row_json_fields_get_schema (GstRowJsonFields *self)
{
  if (gst_row_json_fields_have_grown (self)) {
    gst_row_schema_unref (self->schema);
    self->schema = gst_row_schema_new (TRUE);
    for (guint i = 0; i < self->n_columns; i++)
      gst_row_schema_add (self->schema, self->names->columns[i], NULL);
  }
  return self->schema;
}

static gboolean
declare_columns (GstRowJsonFields *self, const char *columns, GError **error)
{
  g_auto (GStrv) names = gst_row_parse_names (columns, "columns", error);

  if (names == NULL)
    return FALSE;
  for (char **name = names; *name != NULL; name++, self->n_columns++) {
    if (gst_row_schema_find (self->names, *name) >= 0) {
      g_autofree char *quoted = gst_row_quote (*name, -1);

      return gst_row_fail (error, SETTINGS, "{columns} names %s twice.", quoted);
    }
    if (!add_column (self, *name, error))
      return FALSE;
  }
  return TRUE;
}

GstRowJsonFields *
gst_row_json_fields_new (const char *columns, GError **error)
{
  GstRowJsonFields *self = g_new0 (GstRowJsonFields, 1);

  self->names = gst_row_schema_new (TRUE);
  self->schema = gst_row_schema_new (TRUE);
  self->leads = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (Lead)), 1);
  self->members = g_array_new (FALSE, FALSE, sizeof (GstRowSparseCell));
  self->scratch = gst_row_block_new (0);
  if (columns != NULL && !declare_columns (self, columns, error))
    g_clear_pointer (&self, gst_row_json_fields_free);
  return self;
}

GstRowJsonFields *
gst_row_json_fields_freeze (const GstRowJsonFields *self)
{
  GstRowJsonFields *copy;

  if (self->schema->n_columns > MAX_FROZEN_COLUMNS ||
      gst_row_json_fields_have_grown (self))
    return NULL;
  copy = g_new (GstRowJsonFields, 1);
  *copy = (GstRowJsonFields){ .names = gst_row_schema_ref (self->schema),
    .is_frozen = TRUE,
    .n_columns = self->n_columns,
    .schema = gst_row_schema_ref (self->schema),
    .leads =
        g_array_set_size (g_array_new (FALSE, TRUE, sizeof (Lead)), self->n_columns + 1),
    .scratch = gst_row_block_new (0),
    .members = g_array_new (FALSE, FALSE, sizeof (GstRowSparseCell)) };
  return copy;
}

void
gst_row_json_fields_free (GstRowJsonFields *self)
{
  gst_row_schema_unref (self->names);
  gst_row_schema_unref (self->schema);
  g_array_unref (self->leads);
  g_array_unref (self->members);
  gst_row_owner_unref (self->scratch);
  g_free (self);
}
