/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/database-uri.h"

#include "base/error.h"
#include "support/rows.h"

typedef struct {
  const char *name;
  const char *text, *redacted;
  const char *table, *password;
  gboolean is_refused;
} Case;

static const Case cases[] = {
  { "plain", "postgresql://u@h:5432/db#s.t", "postgresql://u@h:5432/db#s.t", "s.t" },
  { "password", "postgresql://u:p%2Fw@h/db#t", "postgresql://u@h/db#t", "t", "p/w" },
  { "at-in-password", "clickhouse://u:p@w@h/db", "clickhouse://u@h/db", NULL, "p@w" },
  { "at-in-table", "clickhouse://u:pw@h:1/db#a@b", "clickhouse://u@h:1/db#a@b", "a@b",
      "pw" },
  { "at-in-parameter", "postgres://[::1]:1,h:2/db?user=a@b",
      "postgres://[::1]:1,h:2/db?user=a@b" },
  { "parameter", "postgresql://h/db?password=pw&a=1#t", "postgresql://h/db?a=1#t", "t",
      "pw" },
  { "last-parameter", "postgresql://h/db?a=1&password=pw", "postgresql://h/db?a=1", NULL,
      "pw" },
  { "key-password", "postgresql://h/db?sslpassword=pw", "postgresql://h/db" },
  { "token", "clickhouse://h/db?Access_Token=pw&a=1#t", "clickhouse://h/db?a=1#t", "t" },
  { "secret-and-key", "postgresql://h/db?oauth_client_secret=pw&scram_client_key=pw",
      "postgresql://h/db" },
  { "keys", "clickhouse://h/db?api-key=pw&secret_key=pw&passphrase=pw",
      "clickhouse://h/db" },
  { "token-after-table", "sqlite:a.db#t?token=pw", "sqlite:a.db#t?token=...",
      "t?token=pw" },
  { "key-file", "postgresql://h/db?sslkey=k&passfile=p",
      "postgresql://h/db?sslkey=k&passfile=p" },
  { "token-of-file", "duckdb:md:db?motherduck_token=pw#t", "duckdb:md:db#t", "t" },
  { "folder-like-token", "sqlite:token=1/a.db", "sqlite:token=1/a.db" },
  { "semicolons", "jdbc:sqlserver://h;user=u;Password={p;w}",
      "jdbc:sqlserver://h;user=u;Password=..." },
  { "slash-in-password", "postgresql://u:p/w@h/db", "postgresql://u@h/db",
      .is_refused = TRUE },
  { "marks-in-password", "postgresql://u:p#?w@h/db#t", "postgresql://u@h/db#t", "t",
      .is_refused = TRUE },
  { "bad-escape", "postgresql://u:p%w@h/db", "postgresql://u@h/db", .is_refused = TRUE },
  { "one-slash", "postgresql:/u:pw@h/db#t", "postgresql:/u@h/db#t", "t", "pw" },
  { "jdbc", "jdbc:postgresql://h/db?password=pw#t", "jdbc:postgresql://h/db#t", "t",
      "pw" },
  { "file", "duckdb:///a:b@c.duckdb#`x#y`", "duckdb:///a:b@c.duckdb#`x#y`", "`x#y`" },
};

static void
test_case (gconstpointer data)
{
  const Case *test = data;
  g_autofree char *redacted = gst_row_database_uri_redact (test->text);
  g_autofree char *table = NULL, *password = NULL;
  g_autofree char *uri = gst_row_database_uri_split (test->text, &table);
  g_autoptr (GError) error = NULL;
  g_autofree char *bare = gst_row_database_uri_take_password (uri, &password, &error);

  g_assert_true (gst_row_is_database_uri (test->text));
  g_assert_cmpstr (redacted, ==, test->redacted);
  g_assert_cmpstr (table, ==, test->table);
  g_assert_cmpstr (password, ==, test->password);
  if (test->is_refused)
    test_assert_error (error, SETTINGS, "postgresql://u@h/db: the password has");
  else if (password != NULL)
    g_assert_true (g_str_has_prefix (redacted, bare));
  else
    g_assert_cmpstr (bare, ==, uri);
}

static void
test_files (void)
{
  static const char *const names[] = { "orders.csv", "a#b.csv", "12:00.csv", "-",
    "file:///orders.csv", "./duckdb:x" };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    g_assert_false (gst_row_is_database_uri (names[i]));
}

static void
test_connection_strings (void)
{
  static const char *const texts[][2] = { { "host=h password = 'p w' user=u",
                                              "host=h password..." },
    { "Server=h;PWD=pw", "Server=h;PWD=..." },
    { "{\"token\": \"p\nw\"}", "{\"token\":..." }, { "", "" },
    { "\xff password:pw", "\xff password..." }, { "--password", "--password" } };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++) {
    g_autofree char *redacted = gst_row_database_uri_redact (texts[i][0]);

    g_assert_cmpstr (redacted, ==, texts[i][1]);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (const Case *test = cases; test < cases + G_N_ELEMENTS (cases); test++) {
    g_autofree char *path = g_strconcat ("/database-uri/", test->name, NULL);

    g_test_add_data_func (path, test, test_case);
  }
  g_test_add_func ("/database-uri/files", test_files);
  g_test_add_func ("/database-uri/connection-strings", test_connection_strings);
  return g_test_run ();
}
