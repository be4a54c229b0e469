/* Joins as data. Each case runs through mergejoin, and through hashjoin with either side
 * held and with none fitting its memory. The rows are given in the merge join's order. */
#include "support/joins.h"

#include "support/pipeline.h"

#define PEOPLE "id,name\n1,Ada\n2,Bo\n4,Di\n"
#define PETS "id,pet\n1,cat\n1,dog\n3,eel\n4,fox\n"
#define OWNERS "id,name\n1,Al\n3,Cy\n"
#define NO_PETS "id,pet\n"

#define FAILS(error_code, part) .code = GST_ROW_ERROR_##error_code, .message = part
#define DISORDER(part) FAILS (ORDER, part), .is_merge_only = TRUE

typedef struct {
  const char *name;
  const char *properties;
  const char *left, *right; /* an unquoted ~ is null, also in the output */
  const char *output;
  const char *warning;
  const char *message;
  GstRowError code;
  gboolean is_merge_only;
} Case;

static const Case cases[] = {
  { "how/inner", "on=id", PEOPLE, PETS, "id,name,pet\n1,Ada,cat\n1,Ada,dog\n4,Di,fox\n" },
  { "how/left", "on=id how=left", PEOPLE, PETS,
      "id,name,pet\n1,Ada,cat\n1,Ada,dog\n2,Bo,~\n4,Di,fox\n", "several partners" },
  { "how/right", "on=id how=right", PEOPLE, PETS,
      "id,name,pet\n1,Ada,cat\n1,Ada,dog\n3,~,eel\n4,Di,fox\n" },
  { "how/outer", "on=id how=outer", PEOPLE, PETS,
      "id,name,pet\n1,Ada,cat\n1,Ada,dog\n2,Bo,~\n3,~,eel\n4,Di,fox\n" },
  { "how/cross", "how=cross", "a\n2\n1\n", "b\ny\nx\n", "a,b\n2,y\n2,x\n1,y\n1,x\n" },
  { "how/left-semi", "on=id how=left-semi", PEOPLE, PETS, "id,name\n1,Ada\n4,Di\n" },
  { "how/right-semi", "on=id how=right-semi", PEOPLE, PETS,
      "id,pet\n1,cat\n1,dog\n4,fox\n" },
  { "how/left-anti", "on=id how=left-anti", PEOPLE, PETS, "id,name\n2,Bo\n" },
  { "how/right-anti", "on=id how=right-anti", PEOPLE, PETS, "id,pet\n3,eel\n" },

  { "cells/unchanged", "on=id", "id,a\n007,1.10\n", "id,b,c\n007,NA,\"x,\"\"y\"\"\n\"\n",
      "id,a,b,c\n007,1.10,NA,\"x,\"\"y\"\"\n\"\n" },

  { "overlap/warns", "on=id", PEOPLE, OWNERS, "id,name\n1,Al\n", "\"name\"",
      .is_merge_only = TRUE },
  { "overlap/right-wins", "on=id how=outer overlap=right-wins", PEOPLE, OWNERS,
      "id,name\n1,Al\n2,Bo\n3,Cy\n4,Di\n" },
  { "overlap/suffix", "on=id how=outer overlap=suffix", PEOPLE, OWNERS,
      "id,name,name_right\n1,Ada,Al\n2,Bo,~\n3,~,Cy\n4,Di,~\n" },
  { "overlap/suffix-all",
      "on=id how=right overlap=suffix-all left-suffix=_l right-suffix=_r", PEOPLE, OWNERS,
      "id_l,name_l,id_r,name_r\n1,Ada,1,Al\n~,~,3,Cy\n" },
  { "overlap/still-collides", "on=id overlap=suffix", "id,a,a_right\n1,x,y\n",
      "id,a\n1,z\n", "id,a,a_right,a_right_1\n1,x,y,z\n" },
  { "overlap/key-from-the-left", "on=id overlap=suffix key-type=number", "id\n007\n",
      "id\n7\n", "id\n007\n" },

  { "select/renames", "on=id select=\"right.pet as animal, left.*\"", PEOPLE, PETS,
      "animal,id,name\ncat,1,Ada\ndog,1,Ada\nfox,4,Di\n" },
  { "select/other-side-of-anti", "on=id how=left-anti select=\"left.name, right.pet\"",
      PEOPLE, PETS, "name,pet\nBo,~\n" },
  { "select/unknown", "on=id select=left.age", PEOPLE, PETS,
      FAILS (COLUMN, "left.csv: no column \"age\"") },

  { "indicator/outer", "on=id how=outer indicator=from", "id\n1\n2\n", "id\n2\n3\n",
      "id,from\n1,left_only\n2,both\n3,right_only\n" },
  { "indicator/with-select", "on=id how=left indicator=from select=left.name", PEOPLE,
      OWNERS, "name,from\nAda,both\nBo,left_only\nDi,left_only\n" },

  { "condition/pads", "on=id how=outer condition=\"right.pet = 'dog'\"", "id\n1\n4\n",
      PETS, "id,pet\n1,dog\n1,cat\n3,eel\n4,~\n4,fox\n" },
  { "condition/cross", "how=cross condition=\"left.a + 0 < right.b\"", "a\n9\n20\n",
      "b\n10\n30\n", "a,b\n9,10\n9,30\n20,30\n" },
  { "condition/malformed", "on=id condition=\"left.id >\"", PEOPLE, PETS,
      FAILS (SETTINGS, "\n  left.id >\n           ^") },
  { "condition/no-number", "on=id condition=\"left.name > 1\"", PEOPLE, PETS,
      FAILS (VALUE, "left column \"name\": \"Ada\" is not a number") },

  { "limit/cuts-a-group", "on=id limit=1", PEOPLE, PETS, "id,name,pet\n1,Ada,cat\n" },
  { "limit/zero-gives-the-columns", "on=id limit=0", "id,a\n1,p\n\"", "id,b\n1,x\n\"",
      "id,a,b\n" },

  { "validate/passes", "on=id validate=one-to-many how=left-semi", PEOPLE, PETS,
      "id,name\n1,Ada\n4,Di\n" },
  { "validate/nulls-may-repeat", "on=id validate=one-to-one empty-keys=skip",
      "id\n~\n~\n1\n", "id\n1\n", "id\n1\n" },
  { "validate/right", "on=id validate=many-to-one", PEOPLE, PETS,
      FAILS (VALIDATE, "right.csv: the key \"1\" appears more than once") },
  { "validate/left", "on=id validate=one-to-many", PETS, PEOPLE,
      FAILS (VALIDATE, "left.csv: the key \"1\" appears more than once") },
  { "validate/unmatched-rest", "on=id validate=one-to-one", "id\n1\n7\n8\n9\n9\n",
      "id\n1\n", FAILS (VALIDATE, "left.csv: the key \"9\"") },

  { "keys/several", "on=a,b", "a,b,l\na,bc,1\nab,c,2\n", "b,a,r\nc,ab,3\n",
      "a,b,l,r\nab,c,2,3\n" },
  { "keys/named-differently", "left-on=id right-on=owner how=right", PEOPLE,
      "owner\n2\n3\n", "id,name,owner\n2,Bo,2\n~,~,3\n" },
  { "keys/odd-name", "on=\"`a,b`\"", "\"a,b\",l\n1,x\n", "\"a,b\",r\n1,y\n",
      "\"a,b\",l,r\n1,x,y\n" },
  { "keys/number", "left-on=a right-on=b key-type=number", "a\n007\n10\n",
      "b\n7.0\n9\n10\n", "a,b\n007,7.0\n10,10\n" },
  { "keys/date", "left-on=a right-on=b key-type=date", "a\n2025-03-01\n",
      "b\n2025-03-01T23:00:00-05:00\n", "a,b\n2025-03-01,2025-03-01T23:00:00-05:00\n" },
  { "keys/timestamp", "left-on=a right-on=b key-type=timestamp", "a\n2025-03-01T12:00Z\n",
      "b\n2025-03-01T13:00+01:00\n", "a,b\n2025-03-01T12:00Z,2025-03-01T13:00+01:00\n" },
  { "keys/trim-and-case", "left-on=a right-on=b trim=true ignore-case=true",
      "a\n Stra\u00dfe\n", "b\nSTRASSE \n", "a,b\n Stra\u00dfe,STRASSE \n" },
  { "keys/blank-as-asked", "on=k empty-keys=match", "k,l\n~,1\n,2\n", "k,r\n~,3\n,4\n",
      "k,l,r\n,2,4\n" },
  { "keys/empty-skipped", "on=k empty-keys=skip", "k,l\n~,1\n,2\n", "k,r\n~,3\n,4\n",
      "k,l,r\n", "no rows matched" },
  { "keys/all-null", "on=k empty-keys=match", "k,l\n~,1\n", "k,r\n~,3\n", "k,l,r\n",
      "null-keys=match" },
  { "keys/null-matches", "on=k null-keys=match empty-keys=match", "k,l\n~,1\n,2\n",
      "k,r\n~,3\n,4\n", "k,l,r\n~,1,3\n,2,4\n" },
  { "keys/null-matches-empty", "on=k null-keys=match empty-keys=skip overlap=right-wins",
      "k,l\n~,1\n", "k,r\n,4\n", "k,l,r\n,1,4\n" },
  { "keys/skipped-anywhere", "on=k how=left empty-keys=skip", "k,l\n~,1\na,2\n~,3\na,4\n",
      "k,r\na,5\n~,6\n", "k,l,r\n~,1,~\n~,3,~\na,2,5\na,4,5\n" },
  { "keys/no-number", "on=id key-type=number", PEOPLE, "id\n1\nn/a\n",
      FAILS (VALUE, "right.csv, line 3, column \"id\": \"n/a\" is not a number") },
  { "keys/unknown", "on=name", PEOPLE, PETS,
      FAILS (COLUMN, "right.csv: no column \"name\"") },

  { "settings/no-key", "", PEOPLE, PETS, FAILS (SETTINGS, "Set on=...") },
  { "settings/half-a-key", "left-on=id", PEOPLE, PETS, FAILS (SETTINGS, "right-on=...") },
  { "settings/key-twice", "on=id left-on=id", PEOPLE, PETS,
      FAILS (SETTINGS, "given twice") },
  { "settings/key-counts", "left-on=id,name right-on=id", PEOPLE, PETS,
      FAILS (SETTINGS, "names 2 columns, but right-on=... names 1") },
  { "settings/cross-with-key", "on=id how=cross", PEOPLE, PETS,
      FAILS (SETTINGS, "takes no key") },
  { "settings/cross-validated", "how=cross validate=one-to-one", PEOPLE, PETS,
      FAILS (SETTINGS, "no key for validate") },
  { "settings/semi-selects-other-side", "on=id how=left-semi select=right.pet", PEOPLE,
      PETS, FAILS (SETTINGS, "right.pet") },
  { "settings/negative-limit", "on=id limit=-2", PEOPLE, PETS,
      FAILS (SETTINGS, "limit=-2") },
  { "settings/no-size", "on=id memory-limit=lots", PEOPLE, PETS,
      FAILS (SETTINGS, "memory-limit=\"lots\" is not a size"), .is_merge_only = TRUE },

  { "order/numbers", "on=k", "k\n9\n10\n", "k\n9\n",
      DISORDER (
          "left.csv, line 3: not sorted by \"k\": \"10\" comes after \"9\".\n"
          "These keys look like numbers: set key-type=number, or sort with rowsort.") },
  { "order/dates", "on=k", "k\n12/31/2024\n01/13/2025\n", "k\nz\n",
      DISORDER ("key-type=date") },
  { "order/text", "on=k key-type=number", "k\n10\n9\n", "k\n9\n",
      DISORDER ("key-type=text") },
  { "order/case-blind", "on=k", "k\nz\n", "k\na\nB\n", DISORDER ("ignore-case=true") },
  { "order/spaces", "on=k", "k\na\n b\n", "k\nz\n", DISORDER ("trim=true") },
  { "order/locale", "on=k", "k\n\u00e9a\neb\n", "k\nz\n", DISORDER ("LC_ALL=C") },
  { "order/none-at-all", "on=k", "k\nb\na\n", "k\nz\n", DISORDER ("use hashjoin") },
  { "order/unread-rest", "on=k", "k\na\n", "k\na\nc\nd\nb\n", "k\na\n",
      .is_merge_only = TRUE },
  { "order/all", "on=k check-order=all", "k\na\n", "k\na\nc\nd\nb\n",
      DISORDER ("right.csv, line 5") },
  { "order/all-but-limited", "on=k check-order=all limit=1", "k\na\n", "k\na\nc\nd\nb\n",
      "k\na\n", .is_merge_only = TRUE },
  { "order/unchecked", "on=k check-order=none", "k\nb\na\n", "k\nb\n", "k\nb\n",
      .is_merge_only = TRUE },

  { "empty/header-only", "on=id", PEOPLE, NO_PETS, "id,name,pet\n",
      "right input has no rows" },
  { "empty/header-only-padded", "on=id how=right", NO_PETS, OWNERS,
      "id,pet,name\n1,~,Al\n3,~,Cy\n", "left input has no rows" },
  { "empty/both-header-only", "on=id how=outer", "id,name\n", NO_PETS, "id,name,pet\n",
      "input has no rows" },
  { "empty/header-lacks-the-key", "on=name", PEOPLE, NO_PETS,
      FAILS (COLUMN, "right.csv: no column \"name\"") },
  { "empty/no-bytes", "on=id how=left", PEOPLE, "", PEOPLE, "right input has no rows" },
  { "empty/no-bytes-at-all", "on=id how=outer", "", "", "", "input has no rows" },
  { "empty/cross", "how=cross", PEOPLE, "pet\n", "id,name,pet\n",
      "right input has no rows" },

  { "input/unclosed-quote", "on=id", PEOPLE, "id\n1\n\"2\n",
      FAILS (FORMAT, "right.csv, line 3") },
  { "input/too-many-cells", "on=id", "id,a\n1,x\n2,y,z\n3,w\n", PETS,
      FAILS (FORMAT, "left.csv, line 3") },
  { "input/invalid-utf-8", "on=id", "id,a\n1,\xff\n", PETS,
      FAILS (ENCODING, "left.csv, line 2") },
};

static const char *const joins[] = { "mergejoin", "hashjoin", "hashjoin build=left",
  "hashjoin memory-limit=1" };

static void
keep_warning (GstBus *bus, GstMessage *message, gpointer warning)
{
  g_clear_error (warning);
  gst_message_parse_warning (message, warning, NULL);
}

static void
check_output (const char *expected, gboolean is_ordered)
{
  g_autofree char *output = test_read_file ("out.csv");
  g_autofree char *sorted = test_sort_lines (output);
  g_autofree char *sorted_expected = test_sort_lines (expected);

  g_assert_cmpstr (
      is_ordered ? output : sorted, ==, is_ordered ? expected : sorted_expected);
  g_assert_cmpmem (output, strcspn (output, "\n"), expected, strcspn (expected, "\n"));
}

static void
check_join (const Case *test, const char *join)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GError) warning = NULL;
  g_autoptr (TestPipeline) pipeline =
      test_parse ("%s name=j %s ! csvenc null-text=~ ! filesink location=out.csv "
                  "filesrc location=left.csv ! csvdec null-text=~ ! j.left "
                  "filesrc location=right.csv ! csvdec null-text=~ ! j.right",
          join, test->properties);

  g_test_message ("%s", join);
  g_signal_connect (GST_ELEMENT_BUS (pipeline), "sync-message::warning",
      G_CALLBACK (keep_warning), &warning);
  test_play (pipeline, &error);

  if (test->message != NULL) {
    g_assert_error (error, GST_ROW_ERROR, (int) test->code);
    test_assert_contains (error->message, test->message);
    return;
  }
  g_assert_no_error (error);
  check_output (test->output, join == joins[0]);
  if (test->warning == NULL)
    g_assert_no_error (warning);
  else
    test_assert_error (warning, FAILED, test->warning);
}

static void
test_case (gconstpointer data)
{
  const Case *test = data;

  test_write_file ("left.csv", test->left);
  test_write_file ("right.csv", test->right);
  for (guint i = 0; i < (test->is_merge_only ? 1 : G_N_ELEMENTS (joins)); i++)
    check_join (test, joins[i]);
}

static void
test_hash_join_keeps_both (gconstpointer data)
{
  test_write_file ("left.csv", PEOPLE);
  test_write_file ("right.csv", OWNERS);
  check_join (
      &(Case){ .properties = "on=id", .output = "id,name,name_right\n1,Ada,Al\n" },
      "hashjoin");
}

static void
test_three_tables (gconstpointer data)
{
  test_write_file ("people.csv", PEOPLE);
  test_write_file ("pets.csv", PETS);
  test_write_file ("food.csv", "pet,food\ncat,fish\nfox,hen\n");

  for (guint i = 0; i < G_N_ELEMENTS (joins) * G_N_ELEMENTS (joins); i++) {
    g_autoptr (GError) error = NULL;

    test_launch (&error,
        "%s name=a on=id ! b.left "
        "%s name=b on=pet how=left ! csvenc ! filesink location=out.csv "
        "filesrc location=people.csv ! csvdec ! a.left "
        "filesrc location=pets.csv ! csvdec ! a.right "
        "filesrc location=food.csv ! csvdec ! b.right",
        joins[i / G_N_ELEMENTS (joins)], joins[i % G_N_ELEMENTS (joins)]);
    g_assert_no_error (error);
    check_output ("id,name,pet,food\n1,Ada,cat,fish\n1,Ada,dog,\n4,Di,fox,hen\n", i == 0);
  }
}

int
main (int argc, char **argv)
{
  test_pipelines_init (&argc, &argv);
  for (const Case *test = cases; test < cases + G_N_ELEMENTS (cases); test++) {
    g_autofree char *path = g_strconcat ("/joins/", test->name, NULL);

    test_add (path, test, test_case);
  }
  test_add ("/joins/overlap/hash-join-keeps-both", NULL, test_hash_join_keeps_both);
  test_add ("/joins/three-tables", NULL, test_three_tables);
  return g_test_run ();
}
