/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The vector variants, one for each instruction set. */
#pragma once

#include "simd/simd.h"

/* Only gst_row_simd_list() knows which of these exist and run here. */
extern const GstRowSimd gst_row_simd_scalar;
extern const GstRowSimd gst_row_simd_avx2;
extern const GstRowSimd gst_row_simd_avx512;
extern const GstRowSimd gst_row_simd_neon;
