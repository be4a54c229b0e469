/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What rowconcat and rowfileconcat share: the properties, and reading files without an
 * element in the pipeline for each. A bin's time grows with the square of its elements,
 * and each source holds its file. */
#pragma once

#include "elements/file-source.h"
#include "elements/join-properties.h"

#define GST_TYPE_ROW_CONCAT_ELEMENT (gst_row_concat_element_get_type ())
#define GST_ROW_CONCAT_ELEMENT(object) \
  G_TYPE_CHECK_INSTANCE_CAST (object, GST_TYPE_ROW_CONCAT_ELEMENT, GstRowConcatElement)

typedef struct {
  GstRowElement parent;
  GstRowConcatOptions options;

  /*< private >*/
  guint64 n_skipped; /* object lock */
} GstRowConcatElement;

typedef struct {
  GstRowElementClass parent;
} GstRowConcatElementClass;

GType gst_row_concat_element_get_type (void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowConcatElement, gst_object_unref)

/* A sink pad, or else a file. */
typedef struct {
  const char *pad_name;
  const GstRowFileSource *source; /* lasts until the element stops */
  const char *location;
  GstRowStream *rows; /* for gst_row_concat_element_stack(), in place of a pad's name */
  guint64 size;       /* by a listing, or 0 */
} GstRowConcatInput;

/* For open_rows(). */
GstRowStream *gst_row_concat_element_open (GstRowConcatElement *self,
    const GstRowConcatInput *inputs, guint n_inputs, GError **error);

/* In concat-files.c. Stacks single files and rows, which it takes, for any @element. */
GstRowStream *gst_row_concat_element_stack (GstRowElement *element,
    const GstRowConcatOptions *options, const GstRowConcatInput *inputs, guint n_inputs,
    GError **error);
