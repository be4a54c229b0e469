/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Noticing that an input's first object is no row, but wraps a list of them. */
#pragma once

#include "formats/text.h"

/* It starts as zeros. */
typedef struct {
  struct _GstRowJsonEnvelope *envelope;
  gsize at;
  guint n_steps;
  gboolean is_whole;
} GstRowJsonWrapper;

void gst_row_json_wrapper_clear (GstRowJsonWrapper *self);

/* @text is the input's start, and longer with each call. Returns FALSE if the answer
 * takes more text, or with @error set if the input is only such an object, or starts
 * with a large one. */
gboolean gst_row_json_wrapper_rule_out (
    GstRowJsonWrapper *self, const GstRowText *text, GError **error);
