/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "row/closest-name.h"

#include "row/schema.h"

#define MAX_COMPARED_LENGTH 64
#define MIN_MISSPELLED_LENGTH 3
#define MIN_PREFIX_LENGTH 4
#define LETTERS_PER_EDIT 4

typedef struct {
  gunichar letters[MAX_COMPARED_LENGTH];
  guint length;
} Name;

/* Without letter case, and with a hyphen between words. */
static Name
normalize (const char *text)
{
  g_autofree char *loose = g_strdelimit (gst_row_loosen_name (text), "_ ", '-');
  Name name = { .length = 0 };

  for (const char *at = loose; *at != '\0' && name.length < MAX_COMPARED_LENGTH;
       at = g_utf8_next_char (at))
    name.letters[name.length++] = g_utf8_get_char (at);
  return name;
}

/* The edit distance, in which swapping two neighbours is one edit. */
static guint
count_edits (const Name *a, const Name *b)
{
  guint8 costs[MAX_COMPARED_LENGTH + 1][MAX_COMPARED_LENGTH + 1] = { { 0 } };

  for (guint j = 0; j <= b->length; j++)
    costs[0][j] = j;
  for (guint i = 1; i <= a->length; i++) {
    costs[i][0] = i;
    for (guint j = 1; j <= b->length; j++) {
      int cost = costs[i - 1][j - 1] + (a->letters[i - 1] != b->letters[j - 1]);

      cost = MIN (cost, MIN (costs[i - 1][j], costs[i][j - 1]) + 1);
      if (i > 1 && j > 1 && a->letters[i - 1] == b->letters[j - 2] &&
          a->letters[i - 2] == b->letters[j - 1])
        cost = MIN (cost, costs[i - 2][j - 2] + 1);
      costs[i][j] = cost;
    }
  }
  return costs[a->length][b->length];
}

static guint
measure_common_start (const Name *a, const Name *b)
{
  guint length = 0;

  while (length < MIN (a->length, b->length) && a->letters[length] == b->letters[length])
    length++;
  return length;
}

/* First words that both have allow no further edits: left-sep is not close to left-key.
 */
static guint
count_allowed_edits (const Name *typed, const Name *name)
{
  guint shared = measure_common_start (typed, name);

  if (typed->length < MIN_MISSPELLED_LENGTH)
    return 0;
  while (shared > 0 && typed->letters[shared - 1] != '-')
    shared--;
  return MAX ((typed->length - shared) / LETTERS_PER_EDIT, 1);
}

const char *
gst_row_find_closest_name (const char *typed, const char *const *names)
{
  const Name wanted = normalize (typed);
  const char *closest = NULL, *longer = NULL;
  guint fewest = G_MAXUINT, n_longer = 0;

  for (; *names != NULL; names++) {
    const Name name = normalize (*names);
    guint edits = count_edits (&wanted, &name);

    if (edits < fewest && edits <= count_allowed_edits (&wanted, &name)) {
      fewest = edits;
      closest = *names;
    }
    if (wanted.length >= MIN_PREFIX_LENGTH &&
        measure_common_start (&wanted, &name) == wanted.length) {
      n_longer++;
      longer = *names;
    }
  }
  return closest == NULL && n_longer == 1 ? longer : closest;
}
