/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/commit.h"

#include "io/file.h"
#include "pads/left-out-output.h"
#include "tools/interrupt.h"
#include "tools/stats.h"

struct _Commit {
  GstRowTarget parent; /* of the report */
  GstRowJob *job;
  GstElement *pipeline;
  const Plan *plan;
  GstRowFileWriter *report;
};

typedef struct {
  GstRowOutput parent;
  GstRowBlock *block;
} Text;

static GstRowBlock *
text_next (GstRowOutput *output, GCancellable *cancellable, GError **error)
{
  return g_steal_pointer (&((Text *) output)->block);
}

static gboolean
write_report (Commit *self, GError **error)
{
  g_autofree char *json = stats_to_json (self->pipeline, self->plan);
  Text text = { { text_next } };
  gboolean is_written;

  text.block = gst_row_block_new (strlen (json));
  text.block->size = strlen (json);
  memcpy (text.block->data, json, text.block->size);
  is_written = gst_row_file_writer_write (self->report, &text.parent, NULL, error);
  g_clear_pointer (&text.block, gst_row_owner_unref);
  return is_written;
}

static gboolean
prepare_report (GstRowTarget *target, GError **error)
{
  Commit *self = (Commit *) target;

  return self->report == NULL ||
      (write_report (self, error) &&
          gst_row_check_left_out_output (self->job, target, self->report, error) &&
          gst_row_file_writer_prepare (self->report, error));
}

static gboolean
commit_report (GstRowTarget *target, GError **error)
{
  Commit *self = (Commit *) target;

  return self->report == NULL || gst_row_file_writer_commit (self->report, error);
}

static gboolean
disarm_interrupts (GError **error)
{
  return interrupt_disarm () ||
      gst_row_fail (error, INCOMPLETE, "the run was interrupted.");
}

Commit *
commit_new (
    GstElement *pipeline, const Plan *plan, const Request *request, GError **error)
{
  const char *report = request_get (request, "report");
  GstRowFileWriter *writer = NULL;
  Commit *self;

  if (report != NULL && (writer = gst_row_file_writer_new (report, error)) == NULL)
    return NULL;

  self = g_new (Commit, 1);
  *self = (Commit){ { .prepare = prepare_report,
                        .commit = commit_report,
                        .path = report,
                        .may_be_stacked = g_strcmp0 (request_get (request, "if-exists"),
                                              "replace") == 0 },
    gst_row_job_enter (pipeline), pipeline, plan, writer };
  gst_row_job_add_target (self->job, &self->parent);
  /* The first claim, which nothing can clash with yet. */
  if (writer != NULL && !gst_row_file_writer_is_direct (writer))
    gst_row_job_claim_whole (self->job, self, report, NULL, NULL);
  gst_row_job_set_precommit_hook (self->job, disarm_interrupts);
  return self;
}

/* The report has no rows to wait for, so it counts as written at once. */
gboolean
commit_arm (Commit *self, GError **error)
{
  return gst_row_job_commit (self->job, error);
}

void
commit_free (Commit *self)
{
  gst_row_job_leave (self->job);
  g_clear_pointer (&self->report, gst_row_file_writer_free);
  g_free (self);
}
