/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finding the key: a row for each likely one, from one pass over the inputs. */
#pragma once

#include "base/warning.h"
#include "stream/stream.h"

/* The columns for two inputs. */
typedef enum {
  GST_ROW_KEYS_LEFT,
  GST_ROW_KEYS_RIGHT,
  GST_ROW_KEYS_LEFT_SHARE,
  GST_ROW_KEYS_RIGHT_SHARE,
  GST_ROW_KEYS_SHARES,
  GST_ROW_KEYS_LEFT_UNIQUE,
  GST_ROW_KEYS_RIGHT_UNIQUE,
  GST_ROW_KEYS_FLAGS,
} GstRowKeysColumn;

/* Takes @inputs. Without the right one, it gives the columns that are unique. */
GstRowStream *gst_row_keys_new (
    GstRowStream *inputs[2], const char *temp_dir, GstRowWarnings warnings);
