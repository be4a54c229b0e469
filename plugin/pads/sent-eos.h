/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An EOS that the application sends to a pipeline. It asks the sources to end early,
 * which must not pass for their real end unless the user says so. */
#pragma once

#include "pads/element.h"

/* While @element, which has the source flag and takes media, is started: has it get such
 * an EOS before any source does. */
void gst_row_sent_eos_watch (GstRowElement *element);
void gst_row_sent_eos_unwatch (GstRowElement *element);

/* For send_event() of an element with the source flag. */
void gst_row_sent_eos_take (GstRowElement *element);
