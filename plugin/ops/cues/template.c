/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/cues/template.h"

typedef struct {
  GString *text;
  char *name; /* of the column after the text, or NULL */
  guint column;
} Piece;

struct _GstRowTemplate {
  GArray *pieces;
};

static void
clear_piece (gpointer piece)
{
  g_string_free (((Piece *) piece)->text, TRUE);
  g_free (((Piece *) piece)->name);
}

static Piece *
add_piece (GstRowTemplate *self)
{
  g_array_append_vals (self->pieces, &(Piece){ g_string_new (NULL) }, 1);
  return &g_array_index (self->pieces, Piece, self->pieces->len - 1);
}

GstRowTemplate *
gst_row_template_parse (const char *text, GError **error)
{
  GstRowTemplate *self = g_new (GstRowTemplate, 1);
  g_autofree char *quoted = gst_row_quote (text, -1);
  const char *at = text, *end;
  Piece *piece;

  self->pieces = g_array_new (FALSE, FALSE, sizeof (Piece));
  g_array_set_clear_func (self->pieces, clear_piece);
  for (piece = add_piece (self); *at != '\0'; at++) {
    if (*at != '{' && *at != '}') {
      g_string_append_c (piece->text, *at);
    } else if (at[1] == *at) {
      g_string_append_c (piece->text, *at++);
    } else if (*at == '{' && (end = strchr (at, '}')) != NULL) {
      piece->name = g_strndup (at + 1, end - at - 1);
      piece = add_piece (self);
      at = end;
    } else {
      break;
    }
  }
  if (*at == '\0' && g_utf8_validate (text, -1, NULL))
    return self;
  gst_row_template_free (self);
  gst_row_set_error (error, SETTINGS,
      "{template=%s} %s.\nPut a column's name in braces, and double a brace that is text.",
      quoted, *at != '\0' ? "has a lone brace" : "is not UTF-8");
  return NULL;
}

void
gst_row_template_free (GstRowTemplate *self)
{
  g_array_unref (self->pieces);
  g_free (self);
}

gboolean
gst_row_template_bind (GstRowTemplate *self, const GstRowSchema *schema,
    const char *input, gboolean has_ended, GError **error)
{
  for (Piece *piece = (Piece *) self->pieces->data; piece->name != NULL; piece++)
    if (!gst_row_schema_resolve (schema, piece->name, input, &piece->column, error) ||
        (has_ended && piece->column == GST_ROW_NO_COLUMN &&
            !gst_row_schema_fail_unknown (schema, piece->name, input, error)))
      return FALSE;
  return TRUE;
}

void
gst_row_template_write (
    const GstRowTemplate *self, const GstRowBatch *batch, guint row, GstRowBlock **out)
{
  for (const Piece *piece = (const Piece *) self->pieces->data;; piece++) {
    gst_row_block_append (out, piece->text->str, piece->text->len);
    if (piece->name == NULL)
      return;
    if (piece->column < batch->schema->n_columns) {
      GstRowCell cell = gst_row_batch_cell (batch, row, piece->column);
      gsize size = gst_row_cell_unescape (cell, gst_row_block_reserve (out, cell.size));

      (*out)->size += size;
    }
  }
}
