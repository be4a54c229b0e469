/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A record's cells lie together, so a row is written at a time, with a cursor for each
 * column. */
#include "formats/arrow/arrow-rows.h"

#include "formats/arrow/arrow-cursor.h"
#include "simd/simd.h"

#define GUESSED_CELL_SIZE 10

struct _GstRowArrowRows {
  GstRowOwner owner;
  GstRowSchema *schema;
  GstRowArrowNode *nodes;
  const GstRowSimd *simd;
};

static void
free_rows (GstRowOwner *owner)
{
  GstRowArrowRows *self = (GstRowArrowRows *) owner;

  for (guint i = 0; i < self->schema->n_columns; i++)
    gst_row_arrow_node_clear (&self->nodes[i]);
  g_free (self->nodes);
  gst_row_schema_unref (self->schema);
  g_free (self);
}

GstRowArrowRows *
gst_row_arrow_rows_new (GArray *fields, GError **error)
{
  return gst_row_arrow_rows_new_declared (fields, fields, error);
}

GstRowArrowRows *
gst_row_arrow_rows_new_declared (GArray *fields, GArray *declared, GError **error)
{
  g_autoptr (GstRowSchema) schema = gst_row_schema_new (FALSE);
  const GstRowSimd *simd = gst_row_simd_choose (error);
  GstRowArrowRows *self;

  if (simd == NULL)
    return NULL;
  for (guint i = 0; i < fields->len; i++)
    if (!gst_row_arrow_field_add_to_schema (
            &g_array_index (declared, GstRowArrowField, i), schema, error))
      return NULL;
  self = g_new (GstRowArrowRows, 1);
  *self = (GstRowArrowRows){ .schema = g_steal_pointer (&schema),
    .nodes = g_new (GstRowArrowNode, fields->len),
    .simd = simd };
  gst_row_owner_init (&self->owner, 0, free_rows);
  for (guint i = 0; i < fields->len; i++)
    gst_row_arrow_node_init (
        &self->nodes[i], &g_array_index (fields, GstRowArrowField, i));
  return self;
}

GstRowSchema *
gst_row_arrow_rows_get_schema (const GstRowArrowRows *self)
{
  return self->schema;
}

/* Cursors */

static GstRowArrowPath
choose_path (const GstRowArrowType *type)
{
  if (type->meaning != GST_ROW_ARROW_PLAIN)
    return GST_ROW_ARROW_PATH_SLOW;
  switch (type->kind) {
    case GST_ROW_ARROW_TEXT:
      if (type->layout == GST_ROW_ARROW_VIEWS)
        return GST_ROW_ARROW_PATH_TEXT_VIEW;
      return type->width == 4 ? GST_ROW_ARROW_PATH_TEXT : GST_ROW_ARROW_PATH_LARGE_TEXT;
    case GST_ROW_ARROW_BOOLEAN:
      return GST_ROW_ARROW_PATH_BOOLEAN;
    case GST_ROW_ARROW_SIGNED:
    case GST_ROW_ARROW_UNSIGNED:
      return GST_ROW_ARROW_PATH_INTEGER;
    case GST_ROW_ARROW_DECIMAL:
      if (type->scale < 0 || type->scale > GST_ROW_FIXED_SHORT_DIGITS || type->width > 16)
        return GST_ROW_ARROW_PATH_SLOW;
      return type->width <= 8 ? GST_ROW_ARROW_PATH_DECIMAL
                              : GST_ROW_ARROW_PATH_WIDE_DECIMAL;
    case GST_ROW_ARROW_FLOAT:
      return type->width == 8 ? GST_ROW_ARROW_PATH_DOUBLE : GST_ROW_ARROW_PATH_SLOW;
    case GST_ROW_ARROW_DATE:
      return type->width == 4 ? GST_ROW_ARROW_PATH_DATE : GST_ROW_ARROW_PATH_SLOW;
    case GST_ROW_ARROW_TIMESTAMP:
      return type->width == 8 ? GST_ROW_ARROW_PATH_TIMESTAMP : GST_ROW_ARROW_PATH_SLOW;
    default:
      return GST_ROW_ARROW_PATH_SLOW;
  }
}

/* Returns roughly how many bytes the cells take. */
static gsize
open_cursor (GstRowArrowCursor *self, const GstRowArrowRows *rows, guint column,
    GstRowArrowSlice slice, gsize n_rows)
{
  const GstRowArrowNode *node = &rows->nodes[column];
  const ArrowArray *array = slice.array;

  *self = (GstRowArrowCursor){ GST_ROW_ARROW_PATH_SLOW, column,
    array->offset + slice.start, .type = &node->type, .slice = slice };
  if (n_rows == 0 || slice.start + (gint64) n_rows > array->length ||
      node->type.kind == GST_ROW_ARROW_NULL) {
    self->slice.spellings = NULL;
    return 0;
  }
  if (slice.spellings != NULL) {
    self->path = GST_ROW_ARROW_PATH_SPELLED;
    self->type = &node->index;
  } else if (array->dictionary == NULL) {
    self->path = choose_path (&node->type);
  }
  self->validity = gst_row_arrow_get_validity (array);
  if (self->path != GST_ROW_ARROW_PATH_SLOW)
    self->values = array->buffers[1];
  if (self->path == GST_ROW_ARROW_PATH_SPELLED)
    return n_rows * (slice.spellings->text->size / MAX (slice.spellings->n_cells, 1) + 1);
  if (self->path != GST_ROW_ARROW_PATH_TEXT &&
      self->path != GST_ROW_ARROW_PATH_LARGE_TEXT)
    return n_rows * GUESSED_CELL_SIZE *
        (node->type.kind == GST_ROW_ARROW_TIMESTAMP ? 3 : 1);
  self->bytes = array->buffers[2];
  self->n_bytes =
      gst_row_arrow_get_integer (self->type, self->values, array->offset + array->length);
  return gst_row_arrow_get_integer (
             self->type, self->values, self->first + (gint64) n_rows) -
      gst_row_arrow_get_integer (self->type, self->values, self->first);
}

static GstRowSpelling
copy_spelled (GstRowArrowSpeller *speller, const GstRowArrowCursor *cursor, gsize row)
{
  const GstRowArrowSpellings *spellings = cursor->slice.spellings;
  const guint64 index = gst_row_arrow_get_integer (
      cursor->type, cursor->values, cursor->first + (gint64) row);
  const GstRowCell cell = index < spellings->n_cells
      ? spellings->cells[index]
      : (GstRowCell){ gst_row_no_bytes, GST_ROW_ARROW_FAULT_INDEX, GST_ROW_ARROW_BAD };

  if (cell.spelling == GST_ROW_ARROW_BAD)
    speller->fault = cell.size;
  else
    gst_row_block_append (&speller->out, cell.bytes, cell.size);
  return cell.spelling;
}

/* Appends the cell. */
G_GNUC_NO_INLINE static GstRowSpelling
spell_slowly (const GstRowArrowRows *self, GstRowArrowSpeller *speller,
    const GstRowArrowCursor *cursor, gsize row)
{
  const gsize start = speller->out->size;
  const GstRowSpelling spelling = cursor->slice.spellings != NULL
      ? copy_spelled (speller, cursor, row)
      : gst_row_arrow_spell_cell (speller, &self->nodes[cursor->column],
            cursor->slice.array, cursor->slice.start + (gint64) row);

  if (spelling == GST_ROW_ARROW_BAD)
    return spelling;
  if (speller->out->size - speller->row_start > GST_ROW_MAX_ROW_SIZE)
    speller->fault = GST_ROW_ARROW_FAULT_SIZE;
  else if (speller->out->size > start &&
      gst_row_arrow_starts_within_character (speller->out->data + start, 1))
    speller->fault = GST_ROW_ARROW_FAULT_UTF8;
  else
    return spelling;
  return GST_ROW_ARROW_BAD;
}

/* Dictionaries */

static void
free_spellings (GstRowOwner *owner)
{
  GstRowArrowSpellings *self = (GstRowArrowSpellings *) owner;

  gst_row_owner_unref (self->text);
  g_free (self->cells);
  g_free (self);
}

GstRowArrowSpellings *
gst_row_arrow_rows_spell_dictionary (
    const GstRowArrowRows *self, guint column, const ArrowArray *values)
{
  GstRowArrowSpellings *spellings = g_new (GstRowArrowSpellings, 1);
  const gsize count = values->length;
  GstRowCell *cells = g_new (GstRowCell, count);
  GstRowArrowCursor cursor;
  GstRowArrowSpeller speller = {
    gst_row_block_new (GST_ROW_ARROW_CELL_ROOM +
        open_cursor (&cursor, self, column, (GstRowArrowSlice){ values }, count)),
    gst_row_block_new (0)
  };
  const char *bytes;

  for (gsize i = 0; i < count; i++) {
    GstRowSpelling spelling;
    const char *end = gst_row_arrow_cursor_put (&cursor, i,
        gst_row_block_reserve (&speller.out, GST_ROW_ARROW_CELL_ROOM), &spelling);

    speller.row_start = speller.out->size;
    if (end != NULL)
      speller.out->size = end - speller.out->data;
    else if ((spelling = spell_slowly (self, &speller, &cursor, i)) == GST_ROW_ARROW_BAD)
      speller.out->size = speller.row_start;
    cells[i] = (GstRowCell){ NULL,
      spelling != GST_ROW_ARROW_BAD ? speller.out->size - speller.row_start
                                    : speller.fault,
      spelling };
  }
  bytes = speller.out->data;
  for (gsize i = 0; i < count; i++) {
    cells[i].bytes = bytes;
    bytes += cells[i].spelling != GST_ROW_ARROW_BAD ? cells[i].size : 0;
  }
  *spellings =
      (GstRowArrowSpellings){ .cells = cells, .n_cells = count, .text = speller.out };
  gst_row_owner_init (
      &spellings->owner, count * sizeof *cells + speller.out->capacity, free_spellings);
  gst_row_owner_unref (speller.scratch);
  return spellings;
}

/* Batches */

typedef struct {
  const GstRowArrowRows *rows;
  GstRowArrowSpeller speller;
  GstRowArrowCursor *cursors; /* for the columns that are not absent */
  guint n_cursors;
  GstRowBatch *batch;
  guint bad_column; /* of the row after the batch's last, or GST_ROW_NO_COLUMN */
} Maker;

static inline gboolean
append_row (Maker *self, gsize row, guint32 *spans)
{
  GstRowArrowSpeller *speller = &self->speller;
  const gsize room = (gsize) self->n_cursors * GST_ROW_ARROW_CELL_ROOM;
  const GstRowArrowCursor *cursor = self->cursors, *last = cursor + self->n_cursors;
  char *to = gst_row_block_reserve (&speller->out, room);
  const char *start = to;

  speller->row_start = speller->out->size;
  gst_row_prefetch_for_writing (to);
  gst_row_prefetch_for_writing (spans);
  for (; cursor < last; cursor++) {
    const gsize offset = to - start;
    GstRowSpelling spelling;
    char *end = gst_row_arrow_cursor_put (cursor, row, to, &spelling);

    if (G_UNLIKELY (end == NULL)) {
      speller->out->size = speller->row_start + offset;
      if ((spelling = spell_slowly (self->rows, speller, cursor, row)) ==
          GST_ROW_ARROW_BAD)
        break;
      end = gst_row_block_reserve (&speller->out, room);
      start = speller->out->data + speller->row_start;
    }
    gst_row_span_set (spans, cursor->column, offset, end - start - offset, spelling);
    to = end;
  }
  speller->out->size = speller->row_start + (cursor == last ? to - start : 0);
  if (cursor < last)
    self->bad_column = cursor->column;
  return cursor == last;
}

static void
append_rows (Maker *self, guint n_rows, gsize max_bytes, gsize row_weight, guint32 *spans)
{
  const GstRowShape shape = { self->batch->schema->n_columns, GST_ROW_FORM_SPANS };
  GstRowRecord *records = self->batch->records;
  const char *bytes;
  guint row = 0;

  while (row < n_rows && append_row (self, row, spans)) {
    const gsize size = self->speller.out->size;

    records[row++] = (GstRowRecord){ NULL, spans, shape, size - self->speller.row_start };
    spans += 2 * (gsize) shape.n_cells;
    if (size + row * row_weight >= max_bytes)
      break;
  }
  self->batch->n_rows = row;
  /* Only now has the block stopped moving. */
  bytes = self->speller.out->data;
  for (guint i = 0; i < row; bytes += records[i++].size)
    records[i].bytes = bytes;
}

static void
check_utf8 (Maker *self)
{
  const GstRowSimd *simd = self->rows->simd;
  GstRowBatch *batch = self->batch;

  if (simd->is_utf8 (self->speller.out->data, self->speller.out->size))
    return;
  for (guint row = 0; row < batch->n_rows; row++) {
    for (guint i = 0; i < batch->schema->n_columns; i++) {
      const GstRowCell cell = gst_row_batch_cell (batch, row, i);

      if (!simd->is_utf8 (cell.bytes, cell.size)) {
        self->speller.fault = GST_ROW_ARROW_FAULT_UTF8;
        self->bad_column = i;
        batch->n_rows = row;
        return;
      }
    }
  }
}

static void
report_fault (const Maker *self, const GstRowOrigin *origin, GError **error)
{
  static const char *const causes[] = {
    [GST_ROW_ARROW_FAULT_INDEX] = "an index lies outside its array",
    [GST_ROW_ARROW_FAULT_RANGE] = "the date or time is out of its type's range",
    [GST_ROW_ARROW_FAULT_SIZE] = "the row is larger than 256 MiB",
    [GST_ROW_ARROW_FAULT_UTF8] = "the text is not valid UTF-8",
  };

  gst_row_set_error (error, VALUE, "%s.", causes[self->speller.fault]);
  gst_row_error_name_column (error, self->batch->schema->columns[self->bad_column].name);
  gst_row_error_locate (
      error, (GstRowPlace){ origin->name, origin->first + self->batch->n_rows }, ", ");
}

GstRowBatch *
gst_row_arrow_rows_make_batch (const GstRowArrowRows *self,
    const GstRowArrowSlice *slices, guint n_rows, gsize max_bytes,
    const GstRowOrigin *origin, GError **error)
{
  const guint n_columns = self->schema->n_columns;
  const gsize spans_size = 2 * sizeof (guint32) * n_columns;
  const gsize row_weight = spans_size + sizeof (GstRowRecord);
  g_autofree GstRowArrowCursor *cursors = g_new (GstRowArrowCursor, n_columns + 1);
  g_autoptr (GstRowBlock) spans = NULL;
  Maker maker = { self, .cursors = cursors, .bad_column = GST_ROW_NO_COLUMN };
  gsize size = 0;

  n_rows = MIN (n_rows, max_bytes / row_weight + 1);
  for (guint i = 0; i < n_columns; i++)
    if (slices[i].array != NULL)
      size += open_cursor (&cursors[maker.n_cursors++], self, i, slices[i], n_rows);
  size = MIN (size, MIN (max_bytes, GST_ROW_MAX_ROW_SIZE));
  maker.speller = (GstRowArrowSpeller){
    gst_row_block_new (size + (gsize) maker.n_cursors * GST_ROW_ARROW_CELL_ROOM),
    gst_row_block_new (0)
  };
  maker.batch = gst_row_batch_new (self->schema, NULL, n_rows);
  spans = gst_row_block_new (n_rows * spans_size);
  if (maker.n_cursors < n_columns)
    memset (spans->data, 0, n_rows * spans_size);

  append_rows (&maker, n_rows, max_bytes, row_weight, (guint32 *) spans->data);
  check_utf8 (&maker);
  gst_row_batch_pin (maker.batch, spans);
  gst_row_batch_pin (maker.batch, maker.speller.out);
  gst_row_batch_set_origin (maker.batch, origin);
  gst_row_owner_unref (maker.speller.out);
  gst_row_owner_unref (maker.speller.scratch);
  if (maker.bad_column != GST_ROW_NO_COLUMN)
    report_fault (&maker, origin, error);
  return maker.batch;
}
