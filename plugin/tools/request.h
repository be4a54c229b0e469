/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the command line asks for. */
#pragma once

#include "row/side.h"
#include "tools/flags.h"

/* Also one step of a join. Each step has all flags, and shares those of the whole run. */
struct _Request {
  const Verb *verb;
  GPtrArray *flags;
  GPtrArray *inputs; /* of strings; a further step's left one is NULL */
  Request *next;     /* the step after --then, or NULL */
};

/* @arguments come without the program's name. @self is usable even after a failure. */
gboolean request_parse (Request *self, char **arguments, GError **error);
void request_clear (Request *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Request, request_clear)

/* What was given for a flag, or NULL. The verb need not have that flag. */
const char *request_get (const Request *self, const char *name);
gboolean request_is_on (const Request *self, const char *name);
gboolean request_asks_for_help (const Request *self);

/* What was given for --left-NAME or --right-NAME, or NULL. */
const char *request_get_side (const Request *self, GstRowSide side, const char *name);

/* An input's name for a message, without any password. */
char *request_name_input (const Request *self, guint index);

/* Names a step in a message, by its right input. */
char *request_name_step (const Request *self);
