/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the files of the base class share.
 *
 * Lock order: a pad's stream lock, the flow lock, the object lock. Upstream's locks are
 * taken under the flow lock, by pulling; so nothing that another thread calls in order to
 * stop a pull may wait for the flow lock. */
#pragma once

#include "pads/element.h"

GST_DEBUG_CATEGORY_EXTERN (gst_row_element_debug);
#define GST_CAT_DEFAULT gst_row_element_debug

typedef struct {
  GstDebugCategory *category;
  GstPad *src;             /* NULL in a sink */
  GHashTable *set_options; /* object lock */
  /* Options of the elements that take rows. */
  gboolean allow_gaps;
  gboolean allow_partial;

  /* Set while the element is started; object lock to change these. */
  GCancellable *cancellable; /* a restart replaces it, under the flow lock too */
  GCancellable *ending;
  GPtrArray *inlets;    /* the sink pads in use */
  GPtrArray *side_pads; /* the other source pads */
  GstRowJob *job;
  GstTask *task;
  gboolean is_pulled_by_filter; /* set before the start */

  /* Under the object lock, always. */
  gboolean is_stopping;
  gboolean may_flow;      /* the state lets the task run */
  gboolean prerolls;      /* so does the paused one */
  gboolean is_restarting; /* between the two halves of a flush */
  guint n_restarts;       /* changes under the flow lock too */
  GCond restarted;
  guint32 restart_seqnum, seek_seqnum; /* of the latest of each */
  GstSegment segment;                  /* as the latest seek has set it */
  guint64 n_rows_given, n_rows_expected;

  /* Atomic. */
  gint is_over; /* the end or an error has been passed on */
  gint is_sink_at_end;
  gint has_flowed; /* its stream has been asked or closed */
  gint forbids_restart;
  gint requires_end;
  gint awaits_pad;          /* an input was not linked when it became ready */
  gint is_restart_disabled; /* a sink that wants no rows again */

  GRecMutex flow_lock; /* held while a request is served; guards what follows */
  GstRowStream *rows;
  GstRowOutput *bytes;
  GstRowTarget *target;
  GstRowTimedOutput *timed;
  GQueue held_errors; /* messages from upstream, until its rows before them are out */
  gconstpointer logged_schema; /* only compared */
  guint64 offset;
  gboolean was_refused; /* downstream ended the pushing, so it has not had all rows */
} GstRowElementPrivate;

GstRowElementPrivate *gst_row_element_get_private (GstRowElement *self);

void gst_row_element_init_options (GstRowElement *self);
void gst_row_element_clear_options (GstRowElement *self);

/* From any thread: makes the request that is being served, and all later ones, give up.
 */
void gst_row_element_interrupt (GstRowElement *self);

/* The same for this element alone. FALSE if it is stopped or was cancelled before. */
gboolean gst_row_element_cancel (GstRowElement *self);

/* Whether it reads or writes a pipe, or rows that an application pushes. */
gboolean gst_row_element_is_pipe (GstRowElement *self);

/* Posts EOS if this is a sink that has ended well. */
void gst_row_element_announce_end (GstRowElement *self);

GstFlowReturn gst_row_element_get_range (
    GstPad *pad, GstObject *parent, guint64 offset, guint size, GstBuffer **buffer);

gboolean gst_row_element_start (GstRowElement *self, gboolean has_task);
void gst_row_element_stop (GstRowElement *self);

/* Starts or pauses the task, as the element's state, its end and a restart call for. */
void gst_row_element_update_task (GstRowElement *self);

/* A copy of the inlets or the side pads. It is empty while the element is stopped. */
GPtrArray *gst_row_element_dup_pads (GstRowElement *self, GPtrArray *const *pads);

/* With the flow lock held: frees what the subclass has opened, and opens it. */
void gst_row_element_close_subclass (GstRowElement *self, gboolean is_restart);
gboolean gst_row_element_open_subclass (
    GstRowElement *self, guint32 seqnum, GError **error);

gboolean gst_row_element_handle_src_query (
    GstPad *pad, GstObject *parent, GstQuery *query);
gboolean gst_row_element_query (GstElement *element, GstQuery *query);

/* The answer to GST_ROW_QUERY_MEDIA or GST_ROW_QUERY_PARTIAL. */
gboolean gst_row_element_ask_inputs (GstRowElement *self, const char *name);

/* One turn of the task, which holds the flow lock. */
void gst_row_element_loop (gpointer element);
