/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/review/answers.h"

#include "base/count.h"
#include "formats/open.h"
#include "formats/xlsx/sheet-name.h"
#include "io/file.h"
#include "io/location.h"
#include "ops/join/review/fingerprint.h"
#include "stream/materialize.h"

#define MAX_WINDOW_SIZE ((guint64) 128 << 20)

/* A spreadsheet program saves CSV in the system's code page, and does not say which. The
 * answers and the ids are ASCII, and so read alike in all, and this takes any byte. */
#define ANY_BYTES "iso-8859-1"

static guint
hash_pair (gconstpointer data)
{
  const GstRowAnswer *answer = data;

  return (answer->fingerprints[0] >> 32) * 31 + (answer->fingerprints[1] >> 32);
}

static gboolean
is_same_pair (gconstpointer a, gconstpointer b)
{
  const GstRowAnswer *one = a, *other = b;

  return memcmp (one->fingerprints, other->fingerprints, sizeof one->fingerprints) == 0;
}

static GstRowAnswers *
answers_new (void)
{
  GstRowAnswers *self = g_new0 (GstRowAnswers, 1);

  self->list = g_ptr_array_new_with_free_func (g_free);
  self->by_pair = g_hash_table_new (hash_pair, is_same_pair);
  self->batches = g_ptr_array_new_with_free_func (gst_row_owner_unref);
  return self;
}

void
gst_row_answers_free (GstRowAnswers *self)
{
  g_hash_table_unref (self->by_pair);
  g_ptr_array_unref (self->list);
  g_ptr_array_unref (self->batches);
  g_clear_pointer (&self->schema, gst_row_schema_unref);
  g_free (self->name);
  g_free (self);
}

const GstRowAnswer *
gst_row_answers_find (const GstRowAnswers *self, const guint64 fingerprints[2])
{
  return g_hash_table_lookup (
      self->by_pair, &(GstRowAnswer){ { fingerprints[0], fingerprints[1] } });
}

gboolean
gst_row_answers_fail_on_conflict (const GstRowAnswer *earlier, const GstRowAnswer *later,
    const char *cause, GError **error)
{
  const GstRowPlace place = gst_row_answer_locate (earlier);

  gst_row_set_error (error, VALUE,
      "%s, here and at {unit:%s} %" G_GUINT64_FORMAT ".\nChange one of the two answers.",
      cause, place.counts_lines ? "line" : "row", place.number);
  return gst_row_error_locate (error, gst_row_answer_locate (later), ": ");
}

static gboolean
fail_on_cell (GstRowPlace place, const char *column, GstRowCell cell, const char *wanted,
    const char *advice, GError **error)
{
  g_autofree char *quoted = gst_row_quote (cell.bytes, cell.size);

  gst_row_set_error (error, VALUE, "%s is %s.\n%s", quoted, wanted, advice);
  gst_row_error_name_column (error, column);
  return gst_row_error_locate (error, place, ", ");
}

static gboolean
add_answer (GstRowAnswers *self, const GstRowAnswer *answer, GError **error)
{
  const GstRowAnswer *earlier = gst_row_answers_find (self, answer->fingerprints);
  GstRowAnswer *copy;

  if (earlier != NULL)
    return earlier->is_yes == answer->is_yes ||
        gst_row_answers_fail_on_conflict (
            earlier, answer, "one pair is both accepted and refused", error);
  copy = g_memdup2 (answer, sizeof *answer);
  g_ptr_array_add (self->list, copy);
  g_hash_table_add (self->by_pair, copy);
  return TRUE;
}

static gboolean
read_row (GstRowAnswers *self, const GstRowBatch *batch, guint row,
    const guint columns[2], GstRowBlock **scratch, GError **error)
{
  GstRowAnswer answer = { .batch = batch, .row = row };
  GstRowCell cell = gst_row_record_cell (&batch->records[row], columns[0]);

  cell = gst_row_cell_trim (gst_row_cell_plain (cell, scratch));
  if (cell.size == 0 || gst_row_cell_is_null (cell))
    return TRUE;
  answer.is_yes = gst_row_cell_is_word_in_any_case (cell, "yes");
  if (!answer.is_yes && !gst_row_cell_is_word_in_any_case (cell, "no"))
    return fail_on_cell (gst_row_answer_locate (&answer), GST_ROW_ACCEPT_COLUMN, cell,
        "not an answer", "Write yes or no, or leave the cell empty.", error);

  cell = gst_row_record_cell (&batch->records[row], columns[1]);
  cell = gst_row_cell_trim (gst_row_cell_plain (cell, scratch));
  if (!gst_row_pair_id_parse (cell, answer.fingerprints))
    return fail_on_cell (gst_row_answer_locate (&answer), GST_ROW_PAIR_ID_COLUMN, cell,
        "not the id of a pair", "Leave that column as the review wrote it.", error);
  return add_answer (self, &answer, error);
}

/* In JSON, a column that no row has had so far is unknown yet. */
static gboolean
find_columns (GstRowAnswers *self, guint columns[2], GError **error)
{
  static const char *const names[] = { GST_ROW_ACCEPT_COLUMN, GST_ROW_PAIR_ID_COLUMN };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    if (!gst_row_schema_try_resolve (
            self->schema, names[i], self->name, &columns[i], error))
      return FALSE;
    if (columns[i] == GST_ROW_NO_COLUMN && self->has_rows &&
        (i > 0 || !self->schema->is_open))
      return gst_row_fail (error, COLUMN,
          "{input:%s} has no column \"%s\".\n"
          "Give {decisions} a file that {review} wrote, with its columns \"%s\" and \"%s\".",
          self->name, names[i], names[0], names[1]);
  }
  return self->is_review = TRUE;
}

static gboolean
read_batch (GstRowAnswers *self, GstRowBatch *batch, GError **error)
{
  const guint n_before = self->list->len;
  GstRowBlock *scratch;
  gboolean is_valid = TRUE;
  guint columns[2];

  gst_row_schema_replace (&self->schema, batch->schema);
  self->has_rows |= batch->n_rows > 0;
  if (!find_columns (self, columns, error))
    return FALSE;
  scratch = gst_row_block_new (0);
  for (guint row = 0; is_valid && row < batch->n_rows; row++)
    is_valid = read_row (self, batch, row, columns, &scratch, error);
  gst_row_owner_unref (scratch);
  if (self->list->len > n_before)
    g_ptr_array_add (self->batches, gst_row_batch_ref (batch));
  return is_valid;
}

static GstRowStream *
open_rows (
    GstRowAnswers *self, const char *location, const char *encoding, GError **error)
{
  GstRowOpenOptions options = { .max_window_size = MAX_WINDOW_SIZE,
    .reading = { .csv = { .header = TRUE,
                     .skip_lines = GST_ROW_SKIP_LINES_AUTO,
                     .is_empty_rows_set = TRUE },
        .decoder.encoding = (char *) encoding,
        .is_guessed = TRUE,
        .sheet.uncomputed_formulas = GST_ROW_UNCOMPUTED_FORMULAS_SAVED } };
  g_autofree char *path = gst_row_location_split (location, &options.reading.member);
  GstRowReader *file = gst_row_file_reader_new (path, (GstRowWarnings){ NULL }, error);
  GstRowStream *rows;

  if (file == NULL)
    return NULL;
  self->name = g_strdup (file->name);
  options.path = path;
  rows = gst_row_open_rows (file, &options, error);
  return rows != NULL ? gst_row_materialize_new (rows, self->name) : NULL;
}

static gboolean
read_file (GstRowAnswers *self, const char *location, const char *encoding,
    GCancellable *cancellable, GError **error)
{
  g_autoptr (GstRowStream) rows = open_rows (self, location, encoding, error);
  g_auto (GStrv) settings = NULL;

  if (rows == NULL)
    return FALSE;
  for (;;) {
    g_autoptr (GstRowBatch) batch =
        gst_row_stream_next (rows, GST_ROW_READ_AHEAD_DEMAND - 1, cancellable, error);

    if (batch == NULL)
      break;
    if (!read_batch (self, batch, error))
      return FALSE;
  }
  if (*error == NULL)
    return TRUE;
  /* The settings for reading do not reach this file. */
  settings = gst_row_error_list_settings (*error);
  return settings != NULL && *settings != NULL &&
      gst_row_error_advise (error,
          g_strv_contains ((const char *const *) settings, "member")
              ? "Name the one to read after a #, as in doubtful.xlsx#Sheet1."
              : "Save it again, as a workbook or as CSV in UTF-8.");
}

static gboolean
is_regular_file (const char *location)
{
  g_autofree char *path = gst_row_sheet_split_output (location, NULL);

  return gst_row_path_is_regular_file (path);
}

GstRowAnswers *
gst_row_answers_read (
    const char *location, gboolean needs_text, GCancellable *cancellable, GError **error)
{
  g_autoptr (GstRowAnswers) self = answers_new ();

  if (!read_file (self, location, needs_text ? NULL : ANY_BYTES, cancellable, error))
    return NULL;
  return g_steal_pointer (&self);
}

gboolean
gst_row_answers_check_replacing (const GstRowAnswers *kept, const char *path,
    GCancellable *cancellable, GError **error)
{
  g_autoptr (GstRowAnswers) old = NULL;
  g_autoptr (GError) failure = NULL;
  g_autofree char *count = NULL;
  guint n_lost = 0;

  if (!is_regular_file (path))
    return TRUE;
  old = answers_new ();
  /* Answers with a slip in them are somebody's work too. */
  if (!read_file (old, path, ANY_BYTES, cancellable, &failure) && old->is_review) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return gst_row_error_prepend (error, "the earlier review is not replaced: ");
  }
  for (guint i = 0; i < old->list->len; i++) {
    const GstRowAnswer *answer = old->list->pdata[i];
    const GstRowAnswer *same =
        kept != NULL ? gst_row_answers_find (kept, answer->fingerprints) : NULL;

    n_lost += same == NULL || same->is_yes != answer->is_yes;
  }
  if (n_lost == 0)
    return TRUE;
  count = gst_row_count_describe (n_lost, "answer");
  return gst_row_fail (error, SETTINGS,
      "{input:%s} has %s that a new review would lose.\n"
      "Give that file to {decisions}, or write the review to another.",
      old->name, count);
}
