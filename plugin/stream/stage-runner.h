/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs a consumer's stages on the pool, for batches whose maker has not. */
#pragma once

#include "row/stage.h"
#include "stream/stream.h"

/* Gives the batches of @input, which it takes. It asks for them ahead only under bulk
 * demand, while they say that their source never waits, and if the consumer's stage says
 * that all will be read. An error is reported after the batches before it. */
GstRowStream *gst_row_stage_runner_new (GstRowStream *input);
