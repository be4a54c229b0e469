/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <gst/row/batch-builder.h>
#include <gst/row/batch.h>
#include <gst/row/buffer.h>
#include <gst/row/error.h>
#include <gst/row/index.h>
#include <gst/row/schema.h>
#include <gst/row/sink.h>
#include <gst/row/src.h>
