/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Ctrl-C and the other signals that end a run.
 *
 * They stay blocked and pending while the pipeline stops, so that it can remove what it
 * has begun, and then end the process as they would have.
 */
#pragma once

#include <gst/gst.h>

/* Call it before any thread starts. A signal posts an application message on @bus. */
void interrupt_watch (GstBus *bus);

gboolean interrupt_is_pending (void);

/* Does not return if a signal is pending. */
void interrupt_release (void);
