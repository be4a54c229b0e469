/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The table of what the command does. */
#pragma once

#include <glib.h>

typedef struct {
  const char
      *word; /* also the name of its element in the pipeline; NULL ends the table */
  const char *invocation; /* how it is typed */
  const char *operands;
  const char *factory;        /* its properties are the verb's flags */
  const char *sorted_factory; /* the element under --sorted, or NULL */
  guint min_inputs;
  guint max_inputs;
  const char *own_flags[4]; /* those that no property gives and not every verb has */
  const char *heading;      /* above its flags */
  const char *purpose;
  const char *examples;
} Verb;

/* The first needs no word on the command line. */
extern const Verb verbs[];
