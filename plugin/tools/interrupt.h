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

/* From now on signals stay blocked and do nothing. Returns FALSE if one has come already.
 */
gboolean interrupt_disarm (void);

/* Does not return if a signal is pending, unless they are disarmed. */
void interrupt_release (void);
