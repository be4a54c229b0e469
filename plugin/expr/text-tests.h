/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* like, ilike, contains(), starts_with(), ends_with() and regexp_matches(). */
#pragma once

#include "expr/instruction.h"

/* Replaces each of @count texts in @values with the truth of @test. @escapes may be NULL.
 * Fails without an error if @scratch has no more room. */
gboolean gst_row_test_texts (const GstRowInstruction *test, GstRowValue *values,
    const GstRowValue *patterns, const GstRowValue *escapes, guint count,
    GstRowScratch *scratch, GError **error);
