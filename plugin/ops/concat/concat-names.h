/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which columns of stacked inputs are the same column: the match-names property. Two
 * columns of one input always stay apart. */
#pragma once

#include "ops/concat/concat.h"

typedef struct _GstRowConcatNames GstRowConcatNames;

GstRowConcatNames *gst_row_concat_names_new (const GstRowConcatOptions *options);
void gst_row_concat_names_free (GstRowConcatNames *self);

/* An input's schema @given, with each column under the name that it is stacked by.
 * @earlier is the answer for that input's previous schema, or NULL. */
GstRowSchema *gst_row_concat_names_match (
    GstRowConcatNames *self, const GstRowSchema *given, const GstRowSchema *earlier);
