/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What value-key.c writes and measure.c reads back. */
#pragma once

enum {
  LEAD_ZERO = 0x80,
  LEAD_TINY = 0x81,
  LEAD_EXPONENT_ZERO = 0xb0,
  LEAD_HUGE = 0xfd,
  LEAD_INFINITE = 0xfe,
  LEAD_NAN = 0xff,
};

#define DAY_SIZE 5
#define SECOND_SIZE 7
