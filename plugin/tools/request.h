/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the command line asks for. */
#pragma once

#include "tools/flags.h"

typedef struct {
  const Verb *verb;
  GPtrArray *flags;
  GPtrArray *inputs; /* of strings in argv */
} Request;

/* @arguments come without the program's name. @self is usable even after a failure. */
gboolean request_parse (Request *self, char **arguments, GError **error);
void request_clear (Request *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Request, request_clear)

/* What was given for a flag, or NULL. The verb need not have that flag. */
const char *request_get (const Request *self, const char *name);
gboolean request_is_on (const Request *self, const char *name);
