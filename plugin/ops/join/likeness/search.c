/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A row that a search meets in a list is compared in full, unless its signature shows
 * that it cannot be a candidate.
 *
 * In a large group, a first round over a few lists looks only for rows that are much
 * alike, and most searches end there. Its finds are kept apart from the second round's,
 * since a later table may make that one needless. */
#include "ops/join/likeness/list-plan.h"

#define CHUNK_SIZE 512
#define PREFETCH_DISTANCE 12
#define N_COMPARED 256

/* A first round that finds this likeness is the last. It keeps no row that is further
 * behind than the lead, which would hardly change a score. */
#define SURE_LIKENESS (GST_ROW_LIKENESS_ONE / 4 * 3)
#define SURE_LEAD (GST_ROW_LIKENESS_ONE / 10 * 3)

/* Saves comparing a text again that many right rows have. */
typedef struct {
  guint64 text_hash;
  guint64 search;
  guint32 likeness;
} ComparedText;

struct _GstRowSearcher {
  guint64 n_searches;
  const GstRowInvertedTable *table;
  const GstRowSearchRow *left;
  GstRowAcceptFunc accept;
  gpointer data;
  GstRowLikeRow *best; /* this round's part of the candidates */
  guint32 *n_best;
  gboolean is_first_round;

  GstRowListedRow listed;
  guint32 length;
  GstRowWeightedSignature signature;
  float min_bound; /* of a row that may still become a candidate */

  guint n_rows;
  guint32 rows[CHUNK_SIZE]; /* that wait to be compared */
  float bounds[CHUNK_SIZE];

  guint64 *met; /* a bit for each row of the table, set while a round has met it */
  gsize n_met_words;
  ComparedText compared[N_COMPARED];
  guint16 weights[GST_ROW_N_TERMS]; /* of the left row's terms, and 0 for the others */
};

GstRowSearcher *
gst_row_searcher_new (void)
{
  return g_new0 (GstRowSearcher, 1);
}

void
gst_row_searcher_free (GstRowSearcher *self)
{
  g_free (self->met);
  g_free (self);
}

static inline gboolean
is_close (const GstRowSearcher *self, guint32 likeness)
{
  guint32 greatest = *self->n_best > 0 ? self->best[0].likeness : 0;

  if (self->is_first_round)
    return likeness + SURE_LEAD > MAX (greatest, SURE_LIKENESS);
  return gst_row_likeness_is_close (likeness, greatest);
}

static void
update_min_bound (GstRowSearcher *self)
{
  guint32 greatest = *self->n_best > 0 ? self->best[0].likeness : 0;
  guint32 least = MAX (greatest / 2, 1);

  if (*self->n_best == GST_ROW_MAX_CANDIDATES)
    least = self->best[GST_ROW_MAX_CANDIDATES - 1].likeness;
  else if (self->is_first_round)
    least = MAX (greatest, SURE_LIKENESS) - SURE_LEAD;
  self->min_bound = (float) least;
}

static gboolean
has_only_equals (const GstRowSearcher *self)
{
  return *self->n_best == GST_ROW_MAX_CANDIDATES &&
      self->best[GST_ROW_MAX_CANDIDATES - 1].likeness == GST_ROW_LIKENESS_ONE;
}

static inline gboolean
precedes (GstRowLikeRow a, GstRowLikeRow b)
{
  return a.likeness > b.likeness || (a.likeness == b.likeness && a.number < b.number);
}

static void
offer (GstRowSearcher *self, GstRowLikeRow candidate)
{
  GstRowLikeRow *best = self->best;
  guint n_best = *self->n_best, at = n_best;

  while (at > 0 && precedes (candidate, best[at - 1]))
    at--;
  if (at == GST_ROW_MAX_CANDIDATES || !is_close (self, candidate.likeness) ||
      (at > 0 && best[at - 1].number == candidate.number))
    return;
  if (self->accept != NULL && !self->accept (candidate.number, self->data))
    return;

  n_best = MIN (n_best + 1, GST_ROW_MAX_CANDIDATES);
  for (guint i = n_best - 1; i > at; i--)
    best[i] = best[i - 1];
  best[at] = candidate;
  *self->n_best = n_best;
  while (!is_close (self, best[*self->n_best - 1].likeness))
    --*self->n_best;
  update_min_bound (self);
}

static guint32
measure_likeness (const GstRowSearcher *self, const GstRowTableEntry *entry)
{
  guint32 product = 0, likeness;

  if (entry->text_hash == self->listed.text_hash)
    return GST_ROW_LIKENESS_ONE;
  /* Without the last term, which different texts share only by chance. */
  for (guint i = 0; i + 1 < entry->n_terms; i++)
    product += self->weights[entry->terms[i]];
  likeness = gst_row_likeness (product, self->length, entry->length);
  return MIN (likeness, GST_ROW_LIKENESS_ONE - 1);
}

static void
compare (GstRowSearcher *self, const GstRowTableEntry *entry)
{
  ComparedText *known = &self->compared[entry->text_hash % N_COMPARED];
  gsize group_size = self->left->group_size;

  if (entry->group_size != group_size ||
      (group_size > 0 &&
          memcmp (entry->terms + entry->n_terms, self->left->group, group_size) != 0))
    return;
  if (known->search != self->n_searches || known->text_hash != entry->text_hash) {
    known->search = self->n_searches;
    known->text_hash = entry->text_hash;
    known->likeness = measure_likeness (self, entry);
  }
  offer (self, (GstRowLikeRow){ entry->number, known->likeness });
}

static void
prefetch_entry (const GstRowTableEntry *entry)
{
  for (gsize line = 0; line < 4; line++)
    __builtin_prefetch ((const char *) entry + 64 * line);
}

static void
compare_waiting_rows (GstRowSearcher *self)
{
  const GstRowTableEntry *entries[CHUNK_SIZE];
  float *bounds = self->bounds, greatest = 0;
  guint n_rows = self->n_rows, n_kept = 0, likeliest = 0;

  self->n_rows = 0;
  gst_row_weighted_signature_bound (&self->signature,
      (gconstpointer) self->table->signatures->data, self->rows, n_rows, bounds);
  for (guint i = 0; i < n_rows; i++) {
    if (bounds[i] > greatest) {
      greatest = bounds[i];
      likeliest = i;
    }
  }
  if (greatest < self->min_bound)
    return;

  /* The likeliest goes first, since it may rule out most of the others. */
  compare (self, gst_row_inverted_table_get_entry (self->table, self->rows[likeliest]));
  bounds[likeliest] = 0;
  for (guint i = 0; i < n_rows; i++) {
    if (bounds[i] >= self->min_bound) {
      entries[n_kept] = gst_row_inverted_table_get_entry (self->table, self->rows[i]);
      bounds[n_kept++] = bounds[i];
    }
  }
  for (guint i = 0, next = 0; i < n_kept; i++) {
    for (; next < MIN (n_kept, i + PREFETCH_DISTANCE); next++)
      if (bounds[next] >= self->min_bound)
        prefetch_entry (entries[next]);
    if (bounds[i] >= self->min_bound)
      compare (self, entries[i]);
  }
}

static const guint32 *
get_postings (const GstRowInvertedTable *table, guint32 list, guint32 *size)
{
  *size = table->starts[list + 1] - table->starts[list];
  return (const guint32 *) table->postings->data + table->starts[list];
}

/* Returns how many postings it read. */
static guint32
read_list (GstRowSearcher *self, guint32 list, guint32 limit)
{
  guint32 size;
  const guint32 *postings = get_postings (self->table, list, &size);
  guint64 *met = self->met;

  size = MIN (size, limit);
  for (guint32 at = 0; at < size;) {
    guint32 n_rows = self->n_rows, end = MIN (size, at + CHUNK_SIZE - n_rows);

    for (; at < end; at++) {
      guint32 row = postings[at];
      guint64 word = met[row / 64];

      met[row / 64] = word | G_GUINT64_CONSTANT (1) << row % 64;
      self->rows[n_rows] = row;
      n_rows += ~word >> row % 64 & 1;
    }
    self->n_rows = n_rows;
    if (n_rows > CHUNK_SIZE * 3 / 4)
      compare_waiting_rows (self);
  }
  return size;
}

static void
forget_list (GstRowSearcher *self, guint32 list, guint32 limit)
{
  guint32 size;
  const guint32 *postings = get_postings (self->table, list, &size);
  guint64 *met = self->met;

  size = MIN (size, limit);
  for (guint32 i = 0; i < size; i++)
    met[postings[i] / 64] = 0;
}

static void
read_equal_texts (GstRowSearcher *self)
{
  guint32 size;
  const guint32 *rows = get_postings (self->table, self->listed.text_list, &size);

  for (guint32 i = 0; i < size && !has_only_equals (self); i++) {
    const GstRowTableEntry *entry =
        gst_row_inverted_table_get_entry (self->table, rows[i]);

    if (entry->text_hash == self->listed.text_hash)
      compare (self, entry);
  }
}

/* Reads @n_lists whole, and @n_more postings of the next. Returns how many of those the
 * table has. */
static guint32
run_round (GstRowSearcher *self, const guint32 *lists, guint n_lists, guint32 n_more)
{
  update_min_bound (self);
  read_equal_texts (self);
  if (has_only_equals (self))
    return 0;
  for (guint i = 0; i < n_lists; i++)
    read_list (self, lists[i], G_MAXUINT32);
  if (n_more > 0)
    n_more = read_list (self, lists[n_lists], n_more);
  compare_waiting_rows (self);
  for (guint i = 0; i < n_lists + (n_more > 0); i++)
    forget_list (self, lists[i], i < n_lists ? G_MAXUINT32 : n_more);
  return n_more;
}

static void
search_group (GstRowSearcher *self, GstRowCandidates *found)
{
  GstRowListPlan plan;
  guint32 size;

  gst_row_list_plan_init (&plan, self->table, &self->listed);
  for (guint i = 0; i < plan.n_first; i++)
    __builtin_prefetch (get_postings (self->table, plan.lists[i], &size));
  gst_row_weighted_signature_init (&self->signature, self->table->weights,
      self->listed.terms, self->listed.n_terms, self->length);

  if (plan.n_first > 0) {
    self->best = found->first;
    self->n_best = &found->n_first;
    self->is_first_round = TRUE;
    run_round (self, plan.lists, plan.n_first, 0);
    if (found->n_first > 0 && found->first[0].likeness >= SURE_LIKENESS) {
      memcpy (found->best, found->first, sizeof found->best);
      found->n_best = found->n_first;
      return;
    }
  }
  self->best = found->best;
  self->n_best = &found->n_best;
  self->is_first_round = FALSE;
  found->n_read +=
      run_round (self, plan.lists, plan.n_lists, plan.n_more - found->n_read);
}

void
gst_row_searcher_run (GstRowSearcher *self, const GstRowInvertedTable *table,
    const GstRowSearchRow *left, GstRowAcceptFunc accept, gpointer data,
    GstRowCandidates *candidates)
{
  const GstRowListedRow *listed = &self->listed;

  if (table->n_rows == 0 || !gst_row_listed_row_init (&self->listed, left))
    return;
  if (self->n_met_words <= table->n_rows / 64) {
    g_free (self->met);
    self->n_met_words = table->n_rows / 64 + 1;
    self->met = g_new0 (guint64, self->n_met_words);
  }
  self->n_searches++;
  self->table = table;
  self->left = left;
  self->accept = accept;
  self->data = data;
  __builtin_prefetch (&table->starts[listed->text_list]);
  self->length = gst_row_terms_length (table->weights, listed->terms, listed->n_terms);

  for (guint i = 0; i < listed->n_terms; i++)
    self->weights[listed->terms[i]] = table->weights->terms[listed->terms[i]];
  search_group (self, candidates);
  for (guint i = 0; i < listed->n_terms; i++)
    self->weights[listed->terms[i]] = 0;
}
