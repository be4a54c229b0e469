/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* rowfileconcat: a launch line's way to give a concatenation files. */
#include "base/setting-parse.h"
#include "elements/concat-element.h"
#include "elements/elements.h"
#include "io/location.h"

G_DECLARE_FINAL_TYPE (
    GstRowFileConcat, gst_row_file_concat, GST, ROW_FILE_CONCAT, GstRowConcatElement)

struct _GstRowFileConcat {
  GstRowConcatElement parent;
  char *locations;
  GstRowFileSource source;
};

G_DEFINE_FINAL_TYPE (GstRowFileConcat, gst_row_file_concat, GST_TYPE_ROW_CONCAT_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    rowfileconcat, "rowfileconcat", GST_RANK_NONE, gst_row_file_concat_get_type ());

static const GstRowOption own_options[] = {
  GST_ROW_OPTION_STRING ("locations", GstRowFileConcat, locations, NULL,
      "Files, folders, globs or pipes, comma-separated; one with a comma goes in backticks"),
  { NULL },
};

static GstRowStream *
open_rows (GstRowElement *element, GError **error)
{
  GstRowFileConcat *self = GST_ROW_FILE_CONCAT (element);
  g_autofree GstRowConcatInput *inputs = NULL;
  g_auto (GStrv) locations = NULL;
  guint count;

  if (self->locations == NULL) {
    gst_row_set_error (error, SETTINGS, "no file is named.\nSet {locations}.");
    return NULL;
  }
  if (!gst_row_location_check_list (self->locations, error) ||
      (locations = gst_row_parse_names (self->locations, "locations", error)) == NULL)
    return NULL;
  count = g_strv_length (locations);
  inputs = g_new (GstRowConcatInput, count);
  for (guint i = 0; i < count; i++)
    inputs[i] = (GstRowConcatInput){ NULL, &self->source, locations[i] };
  return gst_row_concat_element_open (&self->parent, inputs, count, error);
}

static void
gst_row_file_concat_class_init (GstRowFileConcatClass *concat_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (concat_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "Row file concatenator", "Source/File/Rows", "Stacks any number of files",
      GST_ROW_AUTHOR);
  gst_row_element_class_add_options (klass, own_options, 0);
  gst_row_file_source_add_options (klass, G_STRUCT_OFFSET (GstRowFileConcat, source));
  klass->open_rows = open_rows;
}

static void
gst_row_file_concat_init (GstRowFileConcat *self)
{
  self->source.owner = GST_ROW_ELEMENT (self);
}
