/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Steps of a key in a database that is not UTF-8. Its encoding lacks most of the spaces
 * and letters that they name, or has no characters at all, so they work on the hex digits
 * of the text's UTF-8. */
#include "db/postgresql/postgresql.h"

#define HEX(text) "encode(convert_to(" text ", 'UTF8'), 'hex')"

static void
append_hex (GString *out, const char *bytes, const char *end)
{
  for (; bytes < end; bytes++)
    g_string_append_printf (out, "%02x", (guchar) *bytes);
}

char *
gst_row_postgresql_trim_in_hex (const char *text, const char *spaces)
{
  g_autoptr (GString) any = g_string_new (NULL);

  for (const char *at = spaces; *at != '\0'; at = g_utf8_next_char (at))
    append_hex (g_string_append (any, at > spaces ? "|" : ""), at, g_utf8_next_char (at));
  return g_strdup_printf ("convert_from(decode(regexp_replace(" HEX (
                              "%s") " COLLATE \"C\", "
                                    "'^(%s)+|(%s)+$', '', 'g'), 'hex'), 'UTF8')",
      text, any->str, any->str);
}

char *
gst_row_postgresql_fold_in_hex (const char *text)
{
  const GstRowDbFoldings *foldings = gst_row_db_get_foldings ();
  g_autoptr (GString) members = g_string_new (NULL);

  for (guint i = 0; foldings->from[i] != NULL; i++) {
    const char *from = foldings->from[i], *to = foldings->to[i];

    append_hex (
        g_string_append (members, i > 0 ? ",\"" : "\""), from, strchr (from, '\0'));
    append_hex (g_string_append (members, "\":\""), to, strchr (to, '\0'));
    g_string_append_c (members, '"');
  }
  /* The pattern also matches an empty text, which so does not become null. */
  return g_strdup_printf (
      "(SELECT string_agg(coalesce('{%s}'::jsonb ->> found[1], found[1]), '' ORDER BY place) "
      "FROM regexp_matches(" HEX ("%s") " COLLATE \"C\", '..(?:[89ab].)*|^$', 'g') "
                                        "WITH ORDINALITY AS letters (found, place))",
      members->str, text);
}
