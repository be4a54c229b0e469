/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the files of the job share. */
#pragma once

#include "pads/job.h"

struct _GstRowJob {
  guint n_members; /* jobs lock */
  GstObject *top;
  GstBus *bus;
  gulong preroll_handler;
  GError *error;             /* jobs lock */
  gboolean has_posted_error; /* jobs lock */
  GTree *inputs;             /* jobs lock */
  GArray *claims;            /* jobs lock */
  GHashTable *tallies;       /* jobs lock; from a fact to the set of its subjects */
  GstEvent *seek;            /* jobs lock */
  GstEvent *repeated_seek;   /* jobs lock */
  gint allows_partial;       /* atomic */

  GMutex commit_lock; /* taken before the jobs lock */
  GPtrArray *targets; /* commit_lock */
  guint n_unwritten;  /* commit_lock */
  guint n_replaced;   /* commit_lock; of those, the ones that are yet to be added again */
  gboolean was_halted;                         /* commit_lock; a target left early */
  gboolean (*precommit_hook) (GError **error); /* commit_lock */
};

extern GMutex gst_row_jobs_lock;

/* In job-claims.c */
GArray *gst_row_job_claims_new (void);

/* In job-inputs.c */
GTree *gst_row_job_inputs_new (void);
gboolean gst_row_job_check_replacing (
    GstRowJob *self, const GstRowTarget *target, GError **error);
