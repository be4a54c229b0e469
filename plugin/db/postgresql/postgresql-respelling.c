/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A cast may round, cut or guess without an error. These are the cases where it is known
 * to change only how a value is written. */
#include "db/postgresql/postgresql.h"

#define IS_SAME_NUMBER "CAST($text AS numeric) = CAST(CAST($stored AS text) AS numeric)"
#define COUNT_JSON_QUOTES(text) \
  "length(regexp_replace(" text ", E'\\\\\\\\.|[^\"]', '', 'g'))"

/* A pattern of type names, and a test of $text and $stored. */
static const struct {
  const char *types, *test;
} rules[] = {
  { "^(smallint|integer|bigint|numeric|real)$", IS_SAME_NUMBER },
  { "^double precision$",
      "abs($stored) < 1e15 AND $text ~ '" GST_ROW_DB_17_DIGITS "' OR " IS_SAME_NUMBER },
  { "^interval$", "$text !~ '[.][0-9]{6,}[1-9]' AND CAST($text AS interval) = $stored" },
  { "^money$", "CAST($text AS numeric) = CAST($stored AS numeric)" },
  { "^(date|timestamp with(out)? time zone)$",
      "$text ~ '" GST_ROW_DB_TIMESTAMP "' AND "
      "CAST($text AS timestamptz) = CAST($stored AS timestamptz)" },
  { "^time without time zone$",
      "$text ~ '" GST_ROW_DB_TIME "' AND CAST($text AS time) = $stored" },
  { "^bpchar$", "rtrim($text) = CAST($stored AS text)" },
  { "^(boolean|uuid)$", "TRUE" },
  { "^bytea$", "lower($text) = CAST($stored AS text)" },
  /* It drops a field whose name comes again. */
  { "^jsonb$",
      COUNT_JSON_QUOTES ("$text") " = " COUNT_JSON_QUOTES ("CAST($stored AS text)") },
};

char *
gst_row_postgresql_is_respelling (const char *type, const char *text, const char *stored)
{
  for (guint i = 0; i < G_N_ELEMENTS (rules); i++)
    if (g_regex_match_simple (rules[i].types, type, 0, 0))
      return gst_row_db_fill_in (rules[i].test, "text", text, "stored", stored, NULL);
  return g_strdup ("FALSE");
}
