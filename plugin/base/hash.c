/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/hash.h"

#include <string.h>

const GstRowHashSeed *
gst_row_hash_seed (void)
{
  static GstRowHashSeed seed;
  static gsize chosen;

  if (g_once_init_enter (&chosen)) {
    /* Not the global generator, which an application may have seeded. */
    g_autoptr (GRand) random = g_rand_new ();

    for (guint i = 0; i < G_N_ELEMENTS (seed.words); i++) {
      seed.words[i] = (guint64) g_rand_int (random) << 32;
      seed.words[i] |= g_rand_int (random) | 1;
    }
    g_once_init_leave (&chosen, TRUE);
  }
  return &seed;
}

guint64
gst_row_hash_bytes (const char *bytes, gsize size, const GstRowHashSeed *seed)
{
  guint64 state = size;
  guint64 words[2];

  for (; size > sizeof words; size -= sizeof words, bytes += sizeof words) {
    memcpy (words, bytes, sizeof words);
    state = gst_row_hash_step (state, words, seed);
  }
  memset (words, 0, sizeof words);
  memcpy (words, bytes, size);
  return gst_row_hash_step (state, words, seed);
}
