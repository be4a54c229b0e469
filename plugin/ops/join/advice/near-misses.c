/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The first keys of each side and state are kept by their loose form, which leaves out
 * all that is only spelling. Later ones are just looked up among those. */
#include "ops/join/advice/near-misses.h"

#include "ops/join/advice/no-match-advice.h"
#include "value/text-cursor.h"

#define MAX_KEPT 512
#define MAX_KEY_SIZE 200

/* After the first rows of a sample, the gap between two doubles again and again. */
#define FIRST_ROWS 1024
#define ROWS_PER_DOUBLING 128

#define MAX_EXAMPLES 3
#define BETWEEN_PARTS "\x1f"

/* The keys that have one loose form, as they are spelled. */
typedef struct {
  const char *unmatched[2];
  const char *other[2];
} Entry;

void
gst_row_near_misses_clear (GstRowNearMisses *self)
{
  if (self->entries == NULL)
    return;
  g_hash_table_unref (self->by_loose_key);
  g_ptr_array_unref (self->entries);
  g_string_chunk_free (self->texts);
  g_string_free (self->spelled, TRUE);
  g_string_free (self->loose, TRUE);
}

/* Loose forms */

/* A whole number without leading zeros and a fraction of zeros. Other text stays. */
static GstRowCell
strip_zeros (GstRowCell cell)
{
  GstRowCursor cursor = gst_row_cursor_make (cell);
  guint32 size = gst_row_cursor_count_digits (&cursor);

  cursor.at += size;
  if (gst_row_cursor_take (&cursor, ".0"))
    while (gst_row_cursor_take (&cursor, "0"))
      continue;
  if (size == 0 || !gst_row_cursor_is_done (&cursor))
    return cell;
  for (cell.size = size; cell.size > 1 && *cell.bytes == '0'; cell.size--)
    cell.bytes++;
  return cell;
}

/* Appends @cell, which is UTF-8, without the @differences. */
static void
append_loose (GString *out, GstRowCell cell, GstRowKeyDifferences differences)
{
  const gsize start = out->len;
  g_autofree char *text = NULL, *normal = NULL;
  guchar all_bits = 0;

  if (differences & GST_ROW_KEYS_DIFFER_IN_SPACES)
    cell = gst_row_cell_trim (cell);
  if ((differences & GST_ROW_KEYS_DIFFER_IN_ZEROS) && cell.size > 0) {
    if (*cell.bytes == '-') {
      g_string_append_c (out, '-');
      cell = (GstRowCell){ cell.bytes + 1, cell.size - 1, cell.spelling };
    }
    cell = strip_zeros (cell);
  }
  g_string_append_len (out, cell.bytes, cell.size);
  for (char *at = out->str + start; *at != '\0'; at++) {
    all_bits |= *at;
    if ((differences & GST_ROW_KEYS_DIFFER_IN_CASE) && *at >= 'A' && *at <= 'Z')
      *at += 'a' - 'A';
  }
  if (all_bits < 0x80)
    return;

  text = differences & GST_ROW_KEYS_DIFFER_IN_CASE
      ? g_utf8_casefold (out->str + start, -1)
      : g_strdup (out->str + start);
  if (differences & GST_ROW_KEYS_DIFFER_IN_ACCENTS)
    normal = g_utf8_normalize (text, -1, G_NORMALIZE_NFD);
  g_string_append (g_string_truncate (out, start), normal != NULL ? normal : text);
}

/* Sets the spelled and the loose key. Returns FALSE for one that is blank, or unfit. */
static gboolean
read_key (GstRowNearMisses *self, const GstRowKeyer *keyer, const GstRowRecord *record)
{
  g_string_truncate (self->spelled, 0);
  g_string_truncate (self->loose, 0);
  for (guint part = 0; part < keyer->n_keys; part++) {
    GstRowCell cell = gst_row_keyer_get_cell (keyer, record, part);
    char text[MAX_KEY_SIZE + GST_ROW_PADDING];

    if (self->spelled->len + cell.size > MAX_KEY_SIZE)
      return FALSE;
    cell =
        (GstRowCell){ text, gst_row_cell_unescape (cell, text), GST_ROW_SPELLING_TEXT };
    if (!g_utf8_validate_len (text, cell.size, NULL) ||
        memchr (text, *BETWEEN_PARTS, cell.size) != NULL ||
        gst_row_cell_trim (cell).size == 0)
      return FALSE;
    if (part > 0) {
      g_string_append_c (self->spelled, *BETWEEN_PARTS);
      g_string_append_c (self->loose, *BETWEEN_PARTS);
    }
    g_string_append_len (self->spelled, text, cell.size);
    append_loose (self->loose, cell, GST_ROW_KEYS_DIFFER_IN_ALL);
  }
  return keyer->n_keys > 0;
}

/* Sampling */

static void
start (GstRowNearMisses *self)
{
  self->by_loose_key = g_hash_table_new (gst_row_schema_hash_name, g_str_equal);
  self->entries = g_ptr_array_new_with_free_func (g_free);
  self->texts = g_string_chunk_new (4096);
  self->spelled = g_string_new (NULL);
  self->loose = g_string_new (NULL);
}

static void
keep_spelling (GstRowNearMisses *self, const char **place)
{
  if (*place == NULL)
    *place = g_string_chunk_insert (self->texts, self->spelled->str);
}

void
gst_row_near_misses_add (GstRowNearMisses *self, GstRowSide side, GstRowKeyState state,
    const GstRowRecord *record)
{
  GstRowKeySample *sample = &self->samples[side][state];
  Entry *entry;

  if (state != GST_ROW_KEY_UNMATCHED &&
      (self->pairs_once ||
          (sample->n_kept == MAX_KEPT &&
              !gst_row_near_misses_has_unmatched (self, side) &&
              !gst_row_near_misses_has_unmatched (self, !side))))
    return;
  if (self->entries == NULL)
    start (self);
  if (!read_key (self, self->keyers[side], record))
    return;
  if ((entry = g_hash_table_lookup (self->by_loose_key, self->loose->str)) == NULL) {
    if (sample->n_kept == MAX_KEPT)
      return;
    sample->n_kept++;
    g_ptr_array_add (self->entries, entry = g_new0 (Entry, 1));
    g_hash_table_insert (
        self->by_loose_key, g_string_chunk_insert (self->texts, self->loose->str), entry);
  }
  keep_spelling (self,
      state == GST_ROW_KEY_UNMATCHED ? &entry->unmatched[side] : &entry->other[side]);
  if (state == GST_ROW_KEY_MATCHED)
    keep_spelling (self, &entry->other[!side]);
}

void
gst_row_near_misses_examine (GstRowNearMisses *self, GstRowSide side,
    GstRowKeyState state, const GstRowRecord *record)
{
  GstRowKeySample *sample = &self->samples[side][state];

  /* Gaps of an even size make the stride odd, so it does not keep step with a pattern. */
  if (++sample->n_examined >= FIRST_ROWS)
    sample->n_to_skip = (guint64) 2
        << (sample->n_examined - FIRST_ROWS) / ROWS_PER_DOUBLING;
  gst_row_near_misses_add (self, side, state, record);
}

/* Warning */

/* The differences between two cells with one loose form. */
static GstRowKeyDifferences
find_differences (const char *const cells[2])
{
  GstRowKeyDifferences found = 0;

  for (guint bit = 1; bit < GST_ROW_KEYS_DIFFER_IN_ALL; bit <<= 1) {
    g_autoptr (GString) left = g_string_new (NULL), right = g_string_new (NULL);

    for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
      append_loose (side == GST_ROW_LEFT ? left : right,
          (GstRowCell){ cells[side], strlen (cells[side]), GST_ROW_SPELLING_TEXT },
          GST_ROW_KEYS_DIFFER_IN_ALL & ~bit);
    found |= g_string_equal (left, right) ? 0 : bit;
  }
  return found;
}

/* Adds to @found, for each part, the differences that keep two @keys from matching.
 * Returns whether there are any. */
static gboolean
compare_keys (const char *const keys[2], const GstRowKeyDifferences *overlooked,
    GstRowKeyDifferences *found)
{
  g_auto (GStrv) left = g_strsplit (keys[GST_ROW_LEFT], BETWEEN_PARTS, -1);
  g_auto (GStrv) right = g_strsplit (keys[GST_ROW_RIGHT], BETWEEN_PARTS, -1);
  gboolean differ = FALSE;

  for (guint part = 0; left[part] != NULL; part++) {
    GstRowKeyDifferences own =
        find_differences ((const char *[]){ left[part], right[part] }) &
        ~overlooked[part];

    found[part] |= own;
    differ |= own != 0;
  }
  return differ;
}

static char *
describe_key (const char *key)
{
  g_auto (GStrv) parts = g_strsplit (key, BETWEEN_PARTS, -1);
  g_autofree char *list = gst_row_quote_list ((const char *const *) parts);

  return g_strdup_printf (parts[1] != NULL ? "(%s)" : "%s", list);
}

/* Sets @keys to an unmatched key and one of the other side. */
static gboolean
choose_pair (const Entry *entry, const char *keys[2])
{
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
    keys[side] =
        entry->unmatched[side] != NULL ? entry->unmatched[side] : entry->other[side];
  return keys[GST_ROW_LEFT] != NULL && keys[GST_ROW_RIGHT] != NULL &&
      (entry->unmatched[GST_ROW_LEFT] != NULL || entry->unmatched[GST_ROW_RIGHT] != NULL);
}

void
gst_row_near_misses_warn (const GstRowNearMisses *self,
    const GstRowKeyDifferences *overlooked, const GstRowWarnings *warnings)
{
  const GstRowKeyer *keyer = self->keyers[GST_ROW_LEFT];
  g_autofree GstRowKeyDifferences *found = g_new0 (GstRowKeyDifferences, keyer->n_keys);
  g_autoptr (GString) examples = g_string_new (NULL);
  guint n_examples = 0;

  for (guint i = 0; self->entries != NULL && i < self->entries->len; i++) {
    const char *keys[2];

    if (choose_pair (self->entries->pdata[i], keys) &&
        compare_keys (keys, overlooked, found) && n_examples++ < MAX_EXAMPLES) {
      g_autofree char *left = describe_key (keys[GST_ROW_LEFT]);
      g_autofree char *right = describe_key (keys[GST_ROW_RIGHT]);

      g_string_append_printf (examples, "\n  %s and %s", left, right);
    }
  }
  if (n_examples > 0)
    gst_row_warn_of (
        warnings, gst_row_no_match_explain_some (keyer, found, examples->str));
}
