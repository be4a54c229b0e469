/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Options as the elements' properties default to, for tests that run no element. */
#pragma once

#include "formats/csv/csv.h"
#include "ops/join/join-options.h"

#define GST_ROW_CSV_OPTIONS_DEFAULT \
  ((GstRowCsvOptions){ .header = TRUE, .skip_lines = GST_ROW_SKIP_LINES_AUTO })

#define GST_ROW_KEY_OPTIONS_DEFAULT \
  ((GstRowKeyOptions){ .null_keys = GST_ROW_BLANK_KEYS_SKIP })

#define GST_ROW_JOIN_OPTIONS_DEFAULT \
  ((GstRowJoinOptions){ .key = GST_ROW_KEY_OPTIONS_DEFAULT, \
      .suffix[GST_ROW_RIGHT] = GST_ROW_DEFAULT_RIGHT_SUFFIX, \
      .limit = GST_ROW_NO_LIMIT, \
      .build = GST_ROW_RIGHT, \
      .asof.exact_matches = TRUE })
