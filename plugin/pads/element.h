/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The base class that does all scheduling. A subclass adds pad templates and option
 * tables, and opens the stream that it wraps; the pads of its "always" templates are made
 * for it.
 *
 * A row element downstream pulls from the pad "src", with the number of the next row as
 * the offset and the rows wanted as the size. For any other neighbour the element runs a
 * task that pushes. The task waits for the playing state unless something downstream has
 * to preroll, since an error before that state can hang gst-launch-1.0.
 *
 * An element that has no sink template is a source. One that has no source template is a
 * sink, whose task writes a GstRowTarget (see pads/job.h): the targets of a pipeline are
 * committed together, once all are written and no element has posted an error.
 */
#pragma once

#include "base/warning.h"
#include "pads/buffer.h"
#include "pads/inlet.h"
#include "pads/options.h"

#define GST_TYPE_ROW_ELEMENT (gst_row_element_get_type ())
G_DECLARE_DERIVABLE_TYPE (GstRowElement, gst_row_element, GST, ROW_ELEMENT, GstElement)

/* The first member of a producer of buffers that have times. */
typedef struct _GstRowTimedOutput GstRowTimedOutput;
struct _GstRowTimedOutput {
  /* A buffer or a gap event. NULL at the end, and NULL with @error set on a failure. */
  GstMiniObject *(*next) (
      GstRowTimedOutput *self, GCancellable *cancellable, GError **error);
  /* No more is needed. */
  void (*close) (GstRowTimedOutput *self);
  void (*free) (GstRowTimedOutput *self);
};

struct _GstRowElementClass {
  GstElementClass parent;

  /* A subclass sets exactly one of these. It is called as the element starts, and again
   * after a flush. It checks the options, which do not change until the element stops,
   * and must neither read nor block. */
  GstRowStream *(*open_rows) (GstRowElement *self, GError **error);
  GstRowOutput *(*open_bytes) (GstRowElement *self, GError **error);
  GstRowTarget *(*open_target) (GstRowElement *self, GError **error);
  GstRowTimedOutput *(*open_timed) (GstRowElement *self, GError **error);
};

/* For class_init(). @caps is NULL for any. */
void gst_row_element_class_add_pad (GstRowElementClass *klass, const char *name,
    GstPadDirection direction, GstPadPresence presence, const char *caps);

/* For class_init(): makes properties of @table, whose struct lies at @offset in the
 * instance. A class with other properties too overrides get_property() or set_property()
 * afterwards, and passes those with GST_ROW_OPTION_ID on to the functions below. */
void gst_row_element_class_add_options (
    GstRowElementClass *klass, const GstRowOption *table, gsize offset);

/* Likewise: gives an option of a parent class, which is no string, another default. */
void gst_row_element_class_override_default (
    GstRowElementClass *klass, const char *name, gint64 value);

#define GST_ROW_OPTION_ID 1

void gst_row_element_set_option (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec);
void gst_row_element_get_option (
    GObject *object, guint id, GValue *value, GParamSpec *pspec);

/* Whether the user has set the option, even if to its default. */
gboolean gst_row_element_was_set (GstRowElement *self, const char *option);

/* For request_new_pad(), while the element is stopped: adds a pad, or returns NULL if the
 * name is taken. The base class releases it. */
GstPad *gst_row_element_add_pad (
    GstRowElement *self, GstPadTemplate *templ, const char *name);

/* For the open functions: what comes through a sink pad, which then has to be linked. */
GstRowStream *gst_row_element_read_rows (GstRowElement *self, const char *pad_name);
GstRowReader *gst_row_element_read_bytes (GstRowElement *self, const char *pad_name);
GstRowStream *gst_row_element_read_frames (
    GstRowElement *self, const char *pad_name, GstRowFrameReader read_frame);

/* For the open functions: what has been read or written cannot be taken back, as with a
 * pipe. */
void gst_row_element_forbid_restart (GstRowElement *self);

/* For open_rows(): the stream checks something at its end, and so is read that far even
 * if "src" needs no more. */
void gst_row_element_require_end (GstRowElement *self);

/* Whether an EOS that is sent to this source is a good end. */
gboolean gst_row_element_may_end_early (GstRowElement *self);

/* For a source without an end of its own: cancelled when an EOS is to end it well. */
GCancellable *gst_row_element_get_ending (GstRowElement *self);

/* For a timed output, before it gives anything and once its first rows have come: the
 * segment to give, which is that of any media upstream, or else of the latest seek. */
GstSegment gst_row_element_settle_timing (GstRowElement *self, const char *caps);

/* A callback that posts warnings on the bus. */
GstRowWarnings gst_row_element_get_warnings (GstRowElement *self);

/* The same for errors, which fail the job: for code that has no caller to give one to. */
GstRowWarnings gst_row_element_get_failures (GstRowElement *self);

/* While the element is started. */
GstRowJob *gst_row_element_get_job (GstRowElement *self);

/* Whether a sink's latest run has succeeded. It can be asked after stopping, since a stop
 * may come too late to prevent the commit. */
gboolean gst_row_element_has_ended_well (GstRowElement *self);

/* Pushes rows on a source pad other than "src", and takes @batch. The base class ends
 * such a pad when the main stream ends, and reads the main stream to its end even if
 * "src" needs no more. */
gboolean gst_row_element_push_to_side_pad (
    GstRowElement *self, GstPad *pad, GstRowBatch *batch, GError **error);

/* For a sink that an application drives, which has open_rows(). Cancelling ends the run.
 * *@n_restarts is set to how many flushes came before the answer. */
GstRowBatch *gst_row_element_pull (GstRowElement *self, guint max_rows, guint *n_restarts,
    GCancellable *cancellable, GError **error);
void gst_row_element_close (GstRowElement *self);
