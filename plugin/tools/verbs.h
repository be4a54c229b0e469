/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The table of the command's verbs: join, concat and so on. */
#pragma once

#include <glib.h>

/* What a verb draws for a person in place of rows. */
typedef enum {
  VIEW_NONE,
  VIEW_DIFF,  /* on a terminal */
  VIEW_INPUT, /* always, so that it has no outputs */
} View;

typedef struct {
  const char
      *word; /* also the name of its element in the pipeline; NULL ends the table */
  const char *invocation; /* how it is typed */
  const char *operands;
  const char *factory;        /* its properties are the verb's flags */
  const char *sorted_factory; /* the element under --sorted, or NULL */
  guint min_inputs;
  guint max_inputs;
  const char *own_flags[10]; /* its optional flags from own_flags in flags.c */
  const char *heading;       /* above its flags */
  const char *purpose;
  const char *examples;
  View view;
} Verb;

/* The first verb is the default, and needs no word on the command line. */
extern const Verb verbs[];
