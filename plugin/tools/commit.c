/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/commit.h"

#include "io/file.h"
#include "pads/job.h"
#include "tools/interrupt.h"
#include "tools/stats.h"

typedef struct {
  GstRowTarget parent;
  Commit *commit;
} Step;

struct _Commit {
  Step before_sinks;
  Step after_sinks;
  GstRowJob *job;
  GstElement *join;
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
  g_autoptr (GstStructure) stats = NULL;
  g_autofree char *json = NULL;
  Text text = { { text_next } };
  gboolean is_written;

  g_object_get (self->join, "stats", &stats, NULL);
  json = stats_to_json (stats);
  text.block = gst_row_block_new (strlen (json));
  text.block->size = strlen (json);
  memcpy (text.block->data, json, text.block->size);
  is_written = gst_row_file_writer_write (self->report, &text.parent, NULL, error);
  g_clear_pointer (&text.block, gst_row_owner_unref);
  return is_written;
}

static gboolean
commit_before_sinks (GstRowTarget *target, GError **error)
{
  Commit *self = ((Step *) target)->commit;

  if (interrupt_is_pending ())
    return gst_row_fail (error, INCOMPLETE, "the run was interrupted.");
  return self->report == NULL || write_report (self, error);
}

static gboolean
commit_after_sinks (GstRowTarget *target, GError **error)
{
  Commit *self = ((Step *) target)->commit;

  return self->report == NULL || gst_row_file_writer_commit (self->report, error);
}

Commit *
commit_new (GstElement *pipeline, GstElement *join, const char *report, GError **error)
{
  GstRowFileWriter *writer = NULL;
  Commit *self;

  if (report != NULL && (writer = gst_row_file_writer_new (report, error)) == NULL)
    return NULL;

  self = g_new (Commit, 1);
  *self = (Commit){ { { .commit = commit_before_sinks }, self },
    { { .commit = commit_after_sinks }, self }, gst_row_job_enter (pipeline), join,
    writer };
  gst_row_job_add_target (self->job, &self->before_sinks.parent);
  return self;
}

/* The job commits in the order of adding. Neither step writes rows, so both are reported
 * as written at once, with one gst_row_job_commit() each. */
gboolean
commit_arm (Commit *self, GError **error)
{
  gst_row_job_add_target (self->job, &self->after_sinks.parent);
  if (!gst_row_job_commit (self->job, error))
    return FALSE;
  return gst_row_job_commit (self->job, error);
}

void
commit_free (Commit *self)
{
  gst_row_job_leave (self->job);
  g_clear_pointer (&self->report, gst_row_file_writer_free);
  g_free (self);
}
