/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The list of elements that plugin.c registers. */
#pragma once

#include "pads/element.h"

#define GST_ROW_AUTHOR "The rowjoin authors"
#define GST_ROW_ORIGIN "The rowjoin source release"

/* The elements of the rowjoin plugin, except rowsrc and rowsink. */
#define GST_ROW_FOR_EACH_ELEMENT(F) \
  F (csvdec) \
  F (csvenc) \
  F (hashjoin) \
  F (jsonldec) \
  F (jsonlenc) \
  F (mergejoin) \
  F (rowapply) \
  F (rowconcat) \
  F (rowdiff) \
  F (rowfileconcat) \
  F (rowfilesink) \
  F (rowfilesrc) \
  F (rowgroup) F (rowkeys) F (rowselect) F (rowsort) F (rowtimedec) F (rowtimeenc)

#define GST_ROW_DECLARE_ELEMENT(name) GST_ELEMENT_REGISTER_DECLARE (name);
GST_ROW_FOR_EACH_ELEMENT (GST_ROW_DECLARE_ELEMENT)
