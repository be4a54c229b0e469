/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Noticing that an input's first object is no row, but wraps a list of them. */
#pragma once

#include "formats/text.h"

/* It starts as zeros. */
typedef struct {
  struct _GstRowJsonEnvelope *envelope;
  gsize at;
  gboolean is_whole;
} GstRowJsonWrapper;

void gst_row_json_wrapper_clear (GstRowJsonWrapper *self);

/* @text is the input's start, and longer with each call. Returns FALSE if the answer
 * takes more text, or with @error set if the input is only such an object. */
gboolean gst_row_json_wrapper_rule_out (
    GstRowJsonWrapper *self, const GstRowText *text, GError **error);

/* @text starts with a row that is longer than @limit. Sets @error and returns TRUE if
 * that seems to be such an object. */
gboolean gst_row_json_wrapper_explain_size (
    GstRowJsonWrapper *self, const GstRowText *text, guint64 limit, GError **error);
