/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* As in the JSON scanner, functions take the offset where something starts and return the
 * offset after it, or 0. */
#include "formats/arrow/arrow-nested.h"

#include "formats/arrow/arrow-parse.h"
#include "formats/arrow/json-cell.h"

typedef struct {
  GstRowJsonScanner scanner;
  GError *error;
} Parser;

static gsize take_nested (Parser *self, GstRowArrowBuilder *builder, gsize at);

static gboolean
add_cell (Parser *self, GstRowArrowBuilder *builder, GstRowCell cell)
{
  return gst_row_arrow_builder_add (builder, cell, NULL, &self->error) ||
      gst_row_arrow_fail_to_fit (&builder->node->type, cell, &self->error);
}

static gsize
take_value (Parser *self, GstRowArrowBuilder *builder, gsize at)
{
  const char first = self->scanner.scan.text[at];
  GstRowCell cell;

  if (builder->type.kind >= GST_ROW_ARROW_LIST && (first == '[' || first == '{'))
    return take_nested (self, builder, at);
  at = gst_row_json_scan_value (&self->scanner, at, 1, &cell);
  return at != 0 && at < self->scanner.scan.size && add_cell (self, builder, cell) ? at
                                                                                   : 0;
}

static gsize
take_entry (Parser *self, GstRowArrowBuilder *entries, gsize at)
{
  GstRowCell key;

  if ((at = gst_row_json_scan_name (&self->scanner, at, &key)) == 0 ||
      !add_cell (self, entries->children[0], key) ||
      (at = take_value (self, entries->children[1], at)) == 0)
    return 0;
  return gst_row_arrow_builder_close_nested (entries) ? at : 0;
}

/* Members are likely to come in their order, so the search starts at @index. */
static gsize
take_member (Parser *self, GstRowArrowBuilder *builder, gsize index, gsize at)
{
  g_autofree char *quoted = NULL;
  GstRowCell name;

  if ((at = gst_row_json_scan_name (&self->scanner, at, &name)) == 0)
    return 0;
  name = gst_row_cell_plain (name, &builder->bytes);
  for (guint i = 0; i < builder->n_children; i++) {
    GstRowArrowBuilder *child = builder->children[(index + i) % builder->n_children];

    if (child->length == builder->length && strlen (child->node->name) == name.size &&
        memcmp (child->node->name, name.bytes, name.size) == 0)
      return take_value (self, child, at);
  }
  quoted = gst_row_cell_describe (name);
  gst_row_set_error (&self->error, FORMAT,
      "the type has no field %s, or the value has it twice.", quoted);
  return 0;
}

static gsize
take_part (Parser *self, GstRowArrowBuilder *builder, gsize index, gsize at)
{
  if (builder->type.kind == GST_ROW_ARROW_LIST)
    return take_value (self, builder->children[0], at);
  if (builder->type.kind == GST_ROW_ARROW_MAP)
    return take_entry (self, builder->children[0], at);
  if (!builder->node->is_tuple)
    return take_member (self, builder, index, at);
  return index < builder->n_children ? take_value (self, builder->children[index], at)
                                     : 0;
}

static gboolean
add_missing_members (Parser *self, GstRowArrowBuilder *builder)
{
  for (guint i = 0; i < builder->n_children; i++)
    if (builder->children[i]->length == builder->length &&
        !add_cell (self, builder->children[i], GST_ROW_CELL_NULL))
      return FALSE;
  return TRUE;
}

static gsize
take_nested (Parser *self, GstRowArrowBuilder *builder, gsize at)
{
  GstRowJsonScanner *scanner = &self->scanner;
  const char *text = scanner->scan.text;
  const char *brackets =
      builder->type.kind == GST_ROW_ARROW_LIST || builder->node->is_tuple ? "[]" : "{}";

  if (text[at] != brackets[0])
    return 0;
  at = gst_row_json_skip_space (scanner, at + 1);
  for (gsize index = 0; text[at] != brackets[1]; index++) {
    if (index > 0 && text[at++] != ',')
      return 0;
    if ((at = take_part (self, builder, index, gst_row_json_skip_space (scanner, at))) ==
        0)
      return 0;
    at = gst_row_json_skip_space (scanner, at);
  }
  if (builder->type.kind == GST_ROW_ARROW_STRUCT && !add_missing_members (self, builder))
    return 0;
  return gst_row_arrow_builder_close_nested (builder) ? at + 1 : 0;
}

gboolean
gst_row_arrow_nested_add (GstRowArrowBuilder *self, GstRowCell cell, GError **error)
{
  Parser parser = { 0 };
  gsize end;

  gst_row_json_scanner_init_for_cell (&parser.scanner, cell, &self->json);
  end = take_nested (&parser, self, 0);
  gst_row_json_scanner_clear (&parser.scanner);
  if (parser.error != NULL)
    g_propagate_error (error, parser.error);
  return end == cell.size;
}
