/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each variant's is_utf8() against GLib's. */
#include "base/block.h"
#include "simd/simd.h"

#define TEXT_SIZE 1100

/* The bytes on either side of each boundary in UTF-8's rules. */
static const guchar edges[] = { 0x00, 0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc0,
  0xc1, 0xc2, 0xdf, 0xe0, 0xe1, 0xec, 0xed, 0xee, 0xef, 0xf0, 0xf1, 0xf3, 0xf4, 0xf5,
  0xff };

static gboolean
is_valid (const char *text, gsize size)
{
  const char *end = text + size;

  while (!g_utf8_validate_len (text, end - text, &text))
    if (*text++ != '\0')
      return FALSE;
  return TRUE;
}

static void
check (const char *text, gsize size)
{
  gboolean expected = is_valid (text, size);

  for (const GstRowSimd *const *simd = gst_row_simd_list (); *simd != NULL; simd++)
    if (!(*simd)->is_utf8 (text, size) != !expected)
      g_error ("%s is wrong about %zu bytes", (*simd)->name, size);
}

/* Every four of them, across the end of a chunk and at the end of the text. */
static void
test_edges (void)
{
  const guint n_edges = G_N_ELEMENTS (edges);
  char text[2 * GST_ROW_SIMD_CHUNK + GST_ROW_PADDING];

  for (guint choice = 0; choice < n_edges * n_edges * n_edges * n_edges; choice++) {
    gsize start = GST_ROW_SIMD_CHUNK - 4 + choice % 5;

    memset (text, 'a', sizeof text);
    for (guint i = 0, rest = choice; i < 4; i++, rest /= n_edges)
      text[start + i] = edges[rest % n_edges];
    check (text, start + 2 + choice % 7);
  }
}

static void
test_random (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  char text[TEXT_SIZE + GST_ROW_PADDING] = "";

  for (guint round = 0; round < 5000; round++) {
    int rarity = 1 << g_rand_int_range (random, 0, 11);
    gsize size = 0;

    while (size < TEXT_SIZE - 4) {
      gunichar character = g_rand_int_range (random, 0, rarity) > 0
          ? 'a'
          : g_rand_int_range (random, 0, 0x110000) >> g_rand_int_range (random, 0, 12);

      if (g_unichar_validate (character))
        size += g_unichar_to_utf8 (character, text + size);
    }
    check (text, size);
    check (text, g_rand_int_range (random, 0, size));
    text[g_rand_int_range (random, 0, size)] = edges[round % G_N_ELEMENTS (edges)];
    check (text, size);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/utf8/edges", test_edges);
  g_test_add_func ("/utf8/random", test_random);
  return g_test_run ();
}
