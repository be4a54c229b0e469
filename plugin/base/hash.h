/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Hashing with a secret seed, so that no input can be crafted to collide. */
#pragma once

#include <glib.h>

typedef struct {
  guint64 words[3];
} GstRowHashSeed;

/* Random, and the same throughout the process. */
const GstRowHashSeed *gst_row_hash_seed (void);

static inline guint64
gst_row_hash_fold (guint64 a, guint64 b)
{
  __uint128_t product = (__uint128_t) a * b;

  return (guint64) product ^ (guint64) (product >> 64);
}

/* Mixes 16 bytes into @state. */
static inline guint64
gst_row_hash_step (guint64 state, const guint64 words[2], const GstRowHashSeed *seed)
{
  guint64 mixed =
      gst_row_hash_fold (words[0] ^ seed->words[0], words[1] ^ seed->words[1]);

  return gst_row_hash_fold (mixed ^ state, seed->words[2]);
}

guint64 gst_row_hash_bytes (const char *bytes, gsize size, const GstRowHashSeed *seed);
