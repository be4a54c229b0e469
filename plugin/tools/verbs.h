/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The three things that rowjoin does. */
#pragma once

#include <glib.h>

typedef enum {
  COMMAND_JOIN,
  COMMAND_CONCAT,
  COMMAND_SORT,
  N_COMMANDS,
} CommandId;

typedef struct {
  CommandId id;
  const char *word;       /* also the name of its element in the pipeline */
  const char *invocation; /* how it is typed */
  const char *operands;
  const char *factory;
  guint min_inputs;
  guint max_inputs;
  const char *purpose;
  const char *examples;
} Command;

extern const Command commands[N_COMMANDS];
