/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An input that waits for the pad of a demuxer, which may never appear. */
#pragma once

#include "pads/element.h"

/* Before any element of the pipeline runs: listens for no-more-pads, if an input of
 * @element is not linked yet. */
void gst_row_late_pads_watch (GstRowElement *element);

/* Fails the run if @element needs its inputs by now, and one can no longer be linked. */
void gst_row_late_pads_check (GstRowElement *element);
