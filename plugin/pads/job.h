/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A job: what the row elements of one pipeline share between its start and its stop. It
 * knows the pipeline's first error, and commits the sinks together. */
#pragma once

#include <gio/gio.h>
#include <gst/gst.h>

#include "base/error.h"

/* A target is where a sink writes: a file or a table. Embed this as the first member. */
typedef struct _GstRowTarget GstRowTarget;
struct _GstRowTarget {
  /* Reads the whole input and does everything short of making the result visible. */
  gboolean (*write) (GstRowTarget *self, GCancellable *cancellable, GError **error);
  /* Called once every target of the pipeline is written and no element has failed,
   * perhaps on another sink's thread. */
  gboolean (*commit) (GstRowTarget *self, GError **error);
  /* Leaves things as they were unless it has committed. */
  void (*free) (GstRowTarget *self);
};

typedef struct _GstRowJob GstRowJob;

GstRowJob *gst_row_job_enter (GstElement *element);
void gst_row_job_leave (GstRowJob *self);

/* A copy of the first error that any element of the pipeline posted, or NULL. */
GError *gst_row_job_dup_error (GstRowJob *self);

void gst_row_job_add_target (GstRowJob *self, GstRowTarget *target);
void gst_row_job_remove_target (GstRowJob *self, GstRowTarget *target);

/* One more target is written. After the last, commits them all unless the run has failed.
 */
gboolean gst_row_job_commit (GstRowJob *self, GError **error);

/* Posts @error on the bus, unless it is the one that has already failed the run. */
void gst_row_post_error (GstElement *element, const GError *error);
