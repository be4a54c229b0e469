/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A field, parsed for the loops that go through its values. */
#pragma once

#include "base/block.h"
#include "formats/arrow/arrow-field.h"

typedef struct _GstRowArrowNode GstRowArrowNode;
struct _GstRowArrowNode {
  GstRowArrowType type;
  GstRowArrowType index; /* into a dictionary, if an array has one */
  gboolean has_dictionary, is_required;
  /* In JSON, a struct is an object, unless no field has a name. A name that is repeated
   * gets _1, _2 and so on. */
  gboolean is_tuple;
  char *name;         /* in such an object */
  GstRowBlock *label; /* "name": */
  GstRowArrowNode *children;
  guint n_children;
};

/* @field has passed gst_row_arrow_field_check(). */
void gst_row_arrow_node_init (GstRowArrowNode *self, const GstRowArrowField *field);
void gst_row_arrow_node_clear (GstRowArrowNode *self);
