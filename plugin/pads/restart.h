/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Flushes and seeks. Rows have no positions, so a branch starts again from its sources.
 *
 * Elements that pull from each other are a group, which restarts as one. Its driver is
 * the one that pulls for them all, with a task or for an application. A flush on any
 * pushed inlet begins a restart, and makes the group's other pushed inlets stale until
 * they have had a flush too. Those of rows and bytes are rewound to that end; media gets
 * its flush from the same seek, which is repeated if a group has to restart twice. */
#pragma once

#include "pads/element.h"

/* For a flush-start on @inlet of @element. Returns whether it has begun a restart, which
 * the caller then has to finish at the flush-stop. */
gboolean gst_row_restart_begin (
    GstRowElement *element, GstRowInlet *inlet, guint32 seqnum);
void gst_row_restart_finish (GstRowElement *element);

/* For a seek, and for GST_ROW_EVENT_REWIND. FALSE if they are refused. */
gboolean gst_row_restart_seek (GstRowElement *element, GstEvent *seek);
gboolean gst_row_restart_rewind (GstRowElement *element, guint32 seqnum);

/* Whether all sources of the element's group could start again. */
gboolean gst_row_restart_is_possible (GstRowElement *element);

/* @sink has had all the rows that it wants, so no flush restarts its group any more.
 * Fails if one already does. */
gboolean gst_row_restart_disable (GstRowElement *sink, GError **error);
