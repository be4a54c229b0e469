/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/arrow/arrow-import.h"

#include "base/error.h"
#include "formats/arrow/arrow-spell.h"
#include "formats/jsonl/jsonl.h"

#define READ_SIZE (256 << 10)
#define MAX_DEPTH 64

/* An ArrowSchema, parsed. */
typedef struct _Node Node;
struct _Node {
  GstRowArrowType type; /* with a dictionary, that of the indices */
  GstRowBlock *label;   /* "name": */
  Node *children;       /* with a dictionary, the one node of its values */
  gint64 n_children;
  gboolean has_dictionary;
};

struct _GstRowArrowImport {
  ArrowArrayStream stream;
  Node root;
  GArray *fields;
  const GstRowSimd *simd;

  ArrowArray batch;
  gint64 row; /* the next of the batch */
  guint64 n_rows;
  gboolean has_ended;

  GstRowBlock *out, *scratch;
  const char *fault; /* what is wrong with the last value */
};

/* Values */

static void
append_text (GstRowArrowImport *self, const char *text)
{
  gst_row_block_append (&self->out, text, strlen (text));
}

static gboolean
note_fault (GstRowArrowImport *self, const char *fault)
{
  self->fault = fault;
  return FALSE;
}

/* Arrow's buffers have no padding, so the text goes through a block. */
static gboolean
write_string (GstRowArrowImport *self, const char *bytes, gsize size, gsize n_replaced)
{
  char *text;

  if (size > GST_ROW_MAX_ROW_SIZE)
    return note_fault (self, "the text is longer than 256 MiB");
  text = gst_row_block_reserve (&self->scratch, size);
  if (size > 0)
    memcpy (text, bytes, size);
  if (!self->simd->is_utf8 (text, size))
    return note_fault (self, "the text is not valid UTF-8");
  self->out->size -= n_replaced;
  gst_row_json_append_string (
      (GstRowCell){ text, size, GST_ROW_SPELLING_TEXT }, &self->out);
  return TRUE;
}

static gboolean
get_bit (const guint8 *bits, gint64 slot)
{
  return bits[slot / 8] >> slot % 8 & 1;
}

static gboolean
is_null (const ArrowArray *array, gint64 slot)
{
  return array->null_count != 0 && array->buffers[0] != NULL &&
      !get_bit (array->buffers[0], slot);
}

static gint64
load_offset (const GstRowArrowType *type, const char *offsets, gint64 slot)
{
  return gst_row_arrow_load_integer (type, offsets + slot * type->width);
}

/* Returns where a list starts among its items, or a value in its buffer. */
static gint64
find_range (
    const GstRowArrowType *type, const ArrowArray *array, gint64 slot, gint64 *size)
{
  gint64 start;

  if (type->layout == GST_ROW_ARROW_FIXED) {
    *size = type->width;
    return slot * type->width;
  }
  start = load_offset (type, array->buffers[1], slot);
  *size = type->layout == GST_ROW_ARROW_VIEWS
      ? load_offset (type, array->buffers[2], slot)
      : load_offset (type, array->buffers[1], slot + 1) - start;
  return start;
}

static const char *
find_bytes (
    const GstRowArrowType *type, const ArrowArray *array, gint64 slot, gint64 *size)
{
  const char *values = array->buffers[type->layout == GST_ROW_ARROW_OFFSETS ? 2 : 1];
  GstRowArrowView view;

  if (type->layout != GST_ROW_ARROW_VIEWS) {
    gint64 start = find_range (type, array, slot, size);

    return *size > 0 ? values + start : "";
  }
  values += slot * sizeof view;
  memcpy (&view, values, sizeof view);
  *size = view.size;
  if (view.size <= GST_ROW_ARROW_INLINE_SIZE)
    return values + offsetof (GstRowArrowView, prefix);
  return (const char *) array->buffers[2 + view.buffer] + view.offset;
}

static gboolean write_value (
    GstRowArrowImport *self, const Node *node, const ArrowArray *array, gint64 index);

/* A key that is not text becomes its JSON, as text. */
static gboolean
write_entry (
    GstRowArrowImport *self, const Node *node, const ArrowArray *array, gint64 index)
{
  gsize start = self->out->size, size;

  if (!write_value (self, &node->children[0], array->children[0], array->offset + index))
    return FALSE;
  size = self->out->size - start;
  if (self->out->data[start] != '"' &&
      !write_string (self, self->out->data + start, size, size))
    return FALSE;
  append_text (self, ":");
  return write_value (
      self, &node->children[1], array->children[1], array->offset + index);
}

static gboolean
write_items (
    GstRowArrowImport *self, const Node *node, const ArrowArray *array, gint64 slot)
{
  gboolean is_map = node->type.kind == GST_ROW_ARROW_MAP;
  gint64 size, start = find_range (&node->type, array, slot, &size);

  append_text (self, is_map ? "{" : "[");
  for (gint64 i = 0; i < size; i++) {
    append_text (self, i > 0 ? "," : "");
    if (!(is_map ? write_entry : write_value) (
            self, node->children, array->children[0], start + i))
      return FALSE;
  }
  append_text (self, is_map ? "}" : "]");
  return TRUE;
}

/* Returns the number of the member that is at fault, or else -1. */
static gint64
write_members (
    GstRowArrowImport *self, const Node *node, const ArrowArray *array, gint64 slot)
{
  gst_row_block_append_byte (&self->out, '{');
  for (gint64 i = 0; i < node->n_children; i++) {
    const Node *child = &node->children[i];

    if (i > 0)
      gst_row_block_append_byte (&self->out, ',');
    gst_row_block_append (&self->out, child->label->data, child->label->size);
    if (!write_value (self, child, array->children[i], slot))
      return i;
  }
  gst_row_block_append_byte (&self->out, '}');
  return -1;
}

static gboolean
write_value (
    GstRowArrowImport *self, const Node *node, const ArrowArray *array, gint64 index)
{
  const GstRowArrowType *type = &node->type;
  gint64 slot = array->offset + index, size;
  const char *bytes;

  if (index < 0 || index >= array->length)
    return note_fault (self, "an index lies outside its array");
  if (type->kind == GST_ROW_ARROW_NULL || is_null (array, slot)) {
    append_text (self, "null");
    return TRUE;
  }
  if (type->kind == GST_ROW_ARROW_BOOLEAN) {
    append_text (self, get_bit (array->buffers[1], slot) ? "true" : "false");
    return TRUE;
  }
  if (type->kind == GST_ROW_ARROW_STRUCT)
    return write_members (self, node, array, slot) < 0;
  if (type->kind >= GST_ROW_ARROW_LIST)
    return write_items (self, node, array, slot);

  bytes = find_bytes (type, array, slot, &size);
  if (node->has_dictionary)
    return write_value (self, node->children, array->dictionary,
        gst_row_arrow_load_integer (type, bytes));
  if (type->kind == GST_ROW_ARROW_TEXT)
    return write_string (self, bytes, size, 0);
  return gst_row_arrow_spell (type, bytes, size, &self->out) ||
      note_fault (self, "the date or time is out of its type's range");
}

/* The schema */

static void
clear_node (Node *node)
{
  for (gint64 i = 0; i < node->n_children; i++)
    clear_node (&node->children[i]);
  g_free (node->children);
  g_clear_pointer (&node->label, gst_row_owner_unref);
}

static const char *
get_name (const ArrowSchema *schema)
{
  return schema->name != NULL ? schema->name : "";
}

static gboolean
fail_on_type (const char *format, GError **error)
{
  g_autofree char *quoted = gst_row_quote (format, -1);
  const char *name = quoted;

  if (g_str_has_prefix (format, "ti"))
    name = "interval";
  else if (g_str_has_prefix (format, "+u"))
    name = "union";
  else if (g_str_equal (format, "+r"))
    name = "run-end encoded";
  return gst_row_fail (error, UNSUPPORTED,
      "Arrow's type %s is not supported.\nCast the column first, for instance to text.",
      name);
}

static gboolean
parse_node (GstRowArrowImport *self, Node *node, const ArrowSchema *schema, guint depth,
    GError **error)
{
  g_autoptr (GBytes) metadata = gst_row_arrow_copy_metadata (schema->metadata);

  if (depth > MAX_DEPTH)
    return gst_row_fail (error, LIMIT, "it is nested more than %d deep.", MAX_DEPTH);
  if (!gst_row_arrow_type_parse (&node->type, schema->format, metadata))
    return fail_on_type (schema->format, error);
  if (!write_string (self, get_name (schema), strlen (get_name (schema)), 0))
    return gst_row_fail (error, FORMAT, "a name is not valid UTF-8.");
  append_text (self, ":");
  node->label = g_steal_pointer (&self->out);
  self->out = gst_row_block_new (0);

  node->has_dictionary = schema->dictionary != NULL;
  node->n_children = node->has_dictionary ? 1 : schema->n_children;
  node->children = g_new0 (Node, node->n_children);
  for (gint64 i = 0; i < node->n_children; i++) {
    const ArrowSchema *child =
        schema->dictionary != NULL ? schema->dictionary : schema->children[i];

    if (!parse_node (self, &node->children[i], child, depth + 1, error))
      return depth == 0 && gst_row_error_name_column (error, get_name (child));
  }
  return TRUE;
}

static const GstRowArrowType *
find_value_type (const Node *node)
{
  return node->has_dictionary ? find_value_type (node->children) : &node->type;
}

static void
add_field (GstRowArrowImport *self, const ArrowSchema *schema, const Node *node)
{
  gboolean is_nested = find_value_type (node)->kind >= GST_ROW_ARROW_LIST;
  GstRowArrowField field = { g_strdup (get_name (schema)), NULL, node->has_dictionary,
    gst_row_arrow_copy_metadata (is_nested ? NULL : schema->metadata) };

  while (schema->dictionary != NULL)
    schema = schema->dictionary;
  /* Only Polars reads its own integers of 128 bits. */
  field.format = g_strdup (schema->format[0] == '_' ? "d:38,0"
          : is_nested                               ? "u"
                                                    : schema->format);
  g_array_append_val (self->fields, field);
}

/* The stream */

static gboolean
fail_on_stream (GstRowArrowImport *self, int code, GError **error)
{
  const char *told = self->stream.get_last_error (&self->stream);
  g_autofree char *text = g_utf8_make_valid (told != NULL ? told : g_strerror (code), -1);

  return gst_row_fail (
      error, FAILED, "The frame's Arrow stream failed: %s", g_strchomp (text));
}

static gboolean
read_schema (GstRowArrowImport *self, GError **error)
{
  ArrowSchema schema = { 0 };
  int code = self->stream.get_schema (&self->stream, &schema);
  gboolean is_read;

  if (code != 0)
    return fail_on_stream (self, code, error);
  if (g_str_equal (schema.format, "+s"))
    is_read = parse_node (self, &self->root, &schema, 0, error);
  else
    is_read = gst_row_fail (error, FORMAT,
        "The Arrow stream is one column, not a table.\nMake a frame of it first.");
  for (gint64 i = 0; is_read && i < schema.n_children; i++)
    add_field (self, schema.children[i], &self->root.children[i]);
  gst_row_arrow_release (&schema);
  return is_read;
}

GstRowArrowImport *
gst_row_arrow_import_new (ArrowArrayStream *stream, GError **error)
{
  g_autoptr (GstRowArrowImport) self = g_new0 (GstRowArrowImport, 1);

  self->stream = *stream;
  stream->release = NULL;
  self->fields = gst_row_arrow_fields_new ();
  self->out = gst_row_block_new (0);
  self->scratch = gst_row_block_new (0);
  if ((self->simd = gst_row_simd_choose (error)) == NULL || !read_schema (self, error))
    return NULL;
  return g_steal_pointer (&self);
}

void
gst_row_arrow_import_free (GstRowArrowImport *self)
{
  gst_row_arrow_release (&self->batch);
  gst_row_arrow_release (&self->stream);
  clear_node (&self->root);
  g_array_unref (self->fields);
  gst_row_owner_unref (self->out);
  gst_row_owner_unref (self->scratch);
  g_free (self);
}

const GArray *
gst_row_arrow_import_get_fields (const GstRowArrowImport *self)
{
  return self->fields;
}

GstRowColumnType
gst_row_arrow_import_get_column_type (const GstRowArrowImport *self, guint column)
{
  return gst_row_arrow_type_to_column_type (
      find_value_type (&self->root.children[column]));
}

static gboolean
take_batch (GstRowArrowImport *self, GError **error)
{
  int code;

  gst_row_arrow_release (&self->batch);
  self->batch = (ArrowArray){ 0 };
  self->row = 0;
  if ((code = self->stream.get_next (&self->stream, &self->batch)) != 0)
    return fail_on_stream (self, code, error);
  self->has_ended = self->batch.release == NULL;
  return self->has_ended || self->batch.n_children == self->root.n_children ||
      gst_row_fail (error, FORMAT, "A batch of the Arrow stream has other columns.");
}

static gboolean
write_row (GstRowArrowImport *self, GError **error)
{
  gint64 slot = self->batch.offset + self->row++, column = -1;

  self->n_rows++;
  if (is_null (&self->batch, slot))
    append_text (self, "{}");
  else
    column = write_members (self, &self->root, &self->batch, slot);
  gst_row_block_append_byte (&self->out, '\n');
  if (column < 0)
    return TRUE;
  gst_row_set_error (error, VALUE, "%s.", self->fault);
  gst_row_error_name_column (
      error, g_array_index (self->fields, GstRowArrowField, column).name);
  return gst_row_error_locate (error, (GstRowPlace){ "The frame", self->n_rows }, ", ");
}

const GstRowBlock *
gst_row_arrow_import_read (GstRowArrowImport *self, GError **error)
{
  self->out->size = 0;
  while (!self->has_ended && self->out->size < READ_SIZE)
    if (!(self->row < self->batch.length ? write_row : take_batch) (self, error))
      return NULL;
  return self->out;
}
