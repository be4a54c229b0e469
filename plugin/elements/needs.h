/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds what the elements after a source need of its rows. */
#pragma once

#include "expr/condition.h"
#include "formats/read-hints.h"
#include "pads/element.h"

/* For a new run of @source, which holds the hints until the next. */
GstRowReadHints *gst_row_find_needs (GstRowElement *source);

/* In rowselect.c. NULL unless @element is a rowselect with a good filter. */
GstRowCondition *gst_row_select_parse_where (GstElement *element);
