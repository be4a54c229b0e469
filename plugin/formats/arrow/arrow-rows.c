/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Rows are made a tile at a time, which stays in the cache: each column's cells are
 * spelled, and then each row's are copied together, as a record needs them. */
#include "formats/arrow/arrow-rows.h"

#include "formats/arrow/arrow-cursor.h"
#include "simd/simd.h"

#define TILE_CELLS 256
#define MIN_TILE_ROWS 4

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

/* Cells */

static GstRowSpelling
copy_spelled (GstRowArrowSpeller *speller, const GstRowArrowCursor *cursor, gsize row)
{
  const GstRowArrowSpellings *spellings = cursor->slice.spellings;
  const guint64 index = gst_row_arrow_get_integer (
      &cursor->type, cursor->values, cursor->first + (gint64) row);
  const GstRowCell cell = index < spellings->n_cells
      ? spellings->cells[index]
      : (GstRowCell){ gst_row_no_bytes,
          GST_ROW_ARROW_BAD_SIZE + GST_ROW_ARROW_FAULT_INDEX, GST_ROW_ARROW_BAD };

  if (cell.spelling == GST_ROW_ARROW_BAD)
    speller->fault = cell.size - GST_ROW_ARROW_BAD_SIZE;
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

/* For a cell of a fast path. */
static inline char *
copy_short (char *to, GstRowCell cell)
{
  const gsize half = GST_ROW_ARROW_CELL_ROOM / 2;

  memcpy (to, cell.bytes, half);
  if (cell.size > half)
    memcpy (to + half, cell.bytes + half, half);
  return to + cell.size;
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

/* Appends a cell that @cursor has read. Returns it without its bytes, which may move. */
static inline GstRowCell
append_entry (const GstRowArrowRows *self, GstRowArrowSpeller *speller,
    const GstRowArrowCursor *cursor, gsize row, GstRowCell cell)
{
  speller->row_start = speller->out->size;
  if (G_LIKELY (cell.size <= GST_ROW_ARROW_CELL_ROOM)) {
    copy_short (gst_row_block_reserve (&speller->out, cell.size), cell);
    speller->out->size += cell.size;
    return cell;
  }
  if ((cell.spelling = spell_slowly (self, speller, cursor, row)) != GST_ROW_ARROW_BAD)
    return (GstRowCell){ NULL, speller->out->size - speller->row_start, cell.spelling };
  speller->out->size = speller->row_start;
  return (GstRowCell){ NULL, GST_ROW_ARROW_BAD_SIZE + speller->fault, GST_ROW_ARROW_BAD };
}

GstRowArrowSpellings *
gst_row_arrow_rows_spell_dictionary (
    const GstRowArrowRows *self, guint column, const ArrowArray *values)
{
  GstRowArrowSpellings *spellings = g_new (GstRowArrowSpellings, 1);
  const gsize count = values->length;
  GstRowCell *cells = g_new (GstRowCell, count);
  g_autofree char *room = g_malloc_n (TILE_CELLS, GST_ROW_ARROW_CELL_ROOM);
  GstRowArrowCursor cursor;
  const gsize size = gst_row_arrow_cursor_init (
      &cursor, &self->nodes[column], column, (GstRowArrowSlice){ values }, count);
  GstRowArrowSpeller speller = { gst_row_block_new (size), gst_row_block_new (0) };
  const char *bytes;

  for (gsize i = 0; i < count; i++) {
    if (i % TILE_CELLS == 0)
      cursor.read (&cursor, i, MIN (TILE_CELLS, count - i), cells + i, 1, room);
    cells[i] = append_entry (self, &speller, &cursor, i, cells[i]);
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
  guint n_cells; /* of a record: up to the last of those */
  GstRowBatch *batch;
  guint bad_column; /* of the row after the batch's last, or GST_ROW_NO_COLUMN */
} Maker;

static inline gboolean
append_row (Maker *self, gsize row, const GstRowCell *cells, guint32 *spans)
{
  GstRowArrowSpeller *speller = &self->speller;
  const GstRowArrowCursor *cursors = self->cursors;
  const gsize count = self->n_cursors, room = count * GST_ROW_ARROW_CELL_ROOM;
  char *start = gst_row_block_reserve (&speller->out, room);
  gsize size = 0;

  speller->row_start = speller->out->size;
  gst_row_prefetch_for_writing (start);
  gst_row_prefetch_for_writing (spans);
  for (gsize i = 0; i < count; i++) {
    GstRowCell cell = cells[i];

    if (G_LIKELY (cell.size <= GST_ROW_ARROW_CELL_ROOM)) {
      copy_short (start + size, cell);
    } else {
      speller->out->size = speller->row_start + size;
      cell.spelling = spell_slowly (self->rows, speller, &cursors[i], row);
      if (cell.spelling == GST_ROW_ARROW_BAD) {
        speller->out->size = speller->row_start;
        self->bad_column = cursors[i].column;
        return FALSE;
      }
      cell.size = speller->out->size - speller->row_start - size;
      gst_row_block_reserve (&speller->out, room);
      start = speller->out->data + speller->row_start;
    }
    gst_row_span_set (
        spans + 2 * (gsize) cursors[i].column, 0, size, cell.size, cell.spelling);
    size += cell.size;
  }
  speller->out->size = speller->row_start + size;
  return TRUE;
}

static void
append_rows (Maker *self, guint n_rows, gsize max_bytes, gsize row_weight, guint32 *spans)
{
  const GstRowShape shape = { self->n_cells, GST_ROW_FORM_SPANS };
  const gsize width = self->n_cursors;
  const gsize height = MIN (n_rows, MAX (TILE_CELLS / MAX (width, 1), MIN_TILE_ROWS));
  g_autoptr (GstRowBlock) tile = gst_row_block_new (
      width * height * (GST_ROW_ARROW_CELL_ROOM + sizeof (GstRowCell)));
  GstRowCell *const first = (GstRowCell *) (tile->data +
                        width * height * GST_ROW_ARROW_CELL_ROOM),
                    *cells = first;
  GstRowRecord *records = self->batch->records;
  gsize row = 0, tile_end = 0;
  const char *bytes;

  for (; row < n_rows; cells += width, spans += 2 * (gsize) shape.n_cells) {
    if (row == tile_end) {
      tile_end = MIN (row + height, n_rows);
      cells = first;
      for (gsize i = 0; i < width; i++)
        self->cursors[i].read (&self->cursors[i], row, tile_end - row, cells + i, width,
            tile->data + i * height * GST_ROW_ARROW_CELL_ROOM);
    }
    if (!append_row (self, row, cells, spans))
      break;
    records[row++] = (GstRowRecord){ NULL, spans, shape,
      self->speller.out->size - self->speller.row_start };
    if (self->speller.out->size + row * row_weight >= max_bytes)
      break;
  }
  self->batch->n_rows = row;
  /* Only now has the block stopped moving. */
  bytes = self->speller.out->data;
  for (gsize i = 0; i < row; bytes += records[i++].size)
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

static guint
count_cells (const GstRowArrowRows *self, const GstRowArrowSlice *slices)
{
  guint count = self->schema->n_columns;

  while (count > 1 && slices[count - 1].array == NULL)
    count--;
  return count;
}

GstRowBatch *
gst_row_arrow_rows_make_batch (const GstRowArrowRows *self,
    const GstRowArrowSlice *slices, guint n_rows, gsize max_bytes,
    const GstRowOrigin *origin, GError **error)
{
  const guint n_columns = count_cells (self, slices);
  const gsize spans_size = 2 * sizeof (guint32) * n_columns;
  const gsize row_weight = spans_size + sizeof (GstRowRecord);
  g_autofree GstRowArrowCursor *cursors = g_new (GstRowArrowCursor, n_columns + 1);
  g_autoptr (GstRowBlock) spans = NULL;
  Maker maker = { self, .cursors = cursors, .n_cells = n_columns,
    .bad_column = GST_ROW_NO_COLUMN };
  gsize size = 0;

  n_rows = MIN (n_rows, max_bytes / row_weight + 1);
  for (guint i = 0; i < n_columns; i++)
    if (slices[i].array != NULL)
      size += gst_row_arrow_cursor_init (
          &cursors[maker.n_cursors++], &self->nodes[i], i, slices[i], n_rows);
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
