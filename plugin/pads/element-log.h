/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What each element logs, in a debug category with the name of its factory. */
#pragma once

#include "pads/element.h"

void gst_row_element_log_init (GstRowElement *self);

/* With the options that the user has set. */
void gst_row_element_log_start (GstRowElement *self);

void gst_row_element_log_columns (
    GstRowElement *self, const char *pad_name, const GstRowSchema *schema);

/* @error is NULL for a good end. */
void gst_row_element_log_end (GstRowElement *self, const GError *error);
