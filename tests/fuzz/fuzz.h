/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the fuzz targets share. A check that fails aborts, which libFuzzer reports. */
#pragma once

#include <stdint.h>

#include "support/rows.h"

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

/* Some bytes, and how to read them. */
typedef struct {
  const char *bytes;
  gsize size;
  GstRowParser *(*new_parser) (gconstpointer options);
  gconstpointer options;
  gboolean null_is_empty; /* the comparisons make no difference between the two */
} FuzzInput;

/* Checks that every SIMD variant, and reading @piece bytes at a time, give the same rows
 * and the same error. Returns whether there was no error. */
gboolean fuzz_check_readings (const FuzzInput *input, gsize piece);

/* Writes the rows of @input with @formatter, which it takes, and checks that they are the
 * same when read with @options. */
void fuzz_check_round_trip (
    const FuzzInput *input, GstRowFormatter *formatter, gconstpointer options);

/* Checks that @error is one of ours, and fit for a terminal. */
void fuzz_check_error (const GError *error);

/* Checks that the names and the cells are UTF-8. */
void fuzz_check_texts (const GstRowBatch *batch);
