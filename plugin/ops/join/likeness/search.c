/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A small group is read whole. In a large one, a search reads the shortest of the left
 * row's lists. A row that it meets there is compared in full, unless its signature shows
 * that it cannot be a candidate. */
#include "ops/join/likeness/inverted-table.h"

#ifndef N_CLASSES
#define N_CLASSES 3
#endif
#define CHUNK_SIZE 256
#define PREFETCH_DISTANCE 16
#define N_COMPARED 1024

/* Lists are read past the budget until their terms have 1 / PREFIX_SHARE of the left
 * row's weight. That is a prefix filter for a likeness of the root of the rest. */
#ifndef PREFIX_SHARE
#define PREFIX_SHARE 5
#endif

/* Some of the left row's signature bits, whose terms have about the same weight. */
typedef struct {
  GstRowSignature bits;
  float products[GST_ROW_SIGNATURE_BITS + 1]; /* the most that so many of them add */
} WeightClass;

typedef struct {
  guint64 text_hash;
  guint64 search;
  guint32 likeness;
  guint32 row;
} ComparedText;

struct _GstRowSearcher {
  guint64 n_searches;
  const GstRowInvertedTable *table;
  const GstRowSearchRow *left;
  GstRowAcceptFunc accept;
  gpointer data;
  GstRowCandidates *candidates;

  GstRowListedRow listed;
  guint32 length;
  WeightClass classes[N_CLASSES];
  float min_bound; /* of a row that may still become a candidate */

  guint n_rows;
  guint32 rows[CHUNK_SIZE + PREFETCH_DISTANCE];
  float bounds[CHUNK_SIZE]; /* of the product, over the row's length */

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
  g_free (self);
}

/* Sorts distinct values by counting the smaller ones, which has no branch to
 * mispredict. */
static void
sort_distinct (const gint32 *restrict values, guint n, gint32 *restrict sorted)
{
  for (guint i = 0; i < n; i++) {
    guint rank = 0;

    for (guint j = 0; j < n; j++)
      rank += values[j] < values[i];
    sorted[rank] = values[i];
  }
}

static void
make_classes (GstRowSearcher *self)
{
  guint32 weights[GST_ROW_SIGNATURE_BITS] = { 0 };
  guint16 bits[GST_ROW_MAX_TERMS];
  gint32 keys[GST_ROW_MAX_TERMS], sorted[GST_ROW_MAX_TERMS];
  guint n_bits = 0;

  for (guint i = 0; i < self->listed.n_terms; i++) {
    guint32 term = self->listed.terms[i], bit = gst_row_signature_bit (term);

    bits[n_bits] = bit;
    n_bits += weights[bit] == 0;
    weights[bit] += self->weights[term];
  }
  for (guint i = 0; i < n_bits; i++)
    keys[i] = (gint32) ((weights[bits[i]] + 3) / 4 << 8 | i);
  sort_distinct (keys, n_bits, sorted);

  for (guint c = 0; c < N_CLASSES; c++) {
    WeightClass *class = &self->classes[c];
    guint size = n_bits / (N_CLASSES - c);

    class->bits = (GstRowSignature){ 0 };
    for (guint i = 0; i < size; i++) {
      gint32 key = sorted[--n_bits];
      guint bit = bits[key & 0xff];

      class->bits.words[bit / 64] |= G_GUINT64_CONSTANT (1) << bit % 64;
      class->products[i + 1] = class->products[i] + (float) (4 * (key >> 8));
    }
  }
}

static void
update_min_bound (GstRowSearcher *self)
{
  const GstRowCandidates *found = self->candidates;
  guint32 least = 1;

  if (found->n_best == GST_ROW_MAX_CANDIDATES)
    least = found->best[found->n_best - 1].likeness;
  else if (found->n_best > 0)
    least = found->best[0].likeness / 2;
  /* A little less, for the rounding of floats. */
  self->min_bound =
      (float) least * (float) self->length * (0.999F / 256 / GST_ROW_LIKENESS_ONE);
}

static gboolean
has_only_equals (const GstRowCandidates *found)
{
  return found->n_best == GST_ROW_MAX_CANDIDATES &&
      found->best[found->n_best - 1].likeness == GST_ROW_LIKENESS_ONE;
}

static inline gboolean
precedes (GstRowLikeRow a, GstRowLikeRow b)
{
  return a.likeness > b.likeness || (a.likeness == b.likeness && a.number < b.number);
}

static void
offer (GstRowSearcher *self, GstRowLikeRow candidate)
{
  GstRowCandidates *found = self->candidates;
  guint at = found->n_best;

  while (at > 0 && precedes (candidate, found->best[at - 1]))
    at--;
  if (at == GST_ROW_MAX_CANDIDATES || candidate.likeness == 0)
    return;
  if (at > 0 &&
      (found->best[at - 1].number == candidate.number ||
          !gst_row_likeness_is_close (candidate.likeness, found->best[0].likeness)))
    return;
  if (self->accept != NULL && !self->accept (candidate.number, self->data))
    return;

  found->n_best = MIN (found->n_best + 1, GST_ROW_MAX_CANDIDATES);
  for (guint i = found->n_best - 1; i > at; i--)
    found->best[i] = found->best[i - 1];
  found->best[at] = candidate;
  while (found->n_best > 1 &&
      !gst_row_likeness_is_close (
          found->best[found->n_best - 1].likeness, found->best[0].likeness))
    found->n_best--;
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
compare (GstRowSearcher *self, guint32 row)
{
  const GstRowTableEntry *entry = gst_row_inverted_table_get_entry (self->table, row);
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
  } else if (known->row == row) {
    return;
  }
  known->row = row;
  offer (self, (GstRowLikeRow){ entry->number, known->likeness });
}

/* Keeps those of the waiting rows whose bounds are high enough. */
G_ALWAYS_INLINE static inline guint
filter_rows_inline (GstRowSearcher *self)
{
  const GstRowSignature *signatures = (gconstpointer) self->table->signatures->data;
  float min_bound = self->min_bound;
  guint n_rows = self->n_rows, n_kept = 0;

  for (guint i = 0; i < n_rows; i++) {
    guint32 row = self->rows[i];
    const GstRowSignature *signature = &signatures[row];
    float product = 0, bound;

    __builtin_prefetch (&signatures[self->rows[i + PREFETCH_DISTANCE]]);
    for (guint c = 0; c < N_CLASSES; c++) {
      const WeightClass *class = &self->classes[c];
      guint n_shared = 0;

      for (guint w = 0; w < GST_ROW_SIGNATURE_WORDS; w++)
        n_shared += __builtin_popcountll (signature->words[w] & class->bits.words[w]);
      product += class->products[n_shared];
    }
    bound = product / (float) gst_row_signature_get_length (signature);
    self->rows[n_kept] = row;
    self->bounds[n_kept] = bound;
    n_kept += bound >= min_bound;
  }
  return n_kept;
}

#ifdef __x86_64__
__attribute__ ((target ("popcnt"))) static guint
filter_rows_popcnt (GstRowSearcher *self)
{
  return filter_rows_inline (self);
}
#endif

static guint
filter_rows (GstRowSearcher *self)
{
#ifdef __x86_64__
  if (__builtin_cpu_supports ("popcnt"))
    return filter_rows_popcnt (self);
#endif
  return filter_rows_inline (self);
}

static void
compare_waiting_rows (GstRowSearcher *self)
{
  guint n_rows = filter_rows (self), n_kept = 0, best = 0;

  self->n_rows = 0;
  if (n_rows == 0)
    return;
  /* The likeliest goes first, since it may rule out most of the others. */
  for (guint i = 1; i < n_rows; i++)
    best = self->bounds[i] > self->bounds[best] ? i : best;
  compare (self, self->rows[best]);
  for (guint i = 0; i < n_rows; i++) {
    float bound = self->bounds[i];

    self->rows[n_kept] = self->rows[i];
    self->bounds[n_kept] = bound;
    n_kept += bound >= self->min_bound;
  }

  for (guint i = 0; i < n_kept; i++) {
    const char *entry =
        (const char *) gst_row_inverted_table_get_entry (self->table, self->rows[i]);

    __builtin_prefetch (entry);
    __builtin_prefetch (entry + 64);
    __builtin_prefetch (entry + 128);
  }
  for (guint i = 0; i < n_kept; i++)
    if (self->bounds[i] >= self->min_bound)
      compare (self, self->rows[i]);
}

static const guint32 *
get_postings (const GstRowInvertedTable *table, guint32 list, guint32 *size)
{
  *size = table->starts[list + 1] - table->starts[list];
  return (const guint32 *) table->postings->data + table->starts[list];
}

/* Returns how many rows it read. */
static guint32
read_list (GstRowSearcher *self, guint32 list, guint32 limit)
{
  guint32 size;
  const guint32 *postings = get_postings (self->table, list, &size);

  size = MIN (size, limit);
  for (guint32 at = 0, n; at < size; at += n) {
    n = MIN (size - at, CHUNK_SIZE - self->n_rows);
    memcpy (self->rows + self->n_rows, postings + at, n * sizeof *postings);
    self->n_rows += n;
    if (self->n_rows == CHUNK_SIZE)
      compare_waiting_rows (self);
  }
  return size;
}

static void
read_equal_texts (GstRowSearcher *self)
{
  guint32 size;
  const guint32 *rows = get_postings (self->table, self->listed.text_list, &size);

  for (guint32 i = 0; i < size && !has_only_equals (self->candidates); i++)
    if (gst_row_inverted_table_get_entry (self->table, rows[i])->text_hash ==
        self->listed.text_hash)
      compare (self, rows[i]);
}

static void
read_shortest_lists (GstRowSearcher *self)
{
  const GstRowInvertedTable *table = self->table;
  const GstRowListedRow *left = &self->listed;
  gint32 keys[G_N_ELEMENTS (left->lists)], sorted[G_N_ELEMENTS (left->lists)];
  guint32 chosen[G_N_ELEMENTS (left->lists)], n_chosen = 0, n_postings = 0;
  guint32 prefix = (guint64) self->length * self->length / 65536 / PREFIX_SHARE;
  guint32 covered = 0;

  for (guint i = 0; i < left->n_lists; i++)
    keys[i] = (gint32) (MIN (table->sizes->lists[left->lists[i]], 0x3fffff) << 9 | i);
  sort_distinct (keys, left->n_lists, sorted);

  for (; n_chosen < left->n_lists; n_chosen++) {
    guint i = sorted[n_chosen] & 0x1ff;
    guint32 list = left->lists[i], size = table->sizes->lists[list];

    chosen[n_chosen] = list;
    if (size > table->max_postings - n_postings ||
        (covered >= prefix && n_postings + size > table->budget))
      break;
    n_postings += size;
    covered += i + 1 < left->n_terms ? self->weights[left->terms[i]] : 0;
    __builtin_prefetch (get_postings (table, list, &size));
  }
  for (guint i = 0; i < n_chosen; i++)
    read_list (self, chosen[i], G_MAXUINT32);

  /* A row with only very common terms still gets some candidates. */
  if (n_chosen < left->n_lists && covered < prefix && n_postings < table->budget)
    self->candidates->n_read += read_list (
        self, chosen[n_chosen], table->budget - n_postings - self->candidates->n_read);
}

void
gst_row_searcher_run (GstRowSearcher *self, const GstRowInvertedTable *table,
    const GstRowSearchRow *left, GstRowAcceptFunc accept, gpointer data,
    GstRowCandidates *candidates)
{
  const GstRowListedRow *listed = &self->listed;

  if (table->n_rows == 0 || !gst_row_listed_row_init (&self->listed, left))
    return;
  self->n_searches++;
  self->table = table;
  self->left = left;
  self->accept = accept;
  self->data = data;
  self->candidates = candidates;
  self->length = gst_row_terms_length (table->weights, listed->terms, listed->n_terms);
  update_min_bound (self);

  read_equal_texts (self);
  if (has_only_equals (candidates))
    return;

  for (guint i = 0; i < listed->n_terms; i++)
    self->weights[listed->terms[i]] = table->weights->terms[listed->terms[i]];
  make_classes (self);
  if (table->sizes->lists[listed->group_list] <= table->max_scanned)
    read_list (self, listed->group_list, G_MAXUINT32);
  else
    read_shortest_lists (self);
  compare_waiting_rows (self);
  for (guint i = 0; i < listed->n_terms; i++)
    self->weights[listed->terms[i]] = 0;
}
