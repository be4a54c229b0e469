/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The description of a job, from which both its pipeline and its launch line are made:
 * a tree of operations, with sources and sinks on their pads. */
#pragma once

#include "tools/node.h"

struct _Plan {
  GPtrArray *operations; /* with the filters; the last gives the result */
  GPtrArray *steps;      /* each step's main operation */
  GPtrArray *sources;
  GPtrArray *sinks; /* the main one is first */
  gboolean has_database;
  gboolean is_viewed;    /* the sink is a rowsink, whose rows the command draws */
  gboolean is_on_server; /* it is one sqljoin, without sources or sinks */
};

/* Marks the flags that it uses, and fails if one that was given has no use. */
Plan *plan_new (const Request *request, GError **error);

/* Takes @join. */
Plan *plan_new_on_server (Node *join);

void plan_free (Plan *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Plan, plan_free)
