/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The properties of the joins, which the sorter, the index and the SQL plugin share. */
#pragma once

#include "ops/concat/concat.h"
#include "ops/join/join-options.h"
#include "pads/element.h"

GType gst_row_bad_rows_get_type (void);

/* Members of GstRowNotation. */
extern const GstRowOption gst_row_select_options[]; /* GstRowSelectOptions */
extern const GstRowOption gst_row_notation_options[];
extern const GstRowOption gst_row_load_notation_options[]; /* without date-order */

/* Members of GstRowKeyOptions, its notation included. */
extern const GstRowOption gst_row_key_options[];
extern const GstRowOption gst_row_diff_key_options[]; /* null keys match */

/* For a member that is a string. */
extern const GstRowOption gst_row_drop_options[];

/* Members of GstRowMemoryOptions. */
extern const GstRowOption gst_row_memory_options[];

/* Members of GstRowJoinOptions, except key and memory: for both joins, for mergejoin
 * only, and for hashjoin only. */
extern const GstRowOption gst_row_join_options[];
extern const GstRowOption gst_row_merge_join_options[];
extern const GstRowOption gst_row_hash_join_options[];
extern const GstRowOption gst_row_streaming_join_options[]; /* both, but not SQL */

/* Of the first of those, the ones that name the key and spell its values. */
extern const GstRowOption gst_row_join_key_options[];
extern const GstRowOption gst_row_key_expression_options[];

/* Members of GstRowConcatOptions. */
extern const GstRowOption gst_row_concat_options[];
extern const GstRowOption gst_row_concat_source_options[]; /* not for SQL */

/* A keyer for a single input. @names is the value of the property called @property. */
GstRowKeyer *gst_row_keyer_new_from_properties (const char *names, const char *property,
    const GstRowKeyOptions *options, GError **error);

/* A shallow copy of an element's @options, with its _was_set members filled in, and with
 * key_type NULL unless the user has set it. */
GstRowJoinOptions gst_row_element_settle_join_options (
    GstRowElement *element, const GstRowJoinOptions *options);
