/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What is made of a URL before any request. No case uses the network. */
#include "io/remote/address.h"

#include <gst/row/error.h>

#include "base/database-uri.h"
#include "base/url.h"
#include "io/location.h"

static void
test_redaction (void)
{
  static const char *const cases[][2] = {
    { "https://me:secret@host:8443/a.csv?sig=secret", "https://host:8443/a.csv" },
    { "HTTP://secret@[::1]:80/a.zip?secret#b.csv", "HTTP://[::1]:80/a.zip#b.csv" },
    { "https://host?secret", "https://host" },
    { "https://host/@me/a.csv?to=secret@x", "https://host/@me/a.csv" },
    { "https://me:se/cr?e#t@host/a.csv", "https://host/a.csv" },
    { "https://me:secret", "https://..." },
    { "https:/me:secret@host/a.csv?secret", "https:/host/a.csv" },
    { "s3://KEY:se/cret@lake/a.csv", "s3://lake/a.csv" },
    { "s3://lake/a.csv?s3_secret_access_key=secret", "s3://lake/a.csv" },
    { "s3://lake/ye?r=2025/part-?.csv", "s3://lake/ye?r=2025/part-?.csv" },
    { "what?.csv", "what?.csv" },
  };
  g_autofree char *list =
      gst_row_url_redact_list ("a?.csv,`http://h/b?s,s`, http://u:s,s@h/c,http://h/d?s");
  g_autofree char *database = gst_row_database_uri_redact ("sqlite:https://h/a.db?s#t");

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *shown = gst_row_url_redact (cases[i][0]);

    g_assert_cmpstr (shown, ==, cases[i][1]);
  }
  g_assert_cmpstr (database, ==, "sqlite:https://h/a.db#t");
  g_assert_cmpstr (list, ==, "a?.csv,`http://h/b`, http://h/c,http://h/d");
}

static void
test_members (void)
{
  static const char *const cases[][3] = {
    { "https://host/get?id=1#Sheet #2", "https://host/get?id=1", "Sheet #2" },
    { "s3://lake/order #1.zip#a.xlsx#B", "s3://lake/order #1.zip", "a.xlsx#B" },
    { "s3://lake/order#1.csv", "s3://lake/order#1.csv", NULL },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    const char *member;
    g_autofree char *url = gst_row_location_split (cases[i][0], &member);

    g_assert_cmpstr (url, ==, cases[i][1]);
    g_assert_cmpstr (member, ==, cases[i][2]);
  }
}

/* Leaves no AWS_ variable set but those in @list, which has spaces between them. */
static void
set_variables (const char *list)
{
  g_auto (GStrv) names = g_listenv ();
  g_auto (GStrv) items = g_strsplit (list, " ", 0);

  for (GStrv name = names; *name != NULL; name++)
    if (g_str_has_prefix (*name, "AWS_"))
      g_unsetenv (*name);
  for (GStrv item = items; *item != NULL; item++) {
    g_auto (GStrv) sides = g_strsplit (*item, "=", 2);

    g_setenv (sides[0], sides[1], TRUE);
  }
}

static void
test_requests (void)
{
  static const char *const cases[][3] = {
    { "", "https://u:p@host/a%20b?q=*#c", "https://host/a%20b?q=*" },
    { "", "s3://lake/a b+%=~.csv",
        "https://lake.s3.us-east-1.amazonaws.com/a%20b%2B%25%3D~.csv" },
    { "AWS_REGION= AWS_DEFAULT_REGION=eu-west-1", "s3://my.lake/a",
        "https://s3.eu-west-1.amazonaws.com/my.lake/a" },
    { "AWS_REGION=cn-north-1 AWS_DEFAULT_REGION=eu-west-1", "s3://lake/a",
        "https://lake.s3.cn-north-1.amazonaws.com.cn/a" },
    { "AWS_ENDPOINT_URL=http://all AWS_ENDPOINT_URL_S3=https://own:1/", "s3://lake//a",
        "https://own:1/lake//a" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstRowAddress) address = NULL;

    set_variables (cases[i][0]);
    address = gst_row_address_new (cases[i][1], NULL);
    g_assert_cmpstr (address->url, ==, cases[i][2]);
  }
}

static void
test_origins (void)
{
  static const char *const others[] = { "https://host:8/", "https://host.other/",
    "http://host/", "https://host@other/" };
  g_autoptr (GstRowAddress) address = gst_row_address_new ("https://u:p@host/a", NULL);

  g_assert_true (gst_row_address_has_origin_of (address, "https://HOST/b"));
  for (guint i = 0; i < G_N_ELEMENTS (others); i++)
    g_assert_false (gst_row_address_has_origin_of (address, others[i]));
}

static void
test_refusals (void)
{
  static const char *const cases[][3] = {
    { "", "https://me:se/cret@host/a", "Write / as %2F" },
    { "", "https:/host/a?cret", "with two slashes" },
    { "", "s3://KEY:se/cret@lake/a", "takes no login" },
    { "", "s3://lake/a/../b", "has . or .. in its key" },
    { "", "s3://lake", "does not name a bucket and a key" },
    { "AWS_SECRET_ACCESS_KEY=secret", "s3://lake/a", "Set both" },
    { "AWS_SESSION_TOKEN=secret\r", "s3://lake/a", "AWS_SESSION_TOKEN is malformed" },
    { "AWS_REGION=other.host/", "s3://lake/a", "AWS_REGION is malformed" },
    { "AWS_ENDPOINT_URL=host:9000", "s3://lake/a", "such as https://host:9000" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GError) error = NULL;

    set_variables (cases[i][0]);
    g_assert_null (gst_row_address_new (cases[i][1], &error));
    g_assert_error (error, GST_ROW_ERROR, GST_ROW_ERROR_SETTINGS);
    g_assert_nonnull (strstr (error->message, cases[i][2]));
    g_assert_null (strstr (error->message, "cret"));
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/address/redaction", test_redaction);
  g_test_add_func ("/address/members", test_members);
  g_test_add_func ("/address/requests", test_requests);
  g_test_add_func ("/address/origins", test_origins);
  g_test_add_func ("/address/refusals", test_refusals);
  return g_test_run ();
}
