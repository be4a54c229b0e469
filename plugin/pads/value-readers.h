/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the columns of a source whose cells some element downstream may read as numbers
 * or dates, so that the source collects the evidence on those alone. */
#pragma once

#include "pads/element.h"

/* Takes @rows, which are about to leave by the pad "src" of @element. */
GstRowStream *gst_row_watch_for_value_readers (
    GstRowElement *element, GstRowStream *rows);
