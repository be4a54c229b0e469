/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "expr/condition.h"
#include "expr/evaluator.h"

struct _GstRowCondition {
  GstRowEvaluator *evaluator;
  GstRowEvaluation evaluation;
  GstRowPredicate *predicate; /* the latest that was asked for, or NULL */
};
