/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/arrow/arrow-node.h"

#include "formats/jsonl/jsonl.h"

static void
name_children (GstRowArrowNode *self, const GstRowArrowField *field)
{
  g_autoptr (GstRowSchema) names = gst_row_schema_new (FALSE);
  g_autoptr (GstRowBlock) padded = gst_row_block_new (0);

  self->is_tuple = self->n_children > 0;
  for (guint i = 0; i < self->n_children; i++) {
    const char *name = gst_row_arrow_field_get_child (field, i)->name;
    GstRowArrowNode *child = &self->children[i];

    self->is_tuple &= *name == '\0';
    gst_row_schema_add (names, (GstRowColumn){ name }, NULL);
    child->name = g_strdup (names->columns[i].name);
    child->label = gst_row_block_new (0);
    padded->size = 0;
    gst_row_block_append (&padded, child->name, strlen (child->name));
    gst_row_json_append_string (
        (GstRowCell){ padded->data, padded->size, GST_ROW_SPELLING_TEXT }, &child->label);
    gst_row_block_append_byte (&child->label, ':');
  }
}

void
gst_row_arrow_node_init (GstRowArrowNode *self, const GstRowArrowField *field)
{
  const char index_format[] = { field->index_format, '\0' };
  g_autofree char *zone =
      gst_row_arrow_field_dup_metadata (field, GST_ROW_ARROW_LOCAL_ZONE_KEY);

  *self = (GstRowArrowNode){ .has_dictionary = field->has_dictionary,
    .is_required = field->is_required,
    .n_children = gst_row_arrow_field_count_children (field) };
  gst_row_arrow_type_parse (&self->type, field->format, field->metadata);
  if (zone != NULL && self->type.has_zone)
    self->type.local_zone = g_time_zone_new_identifier (zone);
  gst_row_arrow_type_parse (
      &self->index, *index_format != '\0' ? index_format : "i", NULL);
  self->children = g_new (GstRowArrowNode, self->n_children);
  for (guint i = 0; i < self->n_children; i++)
    gst_row_arrow_node_init (
        &self->children[i], gst_row_arrow_field_get_child (field, i));
  if (self->type.kind == GST_ROW_ARROW_STRUCT)
    name_children (self, field);
}

void
gst_row_arrow_node_clear (GstRowArrowNode *self)
{
  for (guint i = 0; i < self->n_children; i++)
    gst_row_arrow_node_clear (&self->children[i]);
  g_free (self->children);
  g_free (self->name);
  g_clear_pointer (&self->type.local_zone, g_time_zone_unref);
  g_clear_pointer (&self->label, gst_row_owner_unref);
}
