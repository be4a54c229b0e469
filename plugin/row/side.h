/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The two inputs of a join. */
#pragma once

typedef enum {
  GST_ROW_LEFT,
  GST_ROW_RIGHT,
} GstRowSide;

static inline const char *
gst_row_side_name (GstRowSide side)
{
  return side == GST_ROW_LEFT ? "left" : "right";
}

/* For messages about an input that has no name. */
static inline const char *
gst_row_side_input_name (GstRowSide side)
{
  return side == GST_ROW_LEFT ? "the left input" : "the right input";
}
