/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gives the NEON and the portable variant the same seeded texts. It links no GLib. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "simd/variants.h"

#define N_TEXTS 20000
#define MAX_SIZE 1200
#define ROOM (MAX_SIZE + 4 * GST_ROW_SIMD_CHUNK)

static const char *const pieces[] = { "a", "bcdefghijk", ",", ",", "\n", "\r\n",
  ",\"x,\n\"\"\",", "5\" ", "\xc3\xa9", "\xe5\xa4\xa7", "\xf0\x9f\x98\x80", "\\", " ",
  "12",
  /* Only some texts get these, which end a scan or fail a check. */
  "\"", "\r", "\t", "\x80", "\xed\xa0\x80", "\xe0\x80", "\xf4\x90" };

static gsize
make_text (char *text, unsigned *seed)
{
  gsize n_kinds = G_N_ELEMENTS (pieces) - (rand_r (seed) % 2 ? 7 : 0);
  gsize size = 0;

  for (gsize wanted = rand_r (seed) % MAX_SIZE; size < wanted;)
    size = stpcpy (text + size, pieces[rand_r (seed) % n_kinds]) - text;
  return size;
}

typedef struct {
  guint32 bounds[ROOM], line_ends[ROOM];
  GstRowCsvScan scan;
} Scanned;

static void
scan (const GstRowSimd *simd, const char *text, gsize size, Scanned *out)
{
  out->scan =
      (GstRowCsvScan){ text, size, ',', size % 2, size + 2, out->bounds, out->line_ends };
  simd->scan_csv (&out->scan);
}

static gboolean
scans_agree (const char *text, gsize size)
{
  static Scanned one, other;

  scan (&gst_row_simd_neon, text, size, &one);
  scan (&gst_row_simd_scalar, text, size, &other);
  return one.scan.n_bounds == other.scan.n_bounds &&
      one.scan.n_lines == other.scan.n_lines &&
      one.scan.bad_quote == other.scan.bad_quote &&
      one.scan.has_bare_cr == other.scan.has_bare_cr &&
      memcmp (one.bounds, other.bounds, one.scan.n_bounds * sizeof (guint32)) == 0 &&
      memcmp (one.line_ends, other.line_ends, one.scan.n_lines * sizeof (guint32)) == 0;
}

static gboolean
marks_agree (const char *text, gsize size)
{
  guint8 marks[4][GST_ROW_JSON_MARKS_SIZE (MAX_SIZE + GST_ROW_SIMD_CHUNK)] = { 0 };

  gst_row_simd_neon.scan_json (&(GstRowJsonScan){ text, size, marks[0], marks[1] });
  gst_row_simd_scalar.scan_json (&(GstRowJsonScan){ text, size, marks[2], marks[3] });
  return memcmp (marks[0], marks[2], sizeof marks[0]) == 0 &&
      memcmp (marks[1], marks[3], sizeof marks[1]) == 0;
}

static gboolean
checks_agree (const char *text, gsize size)
{
  const GstRowSimd *neon = &gst_row_simd_neon, *scalar = &gst_row_simd_scalar;

  return neon->is_utf8 (text, size) == scalar->is_utf8 (text, size) &&
      neon->count_byte (text, size, '\n') == scalar->count_byte (text, size, '\n');
}

int
main (void)
{
  static char text[ROOM];
  unsigned seed = 1;

  for (int i = 0; i < N_TEXTS; i++) {
    gsize size = make_text (text, &seed);

    if (!scans_agree (text, size) || !marks_agree (text, size) ||
        !checks_agree (text, size)) {
      printf ("The variants disagree on text %d.\n", i);
      return 1;
    }
  }
  printf ("The variants agree on %d texts.\n", N_TEXTS);
  return 0;
}
