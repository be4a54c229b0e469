/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A cast may round, cut or guess without an error. These are the cases where it is known
 * to change only how a value is written. */
#include "db/postgresql/postgresql.h"

#define TIME "^[0-9]{1,2}:[0-9]{2}(:[0-5][0-9]([.][0-9]{1,6}0*)?)?$"
#define COUNT_JSON_QUOTES(text) \
  "length(regexp_replace(" text ", E'\\\\\\\\.|[^\"]', '', 'g'))"

/* A pattern of type names, and a test of $text and $stored. */
static const struct {
  const char *types, *test;
} rules[] = {
  { "^(smallint|integer|bigint|numeric|real|double precision)$",
      "CAST($text AS numeric) = CAST(CAST($stored AS text) AS numeric)" },
  { "^money$", "CAST($text AS numeric) = CAST($stored AS numeric)" },
  { "^(date|timestamp with(out)? time zone)$",
      "$text ~ '" GST_ROW_DB_TIMESTAMP "' AND "
      "CAST($text AS timestamptz) = CAST($stored AS timestamptz)" },
  { "^time without time zone$", "$text ~ '" TIME "' AND CAST($text AS time) = $stored" },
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
  for (guint i = 0; i < G_N_ELEMENTS (rules); i++) {
    g_auto (GStrv) pieces = NULL;

    if (!g_regex_match_simple (rules[i].types, type, 0, 0))
      continue;
    /* In one pass, since a column's name may have a $ too. */
    pieces = g_regex_split_simple ("\\$(text|stored)", rules[i].test, 0, 0);
    for (guint at = 1; at < g_strv_length (pieces); at += 2) {
      const char *sql = g_str_equal (pieces[at], "text") ? text : stored;

      g_free (pieces[at]);
      pieces[at] = g_strdup_printf ("(%s)", sql);
    }
    return g_strjoinv ("", pieces);
  }
  return g_strdup ("FALSE");
}
