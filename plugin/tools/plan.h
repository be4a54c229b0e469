/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The description of a job, from which both its pipeline and its launch line are made:
 * one operation, with sources and sinks on its pads. */
#pragma once

#include "tools/request.h"

typedef struct {
  const char *property;
  char *value;
} Setting;

typedef struct {
  const char *factory;
  GArray *settings;
  char *pad;            /* the operation's pad that it is linked to */
  const char *location; /* its file or URI#table */
} Node;

typedef struct {
  const char *name; /* of the operation */
  Node *operation;
  GPtrArray *sources;
  GPtrArray *sinks; /* the main one is first */
  gboolean has_database;
} Plan;

/* Marks the flags that it uses, and fails if one that was given has no use. */
Plan *plan_new (const Request *request, GError **error);

/* Makes a concatenation of many files one element, without sources. It gives the same
 * rows, but its list of files would be too long for one argument of a launch line. */
void plan_fold_files (Plan *self);

void plan_free (Plan *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Plan, plan_free)
