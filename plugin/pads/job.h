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
  /* The next two are called once every target of the pipeline is written and no element
   * has failed, perhaps on another sink's thread. All are prepared before any commits.
   *
   * Optional. Does all that can fail, and still changes nothing. A target without it may
   * well fail in its commit, and so commits before the others. */
  gboolean (*prepare) (GstRowTarget *self, GError **error);
  gboolean (*commit) (GstRowTarget *self, GError **error);
  /* Leaves things as they were unless it has committed. */
  void (*free) (GstRowTarget *self);

  /* Set by write(): the name of the file or table whose rows the commit would drop. */
  const char *replaced;
  gboolean lacks_rows; /* set by the base class, or by write() if there is no pad */

  /* By these an input is known to be the same: a file's path, or a table's kind of
   * database and name. Either may be NULL. */
  const char *path;
  const char *table;
  gboolean may_be_empty;   /* allow-empty */
  gboolean may_be_stacked; /* it may be among the inputs of a concatenation */
};

typedef struct _GstRowJob GstRowJob;

/* A reference to the pipeline of @element, or to itself if it is in none. */
GstObject *gst_row_find_top (GstElement *element);

GstRowJob *gst_row_job_enter (GstElement *element);
void gst_row_job_leave (GstRowJob *self);

/* A copy of the latest error that this thread holds, or else of the first that any
 * element of the pipeline posted, or NULL. */
GError *gst_row_job_dup_error (GstRowJob *self);

/* Says that @user reads @fd as the input named @input, or writes it if that is NULL.
 * @fd may be -1. Fails if one regular file would be
 * both read and written, since it would grow without end. */
gboolean gst_row_job_claim_file (
    GstRowJob *self, gpointer user, int fd, const char *input, GError **error);
/* Says that @user reads a member of the file at @path as the input named @input, or
 * replaces the file if that is NULL. Fails on both, since its other members would be
 * lost, unless the output's @path names a sheet. */
gboolean gst_row_job_claim_whole (
    GstRowJob *self, gpointer user, const char *path, const char *input, GError **error);
void gst_row_job_release_files (GstRowJob *self, gpointer user);

/* Whether the file with that @inode, which the folder or glob named @set has, is an
 * output. */
gboolean gst_row_job_leave_out_output (
    GstRowJob *self, guint64 device, guint64 inode, const char *set);
/* That name, if the output at @path has been left out of one, or NULL. */
char *gst_row_job_dup_set_of_output (GstRowJob *self, const char *path);

/* Notes that @fact holds for @subject, and returns for how many it does so far. */
guint gst_row_job_tally (GstRowJob *self, const char *fact, gconstpointer subject);

/* The user has said that rows which an EOS or a seek cuts short count as complete. */
void gst_row_job_allow_partial (GstRowJob *self);
gboolean gst_row_job_allows_partial (GstRowJob *self);

/* Keeps the latest seek that has reached a row element, even one that it refuses. */
void gst_row_job_note_seek (GstRowJob *self, GstEvent *seek);
/* Whether that seek has @seqnum and does not flush. */
gboolean gst_row_job_is_jump (GstRowJob *self, guint32 seqnum);
/* A new sequence number, for one more restart on account of the seek with @seqnum. */
guint32 gst_row_job_repeat_seek (GstRowJob *self, guint32 seqnum);
/* Whether @earlier is @seqnum, or that new number for it. */
gboolean gst_row_job_is_same_seek (GstRowJob *self, guint32 seqnum, guint32 earlier);
/* That seek with the new number, if this is @seqnum. Else NULL. */
GstEvent *gst_row_job_dup_repeated_seek (GstRowJob *self, guint32 seqnum);

/* @precommit_hook has the last word between preparing and committing. */
void gst_row_job_set_precommit_hook (
    GstRowJob *self, gboolean (*precommit_hook) (GError **error));

void gst_row_job_add_target (GstRowJob *self, GstRowTarget *target);
/* Unless it @is_replaced by one that is added next, no other target commits afterwards.
 */
void gst_row_job_remove_target (
    GstRowJob *self, GstRowTarget *target, gboolean is_replaced);

/* One more target is written. After the last, commits them all unless the run has failed.
 */
gboolean gst_row_job_commit (GstRowJob *self, GError **error);

/* From now on, the job's errors on this thread are appended to @messages instead of
 * posted, until this is called with NULL. An element that has read ahead can then pass on
 * the rows before an error, and only then have the pipeline stopped. */
void gst_row_job_hold_errors (GstRowJob *self, GQueue *messages);

/* In gst-launch-1.0, waits until the main loop runs: it hangs on an error that a
 * streaming thread posts before that. Other programs are not waited for. */
void gst_row_job_await_listener (GCancellable *cancellable);

/* Posts @error on the bus, unless the run has already failed. */
void gst_row_post_error (GstElement *element, const GError *error);

/* The same for an error after an element's last row. If it is held, it counts only once
 * the holder has got that far. */
void gst_row_post_error_if_reached (GstElement *element, const GError *error);
