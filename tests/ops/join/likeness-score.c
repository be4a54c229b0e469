/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What "alike" and "how sure" mean, on tiny tables whose pairs are all compared. */
#include "ops/join/join-options.h"
#include "ops/join/likeness/score.h"

#define MAX_ROWS GST_ROW_MAX_CANDIDATES
#define SURE (GST_ROW_DEFAULT_MIN_SCORE * GST_ROW_SCORE_ONE)

/* Rows are separated by "|", and cells by ";". */
typedef struct {
  const char *name, *left, *right;
  const char *partners; /* for each left row, the right row's number or "-" */
} Case;

static const Case cases[] = {
  { "spelling", "Jon Smith|Müller GmbH|Microsfot", "Microsoft|John Smith|Mueller GmbH",
      "120" },
  { "abbreviations", "Intl Business Machines|12 Mill Rd|Apex Mfg",
      "12 Mill Road|Apex Manufacturing|International Business Machines", "201" },
  { "legal-forms", "Acme Ltd|Bolt Ltd|Initech Inc.", "ACME Limited|Crux Ltd|Initech",
      "0-2" },
  { "one-word-of-two", "Mary Jones|Red Lion", "Peter Jones|Red Dragon|Acme", "--" },
  { "one-telling-word", "北京大学|First North Bank|Anna Maria Berg|Acme Inc",
      "南京大学|First South Bank|Erik Maria Berg|Acme Corp", "---3" },
  { "short-names", "Austria|Niger|Iran", "Australia|Nigeria|Iraq", "---" },
  { "numbers", "Store 12|Acme Holding 2019|Depot 7",
      "Store 13|Acme Holding 2020|Depot #7", "--2" },
  { "initials", "U.S.A.|H & M|AT&T", "ATT|USA|HM", "120" },
  { "spaces", "Wal Mart|MF215-B1", "mf215b1|Walmart", "10" },
  { "chinese-and-japanese", "北京大学图书馆|トヨタ自動車株式会社|上海银行",
      "トヨタ自動車|北京大学 图书馆(主馆)|广州地铁", "10-" },
  { "thai", "ธนาคารกรุงเทพ|การบินไทย", "ปูนซิเมนต์|ธนาคารกรุงเทพจำกัด", "1-" },
  { "columns", "Ada;Lovelace;London|;Turing;Wilmslow|Grace;;",
      "Alan;Turing;Wilmslow|Lovelace;Ada;London|;;Paris", "10-" },
  { "exact", "C++|Acme|12 1", "C|C++|ACME|Acme", "13-" },
  { "exact-among-anagrams", "a1 b2", "b2 a1|a2 b1|a1 b2|A1 B2", "2" },
  { "two-equal", "Acme|Bolt Works", "Acme|Acme|Bolt Work|Bolt Work", "--" },
  { "two-alike", "John Smith", "John A Smith|John B Smith", "-" },
  { "two-alike-and-one-taken", "John Smith|John A Smith", "John A Smith|John B Smith",
      "-0" },
  { "many-to-one", "Globex Trading|GLOBEX TRADING|Globex Tradng|Globex Trading",
      "Initech|Globex Trading", "1111" },
  { "blank", "|;| - |Acme", "|;| - |Acme", "---3" },
};

typedef struct {
  guint n_rows;
  GstRowWords rows[MAX_ROWS];
} Table;

static GstRowWords
words_of (const char *row)
{
  g_auto (GStrv) texts = g_strsplit (row, ";", 3);
  GstRowCell cells[3];
  GstRowWords words = { 0 };
  guint n_cells = 0;

  for (; texts[n_cells] != NULL; n_cells++)
    cells[n_cells] =
        (GstRowCell){ texts[n_cells], strlen (texts[n_cells]), GST_ROW_SPELLING_TEXT };
  gst_row_words_init (&words, cells, n_cells, NULL);
  return words;
}

static Table
count_table (const char *text, gboolean is_right, GstRowTermCounts *counts)
{
  g_auto (GStrv) rows = g_strsplit (text, "|", MAX_ROWS);
  Table table = { 0 };

  for (; rows[table.n_rows] != NULL; table.n_rows++) {
    table.rows[table.n_rows] = words_of (rows[table.n_rows]);
    gst_row_term_counts_add (counts, &table.rows[table.n_rows], is_right);
  }
  return table;
}

static guint32
likeness_of (const GstRowTermWeights *weights, const GstRowWords *a, const GstRowWords *b)
{
  guint32 ours[GST_ROW_MAX_TERMS], theirs[GST_ROW_MAX_TERMS], product = 0;
  guint n_ours = gst_row_words_get_terms (a, ours);
  guint n_theirs = gst_row_words_get_terms (b, theirs);

  for (guint i = 0; i < n_ours; i++)
    for (guint j = 0; j < n_theirs; j++)
      product += ours[i] == theirs[j] ? weights->terms[ours[i]] : 0;
  if (product == 0)
    return 0;
  return gst_row_likeness (product, gst_row_terms_length (weights, ours, n_ours),
      gst_row_terms_length (weights, theirs, n_theirs));
}

static void
fit_row (const GstRowTermWeights *weights, const GstRowWords *left, const Table *right,
    GstRowScoredCandidate *candidates)
{
  for (guint j = 0; j < right->n_rows; j++) {
    guint32 likeness = likeness_of (weights, left, &right->rows[j]), other = 0;

    for (guint k = 0; k < right->n_rows; k++)
      if (k != j)
        other = MAX (other, likeness_of (weights, left, &right->rows[k]));
    if (gst_row_likeness_is_close (likeness, other))
      candidates[j].fit = gst_row_fit (weights, left, &right->rows[j], likeness, other);
  }
}

static void
test_case (gconstpointer data)
{
  const Case *test = data;
  g_autoptr (GstRowTermCounts) counts = gst_row_term_counts_new ();
  Table left = count_table (test->left, FALSE, counts);
  Table right = count_table (test->right, TRUE, counts);
  g_autofree GstRowTermWeights *weights = gst_row_term_weights_new (counts);
  GstRowScoredCandidate pairs[MAX_ROWS][MAX_ROWS] = { 0 };
  char partners[MAX_ROWS + 1] = "";

  for (guint i = 0; i < left.n_rows; i++)
    fit_row (weights, &left.rows[i], &right, pairs[i]);
  for (guint i = 0; i < left.n_rows; i++) {
    for (guint j = 0; j < right.n_rows; j++)
      for (guint k = 0; k < left.n_rows; k++)
        pairs[i][j].best_fit = MAX (pairs[i][j].best_fit, pairs[k][j].fit);
    gst_row_score_candidates (pairs[i], right.n_rows);
    partners[i] = '-';
    for (guint j = 0; j < right.n_rows; j++) {
      g_assert_cmpuint (pairs[i][j].score, <=, GST_ROW_SCORE_ONE);
      if (pairs[i][j].score >= SURE)
        partners[i] = (char) ('0' + j);
    }
  }
  g_assert_cmpstr (partners, ==, test->partners);
}

static void
test_words (void)
{
  static const char *const texts[][2] = {
    { "  O'Brien & SONS, (1984) ", "obrien sons 1984 " },
    { "O’Brien;O´Brien", "obrien obrien " },
    { "Straße STRAẞE Øre ŁÓDŹ Æsir Đak", "strasse strasse ore lodz aesir dak " },
    { "Caf\u00e9 Cafe\u0301 İzmir ırmak", "cafe cafe izmir irmak " },
    { "ＡＣＭＥ\u3000１２ ﬁn Acme™ ٤٢", "acme 12 fin acme 42 " },
    { "ΟΔΌΣ οδός Ёлка", "οδοσ οδοσ елка " },
    { "ｶﾞｽ ガス \u30ab\u3099ス", "ガス ガス ガス " },
    { "한 \u1112\u1161\u11ab", "한 한 " },
    { "co\u00adop a\u00a0b", "coop a b " },
    { "a\xff"
      "b\xe2\x82",
        "a b " },
    { "?! —", "" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++) {
    GstRowWords words = words_of (texts[i][0]);
    g_autofree char *text = g_strndup (words.text, words.size);

    g_assert_cmpstr (text, ==, texts[i][1]);
  }
}

static void
test_null_and_escaped_cells (void)
{
  g_autoptr (GstRowBlock) scratch = gst_row_block_new (64);
  const GstRowCell cells[] = { GST_ROW_CELL_NULL,
    { "caf\\u00e9", 9, GST_ROW_SPELLING_JSON_ESCAPED }, GST_ROW_CELL_ABSENT };
  GstRowWords words, plain = words_of ("café");

  gst_row_words_init (&words, cells, G_N_ELEMENTS (cells), &scratch);
  g_assert_cmpmem (
      &words, gst_row_words_size (&words), &plain, gst_row_words_size (&plain));
}

/* Counted in two parts, as threads do. */
static void
test_rare_words_count_more (void)
{
  g_autoptr (GstRowTermCounts) counts = gst_row_term_counts_new ();
  g_autoptr (GstRowTermCounts) part = gst_row_term_counts_new ();
  g_autofree GstRowTermWeights *weights = NULL;
  Table left = count_table ("Hotel Zenit", FALSE, counts);
  Table right = count_table ("Hotel Lumos|Villa Zenit", TRUE, counts);
  GstRowScoredCandidate candidates[2] = { 0 };

  for (guint i = 0; i < 100; i++)
    count_table ("Hotel|Villa", TRUE, part);
  gst_row_term_counts_merge (counts, part);
  weights = gst_row_term_weights_new (counts);
  fit_row (weights, &left.rows[0], &right, candidates);
  g_assert_cmpuint (candidates[0].fit, ==, 0);
  g_assert_cmpuint (candidates[1].fit, >, 0);
}

/* Only the start is kept, and the exact equal still wins. */
static void
test_huge_cells (void)
{
  static const char *const units[] = { "a", "a b ", "1a", "語", "ﷺ", "กข", "x.y-" };

  for (guint i = 0; i < G_N_ELEMENTS (units); i++) {
    g_autoptr (GString) start = g_string_new (NULL);
    g_autofree char *left = NULL, *right = NULL;

    while (start->len < 100000)
      g_string_append (start, units[i]);
    left = g_strconcat (start->str, "2", NULL);
    right = g_strdup_printf ("%s1|%s|q%s", start->str, left, start->str);
    test_case (&(Case){ .left = left, .right = right, .partners = "1" });
  }
}

static void
test_rival_lowers_the_score (void)
{
  GstRowScoredCandidate alone = { .fit = 4500, .best_fit = 4500 };
  GstRowScoredCandidate second = { .fit = 4500, .best_fit = 5000 };

  gst_row_score_candidates (&alone, 1);
  gst_row_score_candidates (&second, 1);
  g_assert_cmpuint (second.score, <, alone.score);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *path = g_strconcat ("/likeness/partners/", cases[i].name, NULL);

    g_test_add_data_func (path, &cases[i], test_case);
  }
  g_test_add_func ("/likeness/words", test_words);
  g_test_add_func ("/likeness/null-and-escaped-cells", test_null_and_escaped_cells);
  g_test_add_func ("/likeness/rare-words-count-more", test_rare_words_count_more);
  g_test_add_func ("/likeness/huge-cells", test_huge_cells);
  g_test_add_func ("/likeness/rival-lowers-the-score", test_rival_lowers_the_score);
  return g_test_run ();
}
