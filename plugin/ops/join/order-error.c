/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/order-error.h"

#include "base/error.h"

/* Whether the two rows of @pair are in order for @keyer. */
static gboolean
is_in_order (GstRowKeyer *keyer, const GstRowBatch *pair)
{
  return gst_row_keyer_read (keyer, pair, NULL) && keyer->n_good_rows == 2 &&
      gst_row_key_compare (&keyer->keys[0], &keyer->keys[1]) <= 0;
}

static gboolean
is_mended_by_type (const GstRowKeyer *keyer, const GstRowBatch *pair, GstRowKeyType type)
{
  for (guint part = 0; part < keyer->n_keys; part++) {
    g_autoptr (GstRowKeyer) other = gst_row_keyer_copy (keyer);

    other->types[part] = type;
    other->types_are_implied = FALSE;
    if (is_in_order (other, pair))
      return TRUE;
  }
  return FALSE;
}

static gboolean
is_mended_by_options (const GstRowKeyer *keyer, const GstRowBatch *pair, gboolean trim,
    gboolean ignore_case)
{
  g_autoptr (GstRowKeyer) other = gst_row_keyer_copy (keyer);

  other->options.trim |= trim;
  other->options.ignore_case |= ignore_case;
  return is_in_order (other, pair);
}

/* Approximates a locale's sort key: only letters and digits, without accents or case. */
static char *
reduce_to_letters (const GstRowKeyer *keyer, const GstRowRecord *record)
{
  g_autofree char *key = gst_row_keyer_describe_key (keyer, record);
  g_autofree char *folded = g_utf8_casefold (key, -1);
  g_autofree char *decomposed = g_utf8_normalize (folded, -1, G_NORMALIZE_ALL);
  GString *letters = g_string_new (NULL);

  for (const char *at = decomposed; *at != '\0'; at = g_utf8_next_char (at))
    if (g_unichar_isalnum (g_utf8_get_char (at)))
      g_string_append_unichar (letters, g_utf8_get_char (at));
  return g_string_free (letters, FALSE);
}

static gboolean
is_in_locale_order (const GstRowKeyer *keyer, const GstRowBatch *pair)
{
  g_autofree char *first = reduce_to_letters (keyer, &pair->records[0]);
  g_autofree char *second = reduce_to_letters (keyer, &pair->records[1]);

  return strcmp (first, second) <= 0;
}

static const char *
find_way_out (const GstRowKeyer *keyer, const GstRowBatch *pair)
{
  /* Such a keyer's input may be in any of these orders, and has ruled this one out. */
  if (keyer->compares_numbers_as_text &&
      (is_mended_by_type (keyer, pair, GST_ROW_KEY_TYPE_TEXT) ||
          is_mended_by_type (keyer, pair, GST_ROW_KEY_TYPE_NUMBER) ||
          is_mended_by_type (keyer, pair, GST_ROW_KEY_TYPE_TIMESTAMP)))
    return "Both inputs have to ascend as text throughout, or both by value. "
           "{any-order:Sort with rowsort, or use hashjoin, which takes any order}.";
  if (is_mended_by_type (keyer, pair, GST_ROW_KEY_TYPE_NUMBER))
    return "These keys look like numbers: set {key-type=number}, or {resort:sort with rowsort}.";
  if (is_mended_by_type (keyer, pair, GST_ROW_KEY_TYPE_TIMESTAMP))
    return "These keys look like dates: set {key-type=date} or {key-type=timestamp}, "
           "or {resort:sort with rowsort}.";
  if (is_mended_by_type (keyer, pair, GST_ROW_KEY_TYPE_TEXT))
    return "These keys seem to be sorted as text: set {key-type=text}, or {resort:sort with rowsort}.";
  if (is_mended_by_options (keyer, pair, FALSE, TRUE))
    return "These keys seem to be sorted without regard to case: set {ignore-case=true}, "
           "or {resort:sort with rowsort}.";
  if (is_mended_by_options (keyer, pair, TRUE, FALSE))
    return "These keys have spaces around them: set {trim=true}, or {resort:sort with rowsort}.";
  if (is_in_locale_order (keyer, pair))
    return "These keys seem to be in a locale's order, not in byte order: export them "
           "with LC_ALL=C or COLLATE \"C\", or {resort:sort with rowsort}.";
  return "{any-order:Sort with rowsort, or use hashjoin, which takes any order}.";
}

gboolean
gst_row_fail_on_disorder (const GstRowKeyer *keyer, const GstRowRecord *previous,
    const GstRowBatch *batch, guint row, GError **error)
{
  g_autoptr (GstRowBatch) pair = gst_row_batch_new (batch->schema, NULL, 2);
  g_autofree char *names = gst_row_keyer_describe_names (keyer);
  g_autofree char *earlier = gst_row_keyer_describe_key (keyer, previous);
  g_autofree char *later = gst_row_keyer_describe_key (keyer, &batch->records[row]);

  pair->records[pair->n_rows++] = *previous;
  pair->records[pair->n_rows++] = batch->records[row];
  gst_row_set_error (
      error, ORDER, "not sorted by %s: %s comes after %s.", names, later, earlier);
  gst_row_error_advise (error, find_way_out (keyer, pair));
  gst_row_keyer_add_values (keyer, &batch->records[row], error);
  gst_row_keyer_add_values (keyer, previous, error);
  return gst_row_error_locate (error, gst_row_batch_locate (batch, row), ": ");
}
