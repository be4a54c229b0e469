/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The table of the command's verbs: join, concat and so on. All that sets one apart from
 * the others is in its row. */
#pragma once

#include <gst/gst.h>
#include <json-glib/json-glib.h>

#include "tools/flag-table.h"

typedef struct _Outcome Outcome;
typedef struct _Plan Plan;
typedef struct _Request Request;

/* What a verb draws for a person in place of rows: on a terminal, or always if it has no
 * outputs. */
typedef struct {
  /* NULL if there is no view. The plan's sink is a rowsink. */
  gboolean (*run) (Plan *plan, const Request *request, Outcome *outcome, GError **error);
  /* Optional: whether the view deals with @warning, which is then not printed. @words is
   * its message in the command's words. */
  gboolean (*takes_warning) (Outcome *outcome, const GError *warning, const char *words);
} View;

/* For an element with the property stats. */
typedef struct {
  /* Says the counts on standard error. @prefix names the step, if there are several. */
  void (*summarize) (const GstStructure *stats, const char *prefix);
  /* Optional: adds to --report what is no plain count or truth value. */
  void (*report) (const GstStructure *stats, JsonObject *object);
  /* With the flag exit-code. */
  gboolean (*differ) (const GstStructure *stats);
} Statistics;

typedef struct {
  /* Also the name of its element in the pipeline. NULL ends the table. */
  const char *word;
  const char *invocation; /* how it is typed */
  const char *operands;
  const char *factory;        /* its properties are the verb's flags */
  const char *sorted_factory; /* the element under --sorted, or NULL */
  guint min_inputs;
  guint max_inputs;
  gboolean lacks_outputs;
  gboolean has_totals;     /* a rowgroup may follow its element: see totals.h */
  gboolean filters_inputs; /* --where is for each input, and not for the result */
  /* It has the flags of a rowselect after it, as far as it lacks them itself. */
  gboolean selects_result;
  gboolean sorts_only_by_on; /* so with --sorted, a table needs that flag */

  const char *own_flags[16];        /* its flags of those that are OWN_IF_LISTED */
  const char *hidden_properties[4]; /* of its element, which are no flags of it */
  const FlagRow *amendments;        /* or NULL; they go over the rows of flag_table */
  const char *heading;              /* above the flags of SUBJECT_OPERATION */
  const char *summary;              /* its line in the list of verbs */
  const char *purpose;
  const char *examples;
  const char *more_examples; /* or NULL; --help leaves them out */

  /* What messages call the element and, in those of --where, its rows. NULL leaves the
   * message's own words. */
  const char *operation_term;
  const char *result_term;

  View view;
  Statistics statistics;
} Verb;

/* The first verb is the default, and needs no word on the command line. */
extern const Verb verbs[];
