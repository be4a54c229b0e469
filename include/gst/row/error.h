/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <glib-object.h>

G_BEGIN_DECLS

/**
 * GstRowError:
 * @GST_ROW_ERROR_FAILED: a failure that no other code describes
 * @GST_ROW_ERROR_SETTINGS: a property is missing, malformed or contradicts another
 * @GST_ROW_ERROR_FORMAT: an input breaks the rules of its format
 * @GST_ROW_ERROR_ENCODING: an input is not valid in its character encoding
 * @GST_ROW_ERROR_COLUMN: a column is unknown, ambiguous or came too late
 * @GST_ROW_ERROR_VALUE: a cell is not the number or date that it has to be
 * @GST_ROW_ERROR_ORDER: an input that has to be sorted is not
 * @GST_ROW_ERROR_VALIDATE: a key repeats where the `validate` property forbids it
 * @GST_ROW_ERROR_LIMIT: an input is past a stated limit
 * @GST_ROW_ERROR_IO: reading or writing failed
 * @GST_ROW_ERROR_INCOMPLETE: an input was cut off before its end
 * @GST_ROW_ERROR_DATABASE: a database cannot be reached, or refused a statement
 * @GST_ROW_ERROR_UNSUPPORTED: a database cannot give the exact result, but a pipeline can
 *
 * Why a run failed. The message names the input, the line, the cause and the way out.
 */
typedef enum {
  GST_ROW_ERROR_FAILED,
  GST_ROW_ERROR_SETTINGS,
  GST_ROW_ERROR_FORMAT,
  GST_ROW_ERROR_ENCODING,
  GST_ROW_ERROR_COLUMN,
  GST_ROW_ERROR_VALUE,
  GST_ROW_ERROR_ORDER,
  GST_ROW_ERROR_VALIDATE,
  GST_ROW_ERROR_LIMIT,
  GST_ROW_ERROR_IO,
  GST_ROW_ERROR_INCOMPLETE,
  GST_ROW_ERROR_DATABASE,
  GST_ROW_ERROR_UNSUPPORTED,
} GstRowError;

#define GST_ROW_ERROR (gst_row_error_quark ())

GQuark gst_row_error_quark (void);

G_END_DECLS
