/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The properties of the joins, which the sorter, the index and the SQL plugin share. */
#pragma once

#include "ops/concat/concat.h"
#include "ops/join/join-options.h"
#include "pads/element.h"

/* Over GstRowNotation. */
extern const GstRowOption gst_row_notation_options[];

/* Over GstRowKeyOptions, its notation included. */
extern const GstRowOption gst_row_key_options[];

/* Over GstRowMemoryOptions. */
extern const GstRowOption gst_row_memory_options[];

/* Over GstRowJoinOptions, without its key and memory members: for both joins, and for
 * each. */
extern const GstRowOption gst_row_join_options[];
extern const GstRowOption gst_row_merge_join_options[];
extern const GstRowOption gst_row_hash_join_options[];

/* Over GstRowConcatOptions. */
extern const GstRowOption gst_row_concat_options[];

/* The key of a single input, whose names are in the property @property. */
GstRowKeyer *gst_row_keyer_new_from_properties (const char *names, const char *property,
    const GstRowKeyOptions *options, GError **error);

/* A shallow copy of an element's @options that tells what the user has left unset. */
GstRowJoinOptions gst_row_element_settle_join_options (
    GstRowElement *element, const GstRowJoinOptions *options);
