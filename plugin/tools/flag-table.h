/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The table of flags: the command's own, and what it adds to those that come from the
 * elements' properties. */
#pragma once

#include <glib.h>

/* The operand of a flag whose property is in nanoseconds. */
#define TIME_OPERAND "TIME"

/* What a flag applies to. */
typedef enum {
  SCOPE_OPERATION,
  SCOPE_INPUTS,
  SCOPE_LEFT,
  SCOPE_RIGHT,
  SCOPE_FILE_OUTPUTS,
  SCOPE_TABLE_OUTPUTS,
  SCOPE_RUN,
  N_SCOPES,
} Scope;

/* Where the help lists a flag, in this order. */
typedef enum {
  SUBJECT_UNSET,
  SUBJECT_KEYS,
  SUBJECT_OPERATION, /* under the verb's own heading */
  SUBJECT_RESULT,
  SUBJECT_OUTPUTS,
  SUBJECT_ASOF,
  SUBJECT_LIKENESS,
  SUBJECT_NOTATION,
  SUBJECT_READING,
  SUBJECT_ONE_SIDE, /* only named, since each is also a flag for reading */
  SUBJECT_WRITING,
  SUBJECT_TABLES,
  SUBJECT_MEMORY,
  SUBJECT_RUNNING,
  N_SUBJECTS,
} Subject;

/* Which verbs have a flag that is made from no property. */
typedef enum {
  OWN_NEVER,
  OWN_ALWAYS,
  OWN_WITH_OUTPUTS,
  OWN_IF_LISTED, /* in the verb's own_flags */
} Own;

/* All but the name is optional, and replaces what the flag has from its property. */
typedef struct {
  const char *name; /* NULL ends a list */
  Subject subject;
  const char *operand;
  const char *fallback;
  /* --help shows it up to the first semicolon or full stop. In a row with @own, it is not
   * for a property of the same name. */
  const char *help;
  gboolean is_common; /* so --help shows it, and not only --help-all */

  Own own;
  Scope scope;
  char letter;
} FlagRow;

/* In the help's order. A property needs no row: it then comes last in the subject of its
 * scope. */
extern const FlagRow flag_table[];
