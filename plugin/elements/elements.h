/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "pads/element.h"

#define GST_ROW_AUTHOR "The rowjoin authors"

GST_ELEMENT_REGISTER_DECLARE (csvdec);
GST_ELEMENT_REGISTER_DECLARE (csvenc);
GST_ELEMENT_REGISTER_DECLARE (jsonldec);
GST_ELEMENT_REGISTER_DECLARE (jsonlenc);
GST_ELEMENT_REGISTER_DECLARE (rowconcat);
GST_ELEMENT_REGISTER_DECLARE (rowfilesink);
GST_ELEMENT_REGISTER_DECLARE (rowfilesrc);
GST_ELEMENT_REGISTER_DECLARE (rowselect);
