/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/explode/exploder.h"

#include "ops/explode/element-column.h"
#include "simd/simd.h"
#include "stream/stream.h"
#include "value/json-walk.h"

#define SPAN_SIZE (2 * sizeof (guint32))

/* A batch ends when its text or its bounds reach this size. */
#define FULL_SIZE ((gsize) 200 << 10)
#define TYPICAL_ROW_SIZE 256

/* Past this weight, the stage leaves the rest to the thread that asks for the rows. */
#define MAX_STAGED_WEIGHT ((gsize) 2 << 20)

/* The blocks of a batch under way. Its rows follow each other in them. */
typedef struct {
  GstRowBlock *text;
  GstRowBlock *bounds;
  GstRowBlock *records;
  guint n_rows;
} Draft;

struct _GstRowExploder {
  GstRowOwner owner;
  const GstRowExplosion *explosion;
  GstRowBatch input; /* only its rows, view and origin, which it does not hold */
  GQueue staged;     /* batches */
  GError *error;     /* follows those */
  GstRowFieldSighting sighting;

  guint row;
  guint32 line;        /* of that row, less the origin's first */
  const char *counted; /* how far the lines are */

  /* The row under way. */
  gboolean is_in_list;
  GstRowJsonWalk list;
  GstRowCell value;     /* of its column */
  GstRowCell list_text; /* within that */
  GstRowBlock *others;  /* the text of its other cells */
  GstRowBlock *spans;   /* of those */
  GstRowBlock *scratch;
};

/* Writing */

/* The row's other cells. Returns where @room bytes for its column can go. */
static inline char *
start_copy (GstRowExploder *self, Draft *out, gsize room)
{
  char *text = gst_row_block_reserve (&out->text, self->others->size + room);

  return gst_row_copy_padded (text, self->others->data, self->others->size);
}

static inline void
end_copy (GstRowExploder *self, Draft *out, gsize size, GstRowSpelling spelling)
{
  const gsize spans_size = self->spans->size;
  guint32 *bounds =
      (guint32 *) gst_row_block_reserve (&out->bounds, sizeof *bounds + spans_size);
  GstRowRecord *record =
      (GstRowRecord *) gst_row_block_reserve (&out->records, sizeof *record);

  *bounds++ = self->line;
  gst_row_copy_padded ((char *) bounds, self->spans->data, spans_size);
  gst_row_span_set (bounds, self->explosion->column, self->others->size, size, spelling);
  record->shape = (GstRowShape){ spans_size / SPAN_SIZE, GST_ROW_FORM_SPANS };
  record->size = self->others->size + size;
  out->text->size += record->size;
  out->bounds->size += sizeof *bounds + spans_size;
  out->records->size += sizeof *record;
  out->n_rows++;
}

static inline void
add_row (GstRowExploder *self, Draft *out, GstRowCell cell)
{
  gst_row_copy_padded (start_copy (self, out, cell.size), cell.bytes, cell.size);
  end_copy (self, out, cell.size, cell.spelling);
}

/* The column's object, with @element in the place of the list. */
static void
add_nested_row (GstRowExploder *self, Draft *out, GstRowCell element)
{
  const char *tail = self->list_text.bytes + self->list_text.size;
  char *const start = start_copy (self, out, self->value.size + strlen ("null"));
  char *at =
      mempcpy (start, self->value.bytes, self->list_text.bytes - self->value.bytes);
  const gsize quote_size = element.spelling > GST_ROW_SPELLING_JSON;

  at = gst_row_cell_is_null (element)
      ? mempcpy (at, "null", 4)
      : mempcpy (at, element.bytes - quote_size, element.size + 2 * quote_size);
  at = mempcpy (at, tail, self->value.bytes + self->value.size - tail);
  end_copy (self, out, at - start, GST_ROW_SPELLING_JSON);
}

static inline void
add_element (GstRowExploder *self, Draft *out, GstRowCell element)
{
  if (self->explosion->path == NULL)
    add_row (self, out, element);
  else
    add_nested_row (self, out, element);
}

static GstRowBatch *
finish_draft (const Draft *draft, GstRowSchema *schema)
{
  GstRowBatch *batch = gst_row_batch_new (schema, NULL, 0);
  GstRowBlock *const blocks[] = { draft->text, draft->bounds, draft->records };
  const guint32 *bounds = (const guint32 *) draft->bounds->data;
  const char *text = draft->text->data;

  batch->records = (GstRowRecord *) draft->records->data;
  batch->n_rows = draft->n_rows;
  batch->origin.has_numbered_records = TRUE;
  for (GstRowRecord *at = batch->records; at < batch->records + batch->n_rows; at++) {
    at->bytes = text;
    at->bounds = ++bounds;
    text += at->size;
    bounds += gst_row_shape_count_bounds (at->shape);
  }
  for (guint i = 0; i < G_N_ELEMENTS (blocks); i++) {
    gst_row_batch_pin (batch, blocks[i]);
    gst_row_owner_unref (blocks[i]);
  }
  return batch;
}

/* Reading */

static void
find_line (GstRowExploder *self, const GstRowRecord *record)
{
  const GstRowOrigin *origin = &self->input.origin;
  const char *start;
  gsize size;

  if (origin->has_numbered_records || origin->text == NULL) {
    self->line = origin->has_numbered_records ? record->bounds[-1] : self->row;
  } else if ((start = gst_row_record_extent (record, &size)) > self->counted) {
    self->line += gst_row_simd_list ()[0]->count_byte (
        self->counted, start - self->counted, origin->line_end);
    self->counted = start;
  }
}

/* Sets the row's value, and copies its other cells. */
static void
split_row (GstRowExploder *self, const GstRowRecord *record)
{
  const GstRowExplosion *explosion = self->explosion;
  guint n_cells = explosion->schema->n_columns;
  guint32 *spans;

  if (explosion->view == NULL &&
      (record->shape.form == GST_ROW_FORM_SPANS ||
          record->shape.form == GST_ROW_FORM_MEMBERS))
    n_cells = MAX (record->shape.n_cells, explosion->column + 1);
  self->others->size = self->spans->size = 0;
  spans = (guint32 *) gst_row_block_reserve (&self->spans, n_cells * SPAN_SIZE);
  self->spans->size = n_cells * SPAN_SIZE;

  for (guint i = 0; i < n_cells; i++) {
    const GstRowCell cell = gst_row_batch_cell (&self->input, self->row, i);

    if (i == explosion->column) {
      self->value = cell;
      continue;
    }
    gst_row_span_set (spans, i, self->others->size, cell.size, cell.spelling);
    gst_row_copy_padded (
        gst_row_block_reserve (&self->others, cell.size), cell.bytes, cell.size);
    self->others->size += cell.size;
  }
}

static gboolean
fail_on_value (GstRowExploder *self, GstRowCell value, const char *what)
{
  g_autofree char *quoted =
      gst_row_cell_describe (gst_row_cell_plain (value, &self->spans));

  return gst_row_fail (&self->error, VALUE,
      "%s is %s.\nWith {explode}, each value has to be a JSON list or null.%s", quoted,
      what,
      self->explosion->may_be_sql_array
          ? " Have a query turn a database's own array into JSON, as to_json() does."
          : "");
}

/* A text format or a database may spell null in these ways. */
static gboolean
is_null_text (GstRowCell cell)
{
  return cell.size == 0 ? cell.spelling == GST_ROW_SPELLING_TEXT
                        : cell.spelling != GST_ROW_SPELLING_JSON_STRING &&
          cell.size == 4 && memcmp (cell.bytes, "null", 4) == 0;
}

static gboolean
has_null_parent (GstRowCell value, const char *path)
{
  GstRowCell parent;

  for (const char *dot = path; (dot = strchr (dot, '.')) != NULL; dot++)
    if (gst_row_json_find_field (value, path, dot - path, &parent) &&
        parent.spelling == GST_ROW_SPELLING_NULL)
      return TRUE;
  return FALSE;
}

static gboolean
find_list_text (GstRowExploder *self)
{
  const char *path = self->explosion->path;

  self->list_text = self->value;
  if (path == NULL || gst_row_cell_is_null (self->value))
    return TRUE;
  if (!gst_row_json_find_field (self->value, path, strlen (path), &self->list_text))
    return fail_on_value (self, self->value, "not valid JSON");
  if (self->list_text.spelling != GST_ROW_SPELLING_ABSENT)
    self->sighting = GST_ROW_FIELD_FOUND;
  else if (self->sighting == GST_ROW_FIELD_UNSEEN && !has_null_parent (self->value, path))
    self->sighting = GST_ROW_FIELD_LACKING;
  return TRUE;
}

/* Enters the row's list, or adds the one row that stands for a row without elements. */
static gboolean
start_row (GstRowExploder *self, Draft *out)
{
  const GstRowRecord *record =
      &self->input.records[(gsize) self->row * gst_row_batch_count_parts (&self->input)];
  GstRowJsonWalk unused;
  GstRowCell list;

  find_line (self, record);
  split_row (self, record);
  self->value = is_null_text (self->value)
      ? GST_ROW_CELL_NULL
      : gst_row_cell_plain (self->value, &self->scratch);
  if (!find_list_text (self))
    return FALSE;
  list = self->list_text;

  /* A text within an object is never taken for JSON. */
  self->is_in_list =
      (self->explosion->path == NULL || list.spelling == GST_ROW_SPELLING_JSON) &&
      gst_row_json_walk_start (&self->list, list, '[');
  if (self->is_in_list) {
    if (self->list.closer == 0)
      add_element (self, out, GST_ROW_CELL_NULL);
    return TRUE;
  }
  if (self->explosion->needs_list && !gst_row_cell_is_null (list))
    return fail_on_value (self, list, "not a list");
  /* A text that has been checked is spelled like the objects of the other rows. */
  if (self->explosion->path != NULL &&
      gst_row_json_walk_start (&unused, self->value, '{'))
    self->value.spelling = GST_ROW_SPELLING_JSON;
  add_row (self, out, self->value);
  self->row++;
  return TRUE;
}

static gboolean
continue_row (GstRowExploder *self, Draft *out)
{
  GstRowCell element;

  if (gst_row_json_walk_next (&self->list, NULL, &element)) {
    add_element (self, out, element);
    return TRUE;
  }
  if (self->list.at == NULL)
    return fail_on_value (self, self->list_text, "not valid JSON");
  self->is_in_list = FALSE;
  self->row++;
  return TRUE;
}

static gboolean
has_more_input (const GstRowExploder *self)
{
  return self->row < self->input.n_rows && self->error == NULL;
}

static GstRowBatch *
make_batch (GstRowExploder *self)
{
  const gsize capacity = MIN ((gsize) self->input.n_rows * TYPICAL_ROW_SIZE, FULL_SIZE);
  Draft out = { gst_row_block_new (capacity), gst_row_block_new (capacity / 2),
    gst_row_block_new (capacity / 4) };

  while (has_more_input (self) && out.n_rows < GST_ROW_BULK_DEMAND &&
      out.text->size < FULL_SIZE && out.bounds->size < FULL_SIZE)
    (self->is_in_list ? continue_row : start_row) (self, &out);
  return finish_draft (&out, self->explosion->schema);
}

static void
free_exploder (GstRowOwner *owner)
{
  GstRowExploder *self = (GstRowExploder *) owner;

  g_queue_clear_full (&self->staged, gst_row_owner_unref);
  g_clear_error (&self->error);
  gst_row_owner_unref (self->others);
  gst_row_owner_unref (self->spans);
  gst_row_owner_unref (self->scratch);
  g_free (self);
}

static GstRowExploder *
exploder_new (const GstRowExplosion *explosion, const GstRowBatch *batch)
{
  GstRowExploder *self = g_new0 (GstRowExploder, 1);

  gst_row_owner_init (&self->owner, sizeof *self, free_exploder);
  self->explosion = explosion;
  self->input = (GstRowBatch){ .view = explosion->view,
    .records = batch->records,
    .n_rows = batch->n_rows,
    .origin = batch->origin };
  self->counted = batch->origin.text;
  self->others = gst_row_block_new (0);
  self->spans = gst_row_block_new (0);
  self->scratch = gst_row_block_new (0);
  return self;
}

GstRowExploder *
gst_row_exploder_get (GstRowExplosion *explosion, const GstRowBatch *batch)
{
  GstRowExploder *self = gst_row_batch_use_stage (batch, &explosion->parent);

  /* The batch may have got its origin after the stage has run. */
  if (self != NULL &&
      (self->input.origin.text != batch->origin.text ||
          self->input.origin.has_numbered_records != batch->origin.has_numbered_records))
    g_clear_pointer (&self, gst_row_owner_unref);
  return self != NULL ? self : exploder_new (explosion, batch);
}

GstRowBatch *
gst_row_exploder_next (GstRowExploder *self, guint *row, GError **error)
{
  if (self->staged.length > 0)
    return g_queue_pop_head (&self->staged);
  if (self->error == NULL)
    return make_batch (self);
  *row = self->row;
  g_propagate_error (error, g_error_copy (self->error));
  return NULL;
}

gboolean
gst_row_exploder_is_done (const GstRowExploder *self)
{
  return self->staged.length == 0 && self->row == self->input.n_rows;
}

GstRowFieldSighting
gst_row_exploder_get_sighting (const GstRowExploder *self)
{
  return self->sighting;
}

/* The stage */

static gpointer
run_stage (const GstRowStage *stage, const GstRowBatch *batch, gconstpointer unused)
{
  const GstRowExplosion *explosion = (const GstRowExplosion *) stage;
  GstRowExploder *self;

  if (gst_row_batch_count_parts (batch) !=
      (explosion->view != NULL ? explosion->view->n_parts : 1))
    return NULL;
  self = exploder_new (explosion, batch);
  while (has_more_input (self) && self->owner.weight < MAX_STAGED_WEIGHT) {
    GstRowBatch *rows = make_batch (self);

    gst_row_stage_list_run (stage->results_list, rows);
    self->owner.weight += rows->owner.weight;
    g_queue_push_tail (&self->staged, rows);
  }
  return self;
}

static void
clear_explosion (gpointer explosion)
{
  GstRowExplosion *self = explosion;

  gst_row_schema_unref (self->schema);
  g_clear_pointer (&self->view, gst_row_view_unref);
  g_free (self->path);
}

GstRowExplosion *
gst_row_explosion_new (const GstRowBatch *like, guint column, const char *path,
    gboolean needs_list, GstRowStageList *results_list)
{
  const char *native = like->schema->columns[column].native_type;
  GstRowExplosion *self =
      gst_row_stage_new ((GstRowStage){ .run = run_stage, .results_list = results_list },
          sizeof *self, clear_explosion);

  self->schema = gst_row_schema_new_exploded (like->schema, column, path);
  gst_row_view_replace (&self->view, like->view);
  self->column = column;
  self->path = g_strdup (path);
  self->needs_list = needs_list;
  self->may_be_sql_array =
      native != NULL && g_regex_match_simple ("\\]$|:Array\\(", native, 0, 0);
  return self;
}
