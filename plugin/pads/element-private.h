/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the files of the base class share.
 *
 * Lock order: a pad's stream lock, the flow lock, the object lock. Upstream's locks are
 * taken under the flow lock, by pulling; so nothing that another thread calls in order to
 * stop a pull may wait for the flow lock. */
#pragma once

#include "pads/element.h"

typedef struct {
  GstPad *src;             /* NULL in a sink */
  GHashTable *set_options; /* object lock */
  gboolean allow_gaps;     /* an option of the elements that take rows */

  /* Set while the element is started; object lock to change these. */
  GCancellable *cancellable;
  GPtrArray *inlets; /* the sink pads in use */
  GPtrArray *asides; /* the other source pads */
  GstRowJob *job;
  GstTask *task;
  gboolean has_task_ended; /* object lock, always */
  gint is_over;            /* atomic; the end or an error has been passed on */
  gint is_sink_at_end;     /* atomic */

  GRecMutex flow_lock; /* held while a request is served; guards what follows */
  GstRowStream *rows;
  GstRowOutput *bytes;
  GstRowTarget *target;
  GQueue held_errors; /* messages from upstream, until its rows before them are out */
  guint64 offset;
  gboolean was_refused; /* downstream ended the pushing, so it has not had all rows */
} GstRowElementPrivate;

GstRowElementPrivate *gst_row_element_get_private (GstRowElement *self);

void gst_row_element_init_options (GstRowElement *self);
void gst_row_element_clear_options (GstRowElement *self);

/* From any thread: makes the request that is being served, and all later ones, give up.
 */
void gst_row_element_interrupt (GstRowElement *self);

/* Posts EOS if this is a sink that has ended well. */
void gst_row_element_announce_end (GstRowElement *self);

GstFlowReturn gst_row_element_get_range (
    GstPad *pad, GstObject *parent, guint64 offset, guint size, GstBuffer **buffer);

/* Sets the state of the task, if there is one that has not been stopped. Starting a
 * stopped one again would leak its pool. */
void gst_row_element_set_task_state (GstRowElement *self, GstTaskState state);

/* One turn of the task, which holds the flow lock. */
void gst_row_element_loop (gpointer element);
