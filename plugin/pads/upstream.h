/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a sink pad can find out about the elements that feed it. */
#pragma once

#include <gst/gst.h>

/* Whether a chain of others' elements leads to @pad from a source of that factory. */
gboolean gst_row_upstream_starts_at (GstPad *pad, const char *factory_name);

/* Whether a pull from @pad reaches a row element's main source pad, directly or through
 * filters that pass it on. No other source is asked for rows, since it would count bytes.
 */
gboolean gst_row_upstream_serves_rows (GstPad *pad);

/* Whether bytes can safely be pulled, which is only so from a regular file. */
gboolean gst_row_upstream_serves_bytes (GstPad *pad);

/* Whether the source feeds only this pad. Otherwise refusing buffers would cut off the
 * other branches of a tee. */
gboolean gst_row_upstream_is_exclusive (GstPad *pad);

/* The row element that @pad pulls from, or that pulls from @pad. Else NULL. */
GstElement *gst_row_pad_find_pull_partner (GstPad *pad);

/* Whether another's element is next to @pad. It needs the events of a stream even when it
 * is pulled from, and may drop buffers or end early. */
gboolean gst_row_pad_has_foreign_peer (GstPad *pad);

/* The pipeline of @element, and then all that is in it. */
GPtrArray *gst_row_pipeline_list_elements (GstElement *element);

/* Whether @element adds source pads as it runs, as a demuxer does. */
gboolean gst_row_adds_pads (GstElement *element);

/* Whether some element of the pipeline does. */
gboolean gst_row_upstream_may_appear (GstPad *pad);

gboolean gst_row_pipeline_has_appsrc (GstElement *element);

/* Whether a rowsrc or an appsrc feeds @pad. A GstPadForwardFunction. */
gboolean gst_row_upstream_has_application (GstPad *pad, gpointer unused);

/* Whether a live source without an end feeds @element. */
gboolean gst_row_upstream_is_live (GstElement *element);

/* The source's name for messages. */
char *gst_row_upstream_describe (GstPad *pad);

/* Whether upstream reads a regular file. */
gboolean gst_row_upstream_reads_file (GstPad *pad);

/* A new descriptor of the regular file that upstream reads, or -1. */
int gst_row_upstream_open_file (GstPad *pad);
