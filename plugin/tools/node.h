/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An element of a plan, with its settings and its link. */
#pragma once

#include "tools/request.h"

typedef struct {
  const char *property;
  char *value;
} Setting;

typedef struct _Node Node;
struct _Node {
  const char *factory;
  const Request *step; /* whose flags it has */
  Scope scope;         /* what it is to that step: an input, the operation or an output */
  GArray *settings;
  char *name;           /* an operation's, or NULL */
  const char *location; /* a source's or a sink's file or URI#table */
  /* The operation that takes its rows, or that gives a sink's, and that one's pad. The
   * last operation has none. */
  const Node *peer;
  char *pad;
};

Node *node_new (const char *factory, const Request *step, Scope scope);
void node_free (gpointer self);

void node_link (Node *self, const Node *peer, const char *pad);

/* Returns NULL if @property is not set. */
const char *node_get (const Node *self, const char *property);

/* Does nothing if @value is NULL. */
void node_set (Node *self, const char *property, const char *value);

/* Sets the properties that the step's flags of @scope stand for, but for those in
 * @except, and marks those flags as used. */
void node_apply (Node *self, Scope scope, const char *const *except);

/* Whether it writes a table with if-exists=upsert. */
gboolean node_upserts (const Node *self);
