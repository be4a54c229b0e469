/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses among the vector variants at run time. */
#include <gst/row/error.h>

#include "simd/variants.h"

static void
find_variants (const GstRowSimd **found)
{
#if defined(__x86_64__)
  if (__builtin_cpu_supports ("avx2") && __builtin_cpu_supports ("bmi") &&
      __builtin_cpu_supports ("bmi2") && __builtin_cpu_supports ("pclmul")) {
    if (__builtin_cpu_supports ("avx512bw") && __builtin_cpu_supports ("avx512vbmi2"))
      *found++ = &gst_row_simd_avx512;
    *found++ = &gst_row_simd_avx2;
  }
#elif defined(__aarch64__)
  *found++ = &gst_row_simd_neon;
#endif
  *found = &gst_row_simd_scalar;
}

const GstRowSimd *const *
gst_row_simd_list (void)
{
  static const GstRowSimd *variants[4];
  static gsize found;

  if (g_once_init_enter (&found)) {
    find_variants (variants);
    g_once_init_leave (&found, TRUE);
  }
  return variants;
}

const GstRowSimd *
gst_row_simd_choose (GError **error)
{
  const char *forced = g_getenv ("GST_ROW_SIMD");
  g_autoptr (GString) names = g_string_new (NULL);

  for (const GstRowSimd *const *variant = gst_row_simd_list (); *variant; variant++) {
    if (forced == NULL || *forced == '\0' || g_str_equal (forced, (*variant)->name))
      return *variant;
    g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : "", (*variant)->name);
  }
  g_set_error (error, GST_ROW_ERROR, GST_ROW_ERROR_SETTINGS,
      "GST_ROW_SIMD is \"%s\", which this CPU does not run.\nUnset it, or use one of: %s.",
      forced, names->str);
  return NULL;
}
