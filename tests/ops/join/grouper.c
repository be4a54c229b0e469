#include "ops/join/merge/grouper.h"

#include "support/joins.h"

typedef struct {
  const char *name;
  const char *keys; /* a character a row: - is null, and ! is no number */
  /* Each group's key and rows, and after the @ how many rows have been used by then. */
  const char *answers;
  GstRowError code;
  gboolean ignores_order;
  const char *message;
} Case;

static const Case cases[] = {
  { "empty", "", "" },
  { "one-row", "1", "1:0@1" },
  { "lookahead", "112333", "1:0,1@3 2:2@4 3:3,4,5@6" },
  { "all-different", "1234", "1:0@2 2:1@3 3:2@4 4:3@4" },
  { "skipped-first", "--12", "-0 -1 1:2@4 2:3@4" },
  { "skipped-inside", "1-1--12", "-1 -3 -4 1:0,2,5@7 2:6@7" },
  { "skipped-is-no-lookahead", "1-23", "-1 1:0@3 2:2@4 3:3@4" },
  { "skipped-last", "12--", "1:0@2 -2 -3 2:1@4" },
  { "only-skipped", "--", "-0 -1" },
  { "disorder", "1332", "1:0@2", GST_ROW_ERROR_ORDER,
      .message = "test.csv, line 5: not sorted by \"k\": \"2\" comes after \"3\"." },
  { "disorder-across-skipped", "2--1", "-1 -2", GST_ROW_ERROR_ORDER,
      .message = "line 5: not sorted by \"k\": \"1\" comes after \"2\"." },
  { "disorder-unchecked", "2211-12", "2:0,1@3 -4 1:2,3,5@7 2:6@7",
      .ignores_order = TRUE },
  { "bad-key", "12!3", "1:0@2", GST_ROW_ERROR_VALUE,
      .message = "test.csv, line 4, column \"k\"" },
  { "bad-first-key", "!", "", GST_ROW_ERROR_VALUE,
      .message = "test.csv, line 2, column \"k\"" },
};

typedef struct {
  GstRowStream *input;
  TestTraffic traffic;
  GstRowKeyer *keyer;
  GstRowKeyOrder order;
  GstRowGrouper grouper;
  guint demand;
} Rig;

static void
rig_init (Rig *self, const char *keys, const char *memory_limit, gboolean checks_order)
{
  g_autoptr (GString) csv = g_string_new ("k,row\n");
  GstRowKeyOptions options = { "number", .null_keys = GST_ROW_BLANK_KEYS_SKIP };
  GstRowBudget budget;

  for (guint row = 0; keys[row] != '\0'; row++)
    g_string_append_printf (csv, "%.*s,%u\n", keys[row] != '-', &keys[row], row);
  self->input = test_tap_new (csv->str, NULL, &self->traffic);
  self->keyer = gst_row_keyer_new ((const char *[]){ "k", NULL }, &options, NULL);
  gst_row_budget_parse (&budget, &(GstRowMemoryOptions){ (char *) memory_limit }, NULL);
  gst_row_grouper_init (&self->grouper, self->keyer, &self->order, budget, checks_order);
}

static void
rig_clear (Rig *self)
{
  gst_row_grouper_clear (&self->grouper);
  gst_row_keyer_free (self->keyer);
  gst_row_stream_free (self->input);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Rig, rig_clear)

static GstRowGrouperAnswer
rig_next (Rig *self, GError **error)
{
  GstRowGrouperAnswer answer;

  while ((answer = gst_row_grouper_next (&self->grouper, error)) ==
      GST_ROW_GROUPER_NEEDS_INPUT) {
    GstRowBatch *batch = gst_row_stream_next (self->input, self->demand, NULL, error);

    g_assert_true (batch == NULL || gst_row_keyer_read (self->keyer, batch, error));
    gst_row_grouper_feed (&self->grouper, batch);
  }
  return answer;
}

static void
append_rows (GString *text, const GstRowGroup *group, const char *between)
{
  GstRowGroupCursor cursor = { 0 };

  gst_row_group_cursor_start (&cursor, group);
  for (; !gst_row_group_cursor_is_done (&cursor);
       gst_row_group_cursor_skip (&cursor, 1)) {
    GstRowCell cell;

    g_assert_true (gst_row_group_cursor_fill (&cursor, NULL));
    cell = gst_row_record_cell (cursor.next, 1);
    g_string_append_printf (
        text, "%s%.*s", cursor.position > 0 ? between : "", (int) cell.size, cell.bytes);
  }
  gst_row_group_cursor_clear (&cursor);
}

static void
append_group (GString *text, Rig *rig)
{
  const GstRowGroup *group = &rig->grouper.group;
  guint n_used = gst_row_grouper_count_used (&rig->grouper);

  g_string_append_printf (text, " %c:", *gst_row_record_cell (group->records, 0).bytes);
  append_rows (text, group, ",");
  g_string_append_printf (text, "@%u", n_used);
  g_assert_cmpuint (rig->traffic.n_rows, <, n_used + rig->demand);
}

static void
check_case (const Case *test, guint demand)
{
  g_auto (Rig) rig = { .demand = demand };
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  GstRowGrouperAnswer answer;

  rig_init (&rig, test->keys, NULL, !test->ignores_order);
  while ((answer = rig_next (&rig, &error)) < GST_ROW_GROUPER_END) {
    if (answer == GST_ROW_GROUPER_GROUP)
      append_group (text, &rig);
    else
      append_rows (g_string_append (text, " -"), &rig.grouper.group, " -");
  }

  g_assert_cmpstr (g_strchug (text->str), ==, test->answers);
  if (test->message == NULL) {
    g_assert_no_error (error);
    return;
  }
  g_assert_error (error, GST_ROW_ERROR, (int) test->code);
  test_assert_contains (error->message, test->message);
}

static void
test_case (gconstpointer test)
{
  for (guint demand = 1; demand <= 8; demand++)
    check_case (test, demand);
}

static void
test_spilling (void)
{
  const guint n_rows = 5000;
  g_autofree char *ones = g_strnfill (n_rows, '1');
  g_autofree char *keys = g_strconcat (ones, "2", NULL);
  g_autoptr (GString) expected = g_string_new ("0");
  g_autoptr (GError) error = NULL;
  g_auto (Rig) rig = { .demand = 100 };

  for (guint row = 1; row < n_rows; row++)
    g_string_append_printf (expected, ",%u", row);
  rig_init (&rig, keys, "2K", TRUE);

  g_assert_cmpint (rig_next (&rig, &error), ==, GST_ROW_GROUPER_GROUP);
  g_assert_cmpuint (rig.grouper.group.n_records, <, 100);
  for (guint pass = 0; pass < 2; pass++) {
    g_autoptr (GString) text = g_string_new (NULL);

    append_rows (text, &rig.grouper.group, ",");
    g_assert_cmpstr (text->str, ==, expected->str);
  }
  g_assert_cmpint (rig_next (&rig, &error), ==, GST_ROW_GROUPER_GROUP);
  g_assert_cmpuint (rig.grouper.group.n_rows, ==, 1);
  g_assert_cmpint (rig_next (&rig, &error), ==, GST_ROW_GROUPER_END);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (const Case *test = cases; test < cases + G_N_ELEMENTS (cases); test++) {
    g_autofree char *path = g_strconcat ("/grouper/", test->name, NULL);

    g_test_add_data_func (path, test, test_case);
  }
  g_test_add_func ("/grouper/spilling", test_spilling);
  return g_test_run ();
}
