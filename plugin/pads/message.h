/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Errors and warnings on the bus. */
#pragma once

#include <gst/gst.h>

/* @type is GST_MESSAGE_ERROR or GST_MESSAGE_WARNING. The details have the error's parts.
 */
GstMessage *gst_row_message_new (
    GstMessageType type, GstElement *source, const GError *error);

/* The error of either kind of message. */
GError *gst_row_message_dup_error (GstMessage *message);
