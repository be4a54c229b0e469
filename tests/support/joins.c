#include "support/joins.h"

typedef struct {
  GstRowStream parent;
  GstRowStream *input;
  GRand *dice;
  TestTraffic *traffic;
} Tap;

/* Small numbers are as likely as large ones. */
static guint
roll_size (GRand *dice)
{
  return g_rand_int_range (dice, 1, 2 << g_rand_int_range (dice, 0, 10));
}

static GstRowBatch *
tap_next (GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Tap *self = (Tap *) stream;
  guint most = self->dice != NULL ? roll_size (self->dice) : max_rows;
  GstRowBatch *batch =
      gst_row_stream_next (self->input, MIN (most, max_rows), cancellable, error);

  self->traffic->n_requests++;
  self->traffic->largest_demand = MAX (self->traffic->largest_demand, max_rows);
  self->traffic->n_rows += batch != NULL ? batch->n_rows : 0;
  return batch;
}

static void
tap_clear (GstRowStream *stream)
{
  gst_row_stream_free (((Tap *) stream)->input);
}

GstRowStream *
test_tap_new (const char *csv, GRand *dice, TestTraffic *traffic)
{
  static const GstRowStreamClass klass = { tap_next, NULL, tap_clear };
  GstRowCsvOptions options = { .delimiter = ",", .header = TRUE, .null_text = "NULL" };
  Tap *self = gst_row_stream_new (&klass, sizeof *self);

  self->input = gst_row_decoder_new (
      test_reader_new (csv, -1, dice != NULL ? 4 * roll_size (dice) : G_MAXSIZE),
      gst_row_csv_parser_new (&options, (GstRowWarnings){ 0 }, NULL),
      &(GstRowDecoderOptions){ 0 }, NULL);
  self->dice = dice;
  self->traffic = traffic;
  return &self->parent;
}

static void
keep_stats (gpointer join, const GstRowJoinStats *stats, gboolean is_final)
{
  ((TestJoin *) join)->stats = *stats;
}

static gboolean
keep_rows (GString *text, GstRowBatch *batch)
{
  test_append_rows (text, batch);
  gst_row_batch_unref (batch);
  return TRUE;
}

static gboolean
keep_left (gpointer join, GstRowBatch *batch, GError **error)
{
  return keep_rows (((TestJoin *) join)->unmatched[GST_ROW_LEFT], batch);
}

static gboolean
keep_right (gpointer join, GstRowBatch *batch, GError **error)
{
  return keep_rows (((TestJoin *) join)->unmatched[GST_ROW_RIGHT], batch);
}

void
test_join_start (TestJoin *self)
{
  GstRowJoinListener listener = { .data = self,
    .report = keep_stats,
    .take_unmatched = { self->takes_unmatched[GST_ROW_LEFT] ? keep_left : NULL,
        self->takes_unmatched[GST_ROW_RIGHT] ? keep_right : NULL } };
  GstRowStream *inputs[2];

  self->rows = g_string_new (NULL);
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    self->unmatched[side] = g_string_new (NULL);
    inputs[side] = test_tap_new (self->inputs[side], self->dice, &self->traffic[side]);
  }
  self->stream = self->is_hash
      ? gst_row_hash_join_new (inputs, NULL, &self->options, &listener, &self->error)
      : gst_row_merge_join_new (inputs, &self->options, &listener, &self->error);
  g_assert_no_error (self->error);
}

gboolean
test_join_ask (TestJoin *self, guint demand)
{
  GstRowBatch *batch = gst_row_stream_next (self->stream, demand, NULL, &self->error);

  if (batch == NULL)
    return FALSE;
  g_assert_cmpuint (batch->n_rows, <=, demand);
  return keep_rows (self->rows, batch);
}

void
test_join_run (TestJoin *self, guint demand)
{
  test_join_start (self);
  while (test_join_ask (
      self, demand != TEST_RANDOM_DEMAND ? demand : roll_size (self->dice)))
    continue;
}

void
test_join_clear (TestJoin *self)
{
  gst_row_stream_free (self->stream);
  g_string_free (self->rows, TRUE);
  g_string_free (self->unmatched[GST_ROW_LEFT], TRUE);
  g_string_free (self->unmatched[GST_ROW_RIGHT], TRUE);
  g_clear_error (&self->error);
}

static int
compare_lines (const void *one, const void *other)
{
  return strcmp (*(char *const *) one, *(char *const *) other);
}

char *
test_sort_lines (const char *text)
{
  g_auto (GStrv) lines = g_strsplit_set (text, "\n", -1);

  qsort (lines, g_strv_length (lines), sizeof *lines, compare_lines);
  return g_strjoinv ("\n", lines);
}

void
test_assert_same_lines (const char *text, const char *expected)
{
  g_autofree char *sorted = test_sort_lines (text);
  g_autofree char *sorted_expected = test_sort_lines (expected);

  g_assert_cmpstr (sorted, ==, sorted_expected);
}

int
test_append_sql_row (void *text, int n_cells, char **cells, char **names)
{
  for (int i = 0; i < n_cells; i++)
    g_string_append_printf (text, "%s%c", cells[i] != NULL ? cells[i] : "<null>",
        i + 1 < n_cells ? '|' : '\n');
  return 0;
}
