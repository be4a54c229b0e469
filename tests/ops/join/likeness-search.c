/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The search for like rows, against testing all pairs. */
#include "ops/join/likeness/search.h"

/* So many left rows leave each the smallest budget. */
#define MANY 1000000000

typedef struct {
  GstRowWords words;
  guint32 group;
  guint32 length;
  guint n_terms;
  guint32 *terms;
} Row;

typedef struct {
  GArray *sides[2];
  GstRowTermWeights *weights;
  GstRowListSizes *sizes;
  guint accepted_share; /* the condition passes one in so many right rows */
  guint n_asked;
} Join;

enum {
  LEFT,
  RIGHT
};

static Row *
get_row (const Join *join, guint side, guint number)
{
  return &g_array_index (join->sides[side], Row, number);
}

static GstRowSearchRow
to_searched (const Row *row)
{
  return (GstRowSearchRow){ &row->words, (const char *) &row->group, sizeof row->group };
}

static void
join_init (Join *join)
{
  *join = (Join){ .accepted_share = 1, .sizes = gst_row_list_sizes_new () };
  for (guint side = LEFT; side <= RIGHT; side++)
    join->sides[side] = g_array_new (FALSE, FALSE, sizeof (Row));
}

static void
join_clear (Join *join)
{
  for (guint side = LEFT; side <= RIGHT; side++) {
    for (guint i = 0; i < join->sides[side]->len; i++)
      g_free (get_row (join, side, i)->terms);
    g_array_unref (join->sides[side]);
  }
  g_free (join->weights);
  gst_row_list_sizes_free (join->sizes);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Join, join_clear)

static void
add_row (Join *join, guint side, const char *text, guint32 group)
{
  g_autoptr (GstRowBlock) scratch = gst_row_block_new (0);
  GstRowCell cell = { text, strlen (text), GST_ROW_SPELLING_TEXT };
  guint32 terms[GST_ROW_MAX_TERMS];
  Row row = { .group = group };

  gst_row_words_init (&row.words, &cell, 1, &scratch);
  row.n_terms = gst_row_words_get_terms (&row.words, terms);
  row.terms = g_memdup2 (terms, row.n_terms * sizeof *terms);
  g_array_append_val (join->sides[side], row);
}

static void
weigh (Join *join)
{
  g_autoptr (GstRowTermCounts) counts = gst_row_term_counts_new ();

  for (guint side = LEFT; side <= RIGHT; side++) {
    for (guint i = 0; i < join->sides[side]->len; i++) {
      GstRowSearchRow row = to_searched (get_row (join, side, i));

      gst_row_term_counts_add (counts, row.words, side == RIGHT);
      if (side == RIGHT)
        gst_row_list_sizes_add (join->sizes, &row);
    }
  }
  join->weights = gst_row_term_weights_new (counts);
  for (guint side = LEFT; side <= RIGHT; side++) {
    for (guint i = 0; i < join->sides[side]->len; i++) {
      Row *row = get_row (join, side, i);

      row->length = gst_row_terms_length (join->weights, row->terms, row->n_terms);
    }
  }
}

/* The same word for the same @id. */
static void
append_word (GString *text, guint32 id)
{
  static const char consonants[] = "bcdfghklllmmnnnprrrsssttvw", vowels[] = "aaeeeiioouy";
  guint64 digits = (id + G_GUINT64_CONSTANT (1)) * 0x9e3779b97f4a7c15;
  guint size = 4 + (digits >> 40) % 6;

  for (guint i = 0; i < size; i++) {
    const char *letters = i % 3 == 1 || (i % 3 == 2 && id % 2) ? vowels : consonants;

    g_string_append_c (text, letters[digits % strlen (letters)]);
    digits /= strlen (letters);
  }
  g_string_append_c (text, ' ');
}

/* A name and an address, some of whose words are far more common than others. */
static void
make_person (GString *text, GRand *random)
{
  static const gint32 n_words[] = { 600, 10000, 2000, 6, 1500 };

  g_string_printf (text, "%d ", g_rand_int_range (random, 1, 300));
  for (guint i = 0; i < G_N_ELEMENTS (n_words); i++) {
    gint32 n = g_rand_int_range (random, 1, n_words[i]);

    append_word (text, i * 100000 + g_rand_int_range (random, 0, n));
  }
}

static void
mistype (GString *text, GRand *random)
{
  for (gint n = g_rand_int_range (random, 0, 4); n > 0; n--) {
    gint at = g_rand_int_range (random, 0, (gint32) text->len);

    if (g_rand_boolean (random))
      g_string_erase (text, at, 1);
    if (g_rand_boolean (random))
      g_string_insert_c (text, at, (char) g_rand_int_range (random, 'a', 'z' + 1));
  }
}

/* Four in five left rows are a right row with typing errors. */
static void
add_people (Join *join, guint n_left, guint n_right, gint32 n_groups)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < n_right; i++) {
    guint32 group = g_rand_int_range (random, 0, n_groups);

    make_person (text, random);
    add_row (join, RIGHT, text->str, group);
    if (i % (n_right / n_left) != 0)
      continue;
    if (g_rand_int_range (random, 0, 5) == 0)
      make_person (text, random);
    mistype (text, random);
    add_row (join, LEFT, text->str, group);
  }
}

static gboolean
accept_row (guint32 number, gpointer data)
{
  Join *join = data;

  join->n_asked++;
  return number % join->accepted_share == 0;
}

static GstRowCandidates *
search (Join *join, guint64 n_left_rows, guint n_tables)
{
  g_autoptr (GstRowSearcher) searcher = gst_row_searcher_new ();
  GstRowCandidates *found = g_new0 (GstRowCandidates, join->sides[LEFT]->len);
  guint n_right = join->sides[RIGHT]->len;

  for (guint t = 0; t < n_tables; t++) {
    g_autoptr (GstRowInvertedTable) table =
        gst_row_inverted_table_new (join->weights, join->sizes, n_left_rows);

    /* The first tables are the smallest. */
    for (guint i = n_right * t * t / n_tables / n_tables;
         i < n_right * (t + 1) * (t + 1) / n_tables / n_tables; i++) {
      GstRowSearchRow row = to_searched (get_row (join, RIGHT, i));

      gst_row_inverted_table_add (table, &row, i);
    }
    gst_row_inverted_table_finish (table);
    for (guint i = 0; i < join->sides[LEFT]->len; i++) {
      GstRowSearchRow row = to_searched (get_row (join, LEFT, i));

      gst_row_searcher_run (searcher, table, &row, accept_row, join, &found[i]);
    }
  }
  return found;
}

/* @weights has those of the left row's terms, without that of its whole text. */
static guint32
measure_likeness (const Row *left, const Row *right, const guint16 *weights)
{
  guint32 product = 0;

  if (left->group != right->group || left->n_terms == 0 || right->n_terms == 0)
    return 0;
  if (memcmp (left->words.hash, right->words.hash, sizeof left->words.hash) == 0)
    return GST_ROW_LIKENESS_ONE;
  for (guint i = 0; i < right->n_terms; i++)
    product += weights[right->terms[i]];
  return MIN (
      gst_row_likeness (product, left->length, right->length), GST_ROW_LIKENESS_ONE - 1);
}

static GstRowCandidates *
test_all_pairs (Join *join)
{
  GstRowCandidates *all = g_new0 (GstRowCandidates, join->sides[LEFT]->len);
  g_autofree guint16 *weights = g_new0 (guint16, GST_ROW_N_TERMS);

  for (guint l = 0; l < join->sides[LEFT]->len; l++) {
    const Row *left = get_row (join, LEFT, l);
    GstRowLikeRow *best = all[l].best;

    for (guint i = 0; i + 1 < left->n_terms; i++)
      weights[left->terms[i]] = join->weights->terms[left->terms[i]];
    for (guint r = 0; r < join->sides[RIGHT]->len; r += join->accepted_share) {
      GstRowLikeRow row = { r,
        measure_likeness (left, get_row (join, RIGHT, r), weights) };

      for (guint i = GST_ROW_MAX_CANDIDATES; i > 0 && row.likeness > best[i - 1].likeness;
           i--) {
        if (i < GST_ROW_MAX_CANDIDATES)
          best[i] = best[i - 1];
        best[i - 1] = row;
      }
    }
    for (guint i = 0; i < GST_ROW_MAX_CANDIDATES; i++)
      all[l].n_best += gst_row_likeness_is_close (best[i].likeness, best[0].likeness);
    for (guint i = 0; i < left->n_terms; i++)
      weights[left->terms[i]] = 0;
  }
  return all;
}

/* Frees both. */
static void
assert_same (const Join *join, GstRowCandidates *a, GstRowCandidates *b)
{
  for (guint i = 0; i < join->sides[LEFT]->len; i++)
    g_assert_cmpmem (a[i].best, a[i].n_best * sizeof (GstRowLikeRow), b[i].best,
        b[i].n_best * sizeof (GstRowLikeRow));
  g_free (a);
  g_free (b);
}

/* Each left row's partner at @min_score, or G_MAXUINT32. */
static guint32 *
choose_partners (const Join *join, const GstRowCandidates *found, guint min_score)
{
  guint n_left = join->sides[LEFT]->len;
  g_autofree guint16 *best_fits = g_new0 (guint16, join->sides[RIGHT]->len);
  guint32 *partners = g_new0 (guint32, n_left);

  /* The first pass only finds the best fits. */
  for (guint step = 0; step < 2 * n_left; step++) {
    guint l = step % n_left, least = min_score;
    const GstRowLikeRow *best = found[l].best;
    GstRowScoredCandidate scored[GST_ROW_MAX_CANDIDATES] = { 0 };

    for (guint i = 0; i < found[l].n_best; i++) {
      guint16 *best_fit = &best_fits[best[i].number];

      scored[i].fit = gst_row_fit (join->weights, &get_row (join, LEFT, l)->words,
          &get_row (join, RIGHT, best[i].number)->words, best[i].likeness,
          found[l].n_best > 1 ? best[i == 0].likeness : 0);
      scored[i].best_fit = *best_fit = MAX (*best_fit, scored[i].fit);
    }
    gst_row_score_candidates (scored, found[l].n_best);
    partners[l] = G_MAXUINT32;
    for (guint i = 0; i < found[l].n_best; i++) {
      if (scored[i].score >= least) {
        least = scored[i].score + 1;
        partners[l] = best[i].number;
      }
    }
  }
  return partners;
}

static void
test_pruned_partners (void)
{
  g_auto (Join) join;
  g_autofree GstRowCandidates *pruned = NULL, *all = NULL;
  g_autofree guint32 *partners = NULL, *expected = NULL;
  guint n_left = 1000, n_same = 0, n_paired = 0;

  join_init (&join);
  add_people (&join, n_left, 12000, 1);
  weigh (&join);
  pruned = search (&join, MANY, 1);
  all = test_all_pairs (&join);
  partners = choose_partners (&join, pruned, GST_ROW_SCORE_ONE / 2);
  expected = choose_partners (&join, all, GST_ROW_SCORE_ONE / 2);
  for (guint i = 0; i < n_left; i++) {
    n_same += partners[i] == expected[i];
    n_paired += expected[i] != G_MAXUINT32;
  }
  g_test_message ("%u of %u the same, %u paired", n_same, n_left, n_paired);
  g_assert_cmpuint (n_paired, >, n_left * 3 / 4);
  g_assert_cmpuint (n_same, >=, n_left * 995 / 1000);
}

static void
test_exact (void)
{
  static const struct {
    gint32 n_groups;
    guint n_left_rows;
    guint accepted_share;
  } cases[] = { { 1, 100, 1 }, { 1, 100, 7 }, { 20, MANY, 1 }, { 1000, MANY, 2 } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_auto (Join) join;

    join_init (&join);
    join.accepted_share = cases[i].accepted_share;
    add_people (&join, 100, 2000, cases[i].n_groups);
    for (guint side = LEFT; side <= RIGHT; side++) {
      add_row (&join, side, "--", 0);
      add_row (&join, side, "x", side);
    }
    weigh (&join);
    assert_same (
        &join, search (&join, cases[i].n_left_rows, 1 + i), test_all_pairs (&join));
  }
}

static void
test_tables (void)
{
  g_auto (Join) join;

  join_init (&join);
  add_people (&join, 500, 4000, 2);
  /* Rows whose lists are all too long to be read whole. */
  for (guint i = 0; i < 3000; i++) {
    g_autofree char *text = g_strdup_printf ("main street %u", i);

    add_row (&join, RIGHT, text, 0);
  }
  add_row (&join, LEFT, "main street", 0);
  weigh (&join);
  for (join.accepted_share = 1; join.accepted_share < 10; join.accepted_share += 6)
    assert_same (&join, search (&join, MANY, 1), search (&join, MANY, 7));
}

static void
test_identical_texts (void)
{
  g_auto (Join) join;
  g_autofree GstRowCandidates *found = NULL;
  guint n_right = 5000;

  join_init (&join);
  for (guint i = 0; i < n_right; i++)
    add_row (&join, RIGHT, "acme trading", 0);
  add_row (&join, RIGHT, "Trading, Acme", 0);
  add_row (&join, LEFT, "acme trading", 0);
  add_row (&join, LEFT, "ACME TRADING", 0);
  add_row (&join, LEFT, "Trading, Acme", 0);
  weigh (&join);
  found = search (&join, MANY, 1);
  for (guint l = 0; l < 3; l++)
    g_assert_cmpuint (found[l].n_best, ==, GST_ROW_MAX_CANDIDATES);
  for (guint i = 0; i < GST_ROW_MAX_CANDIDATES; i++) {
    g_assert_cmpuint (found[0].best[i].number, ==, i);
    g_assert_cmpuint (found[1].best[i].number, ==, i);
  }
  g_assert_cmpuint (found[2].best[0].number, ==, n_right);
  g_assert_cmpuint (join.n_asked, <, 50);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/likeness/search/exact", test_exact);
  g_test_add_func ("/likeness/search/pruned-partners", test_pruned_partners);
  g_test_add_func ("/likeness/search/tables", test_tables);
  g_test_add_func ("/likeness/search/identical-texts", test_identical_texts);
  return g_test_run ();
}
