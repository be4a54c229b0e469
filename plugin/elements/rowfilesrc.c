/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* rowfilesrc: the rows of a file or a pipe. */
#include "elements/elements.h"
#include "elements/file-source.h"

G_DECLARE_FINAL_TYPE (GstRowFileSrc, gst_row_file_src, GST, ROW_FILE_SRC, GstRowElement)

struct _GstRowFileSrc {
  GstRowElement parent;
  GstRowFileSource source;
};

G_DEFINE_FINAL_TYPE (GstRowFileSrc, gst_row_file_src, GST_TYPE_ROW_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    rowfilesrc, "rowfilesrc", GST_RANK_NONE, gst_row_file_src_get_type ());

static GstRowStream *
open_rows (GstRowElement *element, GError **error)
{
  const GstRowFileSource *source = &GST_ROW_FILE_SRC (element)->source;
  GstRowReader *file = gst_row_file_source_open (source, element, error);

  if (file == NULL)
    return NULL;
  return gst_row_file_source_decode (
      source, element, file, gst_row_element_get_warnings (element), error);
}

static void
gst_row_file_src_class_init (GstRowFileSrcClass *file_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (file_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Row file source",
      "Source/File/Rows", "Reads rows from a CSV, TSV, JSON Lines, Parquet or xlsx file",
      GST_ROW_AUTHOR);
  gst_row_element_class_add_pad (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_ROW_CAPS);
  gst_row_element_class_add_options (
      klass, gst_row_location_options, G_STRUCT_OFFSET (GstRowFileSrc, source.file));
  gst_row_file_source_add_options (klass, G_STRUCT_OFFSET (GstRowFileSrc, source));
  klass->open_rows = open_rows;
}

static void
gst_row_file_src_init (GstRowFileSrc *self)
{
}
