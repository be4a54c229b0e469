/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/keys/cell-digest.h"

#include "row/key.h"
#include "value/date-parse.h"
#include "value/number-parse.h"
#include "value/text-cursor.h"

#define EACH_BYTE G_GUINT64_CONSTANT (0x0101010101010101)
#define DATE_DIGITS 8
#define MAX_WORD_DIGITS 19
#define JULIAN_DAY_OF_1970 719163

static const GstRowHashSeed seed = { { G_GUINT64_CONSTANT (0x13198a2e03707345),
    G_GUINT64_CONSTANT (0xa4093822299f31d1), G_GUINT64_CONSTANT (0x9e3779b97f4a7c15) } };

/* Sets @bits in each byte first. *@seen gets all bits of the text. */
static inline guint64
hash_text (GstRowCell cell, guint8 bits, guint64 *seen)
{
  guint64 state = cell.size;

  for (guint32 at = 0; at < cell.size; at += GST_ROW_KEY_HEAD_SIZE) {
    GstRowKey part = gst_row_key_make (cell.bytes + at, (gint32) (cell.size - at));

    *seen |= part.head[0] | part.head[1];
    part.head[0] |= bits * EACH_BYTE;
    part.head[1] |= bits * EACH_BYTE;
    state = gst_row_hash_step (state, part.head, &seed);
  }
  return state;
}

static guint64
hash_without_case (GstRowCell cell, GstRowBlock **scratch)
{
  guint64 seen = 0, hash = hash_text (cell, 'a' - 'A', &seen);
  g_autofree char *folded = NULL;

  if ((seen & 0x80 * EACH_BYTE) == 0 ||
      !g_utf8_validate_len (cell.bytes, cell.size, NULL))
    return hash;
  folded = g_utf8_casefold (cell.bytes, cell.size);
  cell.size = strlen (folded);
  cell.bytes = memcpy (gst_row_block_reserve (scratch, cell.size), folded, cell.size);
  return hash_text (cell, 'a' - 'A', &seen);
}

/* A date counts as the number 20250304, whichever of its last pairs is the month. */
static inline guint64
order_day_and_month (guint64 digits)
{
  guint64 month = digits / 100 % 100, day = digits % 100;

  return digits / 10000 * 10000 + MIN (month, day) * 100 + MAX (month, day);
}

/* A number counts by its significant digits, which no decimal mark changes. */
static inline guint64
reduce_digits (guint64 digits, gint64 n_digits, gint64 n_whole)
{
  if (n_whole == DATE_DIGITS && n_digits <= DATE_DIGITS) {
    for (; n_digits < DATE_DIGITS; n_digits++)
      digits *= 10;
    return order_day_and_month (digits);
  }
  while (digits != 0 && digits % 10 == 0)
    digits /= 10;
  return digits;
}

/* The fast path, for ids. */
static inline gboolean
read_integer (GstRowCell cell, guint *clues, guint64 *value)
{
  guint64 digits = 0;

  if (cell.size > MAX_WORD_DIGITS || *cell.bytes == '0')
    return FALSE;
  for (guint i = 0; i < cell.size; i++) {
    if (!gst_row_is_digit (cell.bytes[i]))
      return FALSE;
    digits = digits * 10 + (cell.bytes[i] - '0');
  }
  *clues |= GST_ROW_CLUE_NUMBER |
      (cell.size != DATE_DIGITS || digits % 10000 > 1231 ? GST_ROW_CLUE_NO_DATE : 0);
  *value = reduce_digits (digits, cell.size, cell.size);
  return TRUE;
}

static guint64
read_number (GstRowCell cell, guint *clues)
{
  const GstRowDecimalMark mark = *clues & GST_ROW_CLUE_COMMA ? GST_ROW_DECIMAL_MARK_COMMA
                                                             : GST_ROW_DECIMAL_MARK_POINT;
  GstRowNumber number;
  guint64 digits = 0;
  gint64 n_digits = 0;

  *clues |= GST_ROW_CLUE_NO_DATE;
  if (!gst_row_number_parse (&number, cell, mark, NULL, NULL) ||
      number.kind != GST_ROW_NUMBER_FINITE)
    return 0;
  for (gsize i = 0; i < number.size; i++)
    if (gst_row_is_digit (number.digits[i])) {
      digits = digits * 10 + (number.digits[i] - '0');
      n_digits++;
    }
  if (n_digits > number.exponent)
    *clues |= GST_ROW_CLUE_FRACTION;
  return reduce_digits (digits, n_digits, number.exponent);
}

static guint64
reduce_time (const GstRowDateTime *time, guint *clues)
{
  const gint64 moment = time->day * GST_ROW_SECONDS_A_DAY + time->second +
      (gint64) JULIAN_DAY_OF_1970 * GST_ROW_SECONDS_A_DAY;
  guint64 rest = moment % GST_ROW_SECONDS_A_DAY;
  GDate date;

  g_date_clear (&date, 1);
  g_date_set_julian (&date, CLAMP (moment / GST_ROW_SECONDS_A_DAY, 1, G_MAXINT32 / 128));
  for (gsize i = 0; i < time->fraction_size; i++)
    rest = rest * 11 + time->fraction[i];
  *clues |= GST_ROW_CLUE_NO_NUMBER | (rest != 0 ? GST_ROW_CLUE_TIME : 0);
  return order_day_and_month (g_date_get_year (&date) * 10000 +
             g_date_get_month (&date) * 100 + g_date_get_day (&date)) +
      (rest != 0 ? gst_row_digest_mix (rest) : 0);
}

/* @cell is trimmed, and not empty. */
static inline guint64
reduce (GstRowCell cell, guint *clues, GstRowBlock **scratch)
{
  GstRowDateTime time;
  guint64 value;

  if (read_integer (cell, clues, &value))
    return value;
  if (gst_row_date_time_parse_iso (&time, cell)) {
    *clues =
        GST_ROW_CLUE_DATE | (time.has_zone ? GST_ROW_CLUE_ZONED : GST_ROW_CLUE_ZONELESS);
    return reduce_time (&time, clues);
  }
  *clues = gst_row_cell_find_clues (cell);
  if (*clues & GST_ROW_CLUE_NUMBER)
    return read_number (cell, clues);
  if ((*clues & GST_ROW_CLUE_DATE) &&
      (gst_row_date_time_parse (&time, cell, GST_ROW_DATE_ORDER_DMY, NULL, NULL) ||
          gst_row_date_time_parse (&time, cell, GST_ROW_DATE_ORDER_MDY, NULL, NULL)))
    return reduce_time (&time, clues);
  *clues |= GST_ROW_CLUE_NO_NUMBER | GST_ROW_CLUE_NO_DATE;
  return hash_without_case (cell, scratch);
}

GstRowDigest
gst_row_cell_digest (GstRowCell cell, guint *clues, GstRowBlock **scratch)
{
  GstRowDigest digest;
  guint64 seen = 0;
  guint own = 0;

  cell = gst_row_cell_plain (cell, scratch);
  digest.identity = hash_text (cell, 0, &seen) | 1;
  if (cell.size > GST_ROW_MAX_SAMPLED_SIZE) {
    own = GST_ROW_CLUE_LONG | GST_ROW_CLUE_NO_NUMBER | GST_ROW_CLUE_NO_DATE;
    digest.hash = digest.identity;
  } else {
    cell = gst_row_cell_trim (cell);
    digest.hash = cell.size > 0 ? reduce (cell, &own, scratch) : G_MAXUINT64;
  }
  digest.hash = gst_row_digest_mix (digest.hash);
  *clues |= own;
  return digest;
}
