/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A verb's flags. Most are made from the properties of its elements. */
#pragma once

#include <gst/gst.h>

#include "tools/verbs.h"

typedef struct {
  char *name;
  char letter; /* or 0 */
  Scope scope;
  const char *property; /* NULL if it is the command's own */
  GType type;           /* boolean, int64, double, string, or enum for choices */
  char *operand;        /* for the help; an enum's choices with bars between them */
  const char *help;
  char *fallback;             /* the value if it is not given, or NULL */
  gboolean overrides_default; /* the fallback is not the property's default */
  Subject subject;
  gboolean is_common;
  guint rank; /* its place in flag_table, or that of the table's end */

  char *value; /* as given, in a launch line's spelling, or NULL */
  gboolean is_used;
} Flag;

/* The plugins have to be started. */
GPtrArray *flags_new (const Verb *verb);

/* The flags of a further step of a join. Those that are not about that step alone are the
 * same Flags as in @first. */
GPtrArray *flags_new_for_step (const Verb *verb, const GPtrArray *first);

/* Both return NULL if there is none. */
Flag *flags_find (const GPtrArray *flags, const char *name);
Flag *flags_find_property (const GPtrArray *flags, Scope scope, const char *property);

/* @text is NULL for a switch without a value. */
gboolean flag_set (Flag *self, const char *text, GError **error);
