/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An expression that is bound and compiled: a tree of instructions. It never changes, so
 * any number of threads may evaluate it. */
#pragma once

#include "expr/instruction.h"

/* How an expression's values are written. */
typedef struct {
  GstRowNotation literals; /* the quoted ones */
  GstRowNotation sides[2];
} GstRowNotations;

/* Those of the cells or texts of @node. */
GstRowNotation gst_row_notations_pick (
    const GstRowNotations *self, const GstRowNode *node);

typedef struct {
  GstRowOwner owner;
  guint n_sides;
  guint n_conventions;
  const char *property; /* for errors; the expression owns it */
  const GstRowInstruction *root;
  GstRowView *view; /* through which fields are read, or NULL */

  /*< private >*/
  GstRowNotations notations;
  GstRowScratch constants;
  guint n_instructions;
  GstRowInstruction instructions[]; /* one for each node */
} GstRowProgram;

/* How many conventions evaluating @expression needs, however it is bound. */
guint gst_row_program_count_conventions (const GstRowExpression *expression);

/* @expression has its types. @view is that of its only side's rows, or NULL. Fails on a
 * bad literal. */
GstRowProgram *gst_row_program_compile (const GstRowExpression *expression,
    const GstRowNotations *notations, GstRowView *view, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowProgram, gst_row_owner_unref)

static inline const GstRowInstruction *
gst_row_program_find (const GstRowProgram *self, const GstRowNode *node)
{
  return &self->instructions[node->index];
}
