/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The samples are each side's first keys, which need not be partners. So the advice comes
 * from how the keys are written, not from their values. */
#include "ops/join/advice/no-match-advice.h"

#include "base/error.h"

#define MAX_SHOWN_KEYS 4

#define SPACES_ADVICE "\nSome keys have spaces around them: try {trim=true}."
#define CASE_ADVICE "\nThe keys differ in letter case: try {ignore-case=true}."
#define NUMBER_ADVICE "\nNumbers may be written in two ways: try {key-type=%s}."
#define ACCENT_ADVICE \
  "\n%s keys have decomposed accents, which are characters of their own: " \
  "convert %s to Unicode's form NFC."

#define PADDED "^\\s|\\s$"
#define NUMBER "^\\s*[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?\\s*$"
#define NUMBER_WITH_FRILLS "^\\s*(\\+|-?0\\d|-?\\d*\\.(\\d*0)?\\s*$|[-\\d.]+[eE])"
#define DATE "^\\s*\\d{1,4}[-/.]\\d\\d?[-/.]\\d{1,4}([T\\s]|$)"
#define ISO_DATE "^\\s*\\d{4}-\\d\\d-\\d\\d\\s*$"

static gboolean
any_is (GStrv keys, const char *pattern)
{
  for (guint i = 0; keys[i] != NULL; i++)
    if (g_regex_match_simple (pattern, keys[i], 0, 0))
      return TRUE;
  return FALSE;
}

static gboolean
differ_only_in_case (const char *one, const char *other)
{
  g_autofree char *bare_one = g_strstrip (g_strdup (one));
  g_autofree char *bare_other = g_strstrip (g_strdup (other));
  g_autofree char *folded_one = g_utf8_casefold (bare_one, -1);
  g_autofree char *folded_other = g_utf8_casefold (bare_other, -1);

  return g_str_equal (folded_one, folded_other) && !g_str_equal (bare_one, bare_other);
}

static gboolean
differ_in_case (GStrv left, GStrv right)
{
  for (guint i = 0; left[i] != NULL; i++)
    for (guint j = 0; right[j] != NULL; j++)
      if (differ_only_in_case (left[i], right[j]))
        return TRUE;
  return any_is (left, "\\p{L}") && any_is (right, "\\p{L}") &&
      (any_is (left, "\\p{Lu}") != any_is (right, "\\p{Lu}") ||
          any_is (left, "\\p{Ll}") != any_is (right, "\\p{Ll}"));
}

static void
append_keys (GString *out, const char *label, GStrv keys)
{
  g_autoptr (GHashTable) shown = g_hash_table_new (g_str_hash, g_str_equal);

  g_string_append_printf (out, "\n  %s", label);
  for (guint i = 0; keys[i] != NULL && g_hash_table_size (shown) < MAX_SHOWN_KEYS; i++) {
    g_autofree char *quoted = gst_row_quote (keys[i], -1);

    if (g_hash_table_add (shown, keys[i]))
      g_string_append_printf (out, "%s %s", i > 0 ? "," : "", quoted);
  }
  if (keys[0] == NULL)
    g_string_append (out, " blank, or too long to show");
}

/* Whether some key would change in the normal form @mode. */
static gboolean
any_is_not (GStrv keys, GNormalizeMode mode)
{
  for (guint i = 0; keys[i] != NULL; i++) {
    g_autofree char *normal = g_utf8_normalize (keys[i], -1, mode);

    if (!g_str_equal (normal, keys[i]))
      return TRUE;
  }
  return FALSE;
}

static void
append_accent_advice (GString *out, GstRowSide side, GStrv own, GStrv other)
{
  if (any_is_not (own, G_NORMALIZE_NFC) && any_is_not (other, G_NORMALIZE_NFD))
    g_string_append_printf (out, ACCENT_ADVICE,
        side == GST_ROW_LEFT ? "The left" : "The right", "that input");
}

static gboolean
is_asof (const GstRowNoMatch *join)
{
  return join->scales[GST_ROW_LEFT] != NULL;
}

static void
append_advice (GString *out, const GstRowNoMatch *join, GStrv left, GStrv right)
{
  gboolean is_text = TRUE;

  for (guint i = 0; i < join->n_keys; i++)
    is_text &= join->types[i] == GST_ROW_KEY_TYPE_TEXT;

  if (join->n_keys > 0 && *left == NULL && *right == NULL &&
      join->options->null_keys != GST_ROW_BLANK_KEYS_MATCH)
    g_string_append (
        out, "\nNull keys match nothing: if they should, set {null-keys=match}.");
  if (!join->options->trim && (any_is (left, PADDED) || any_is (right, PADDED)))
    g_string_append (out, SPACES_ADVICE);
  if (!join->options->ignore_case && differ_in_case (left, right))
    g_string_append (out, CASE_ADVICE);
  if (is_text && any_is (left, NUMBER) && any_is (right, NUMBER) &&
      (any_is (left, NUMBER_WITH_FRILLS) || any_is (right, NUMBER_WITH_FRILLS)))
    g_string_append_printf (out, NUMBER_ADVICE, "number");
  if (is_text && any_is (left, DATE) && any_is (right, DATE) &&
      !(any_is (left, ISO_DATE) && any_is (right, ISO_DATE)))
    g_string_append (out, "\nDates may be written in two ways: try {key-type=date}.");
  append_accent_advice (out, GST_ROW_LEFT, left, right);
  append_accent_advice (out, GST_ROW_RIGHT, right, left);
  if (is_asof (join))
    g_string_append (out,
        "\nA partner has to lie in the chosen direction, and within any tolerance: see {direction} and {tolerance}.");
  if (join->has_condition)
    g_string_append (out,
        join->n_keys == 0 && !is_asof (join) ? "\nNo pair passes {condition}."
                                             : "\nA pair also has to pass {condition}.");
}

GError *
gst_row_no_match_explain_samples (const GstRowNoMatch *join)
{
  GStrv left = join->samples[GST_ROW_LEFT], right = join->samples[GST_ROW_RIGHT];
  g_autoptr (GString) keys = g_string_new (NULL), advice = g_string_new (NULL);
  GError *warning = NULL;

  if (join->n_keys > 0) {
    append_keys (keys, "left keys: ", left);
    append_keys (keys, "right keys:", right);
  }
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT && is_asof (join); side++)
    g_string_append_printf (keys, "\n  first %s as-of value: %s",
        gst_row_side_name (side),
        join->scales[side]->has_value ? join->scales[side]->first_value
                                      : "none, all are blank");
  append_advice (advice, join, left, right);
  gst_row_set_error (&warning, FAILED, "no rows matched.%s", keys->str);
  gst_row_error_advise (&warning,
      advice->len > 0 ? advice->str + 1
                      : "Check that both columns hold the same kind of key.");
  return warning;
}

GError *
gst_row_no_match_explain_some (const GstRowKeyer *keyer,
    const GstRowKeyDifferences *differences, const char *examples)
{
  g_autoptr (GString) types = g_string_new (NULL), advice = g_string_new (NULL);
  GstRowKeyDifferences all = 0;
  GError *warning = NULL;

  for (guint i = 0; i < keyer->n_keys; i++) {
    all |= differences[i];
    g_string_append_printf (types, "%s%s", i > 0 ? "," : "",
        gst_row_key_type_get_name (differences[i] & GST_ROW_KEYS_DIFFER_IN_ZEROS
                ? GST_ROW_KEY_TYPE_NUMBER
                : keyer->types[i]));
  }
  if (all & GST_ROW_KEYS_DIFFER_IN_SPACES)
    g_string_append (advice, SPACES_ADVICE);
  if (all & GST_ROW_KEYS_DIFFER_IN_CASE)
    g_string_append (advice, CASE_ADVICE);
  if (all & GST_ROW_KEYS_DIFFER_IN_ZEROS)
    g_string_append_printf (advice, NUMBER_ADVICE, types->str);
  if (all & GST_ROW_KEYS_DIFFER_IN_ACCENTS)
    g_string_append_printf (advice, ACCENT_ADVICE, "Some", "the inputs");
  gst_row_set_error (&warning, FAILED,
      "some keys without a partner differ from the other side's only in spelling.%s",
      examples);
  gst_row_error_advise (&warning, advice->str + 1);
  return warning;
}

static GError *
explain_join (const GstRowJoiner *joiner)
{
  const GstRowKeyer *keyer = joiner->sides[GST_ROW_LEFT].keyer;
  const GstRowScale *scales[2] = { NULL, NULL };

  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT && joiner->rules.is_asof;
       side++)
    scales[side] = &joiner->sides[side].keyer->measure_keyers[0]->scale;
  return gst_row_no_match_explain_samples (&(GstRowNoMatch){
      { (GStrv) joiner->stats.sides[GST_ROW_LEFT].sample_keys->pdata,
          (GStrv) joiner->stats.sides[GST_ROW_RIGHT].sample_keys->pdata },
      &keyer->options, keyer->types, keyer->n_keys, joiner->condition != NULL,
      { scales[0], scales[1] } });
}

/* The differences that the join's settings take away, or say are meant. */
static GstRowKeyDifferences
find_overlooked (const GstRowJoiner *joiner, guint part)
{
  const GstRowKeyer *keyer = joiner->sides[GST_ROW_LEFT].keyer;
  GstRowKeyDifferences overlooked =
      (keyer->options.trim ? GST_ROW_KEYS_DIFFER_IN_SPACES : 0) |
      (keyer->options.ignore_case ? GST_ROW_KEYS_DIFFER_IN_CASE : 0);

  if (keyer->types[part] != GST_ROW_KEY_TYPE_TEXT)
    return GST_ROW_KEYS_DIFFER_IN_ALL;
  /* Typed numbers compare as text only if that was asked for. */
  for (const GstRowJoinSide *own = joiner->sides; own < joiner->sides + 2; own++) {
    GstRowColumn column = gst_row_keyer_describe_part (own->keyer, own->schema, part);
    GstRowKeyType type;

    if (gst_row_key_type_imply (&column, &column, &type, NULL) &&
        type == GST_ROW_KEY_TYPE_NUMBER)
      overlooked |= GST_ROW_KEYS_DIFFER_IN_ZEROS;
  }
  return overlooked;
}

static void
warn_of_near_misses (const GstRowJoiner *joiner)
{
  const guint n_keys = joiner->sides[GST_ROW_LEFT].keyer->n_keys;
  g_autofree GstRowKeyDifferences *overlooked = g_new (GstRowKeyDifferences, n_keys);

  for (guint part = 0; part < n_keys; part++)
    overlooked[part] = find_overlooked (joiner, part);
  gst_row_near_misses_warn (&joiner->near_misses, overlooked, &joiner->listener.warnings);
}

static void
warn_of_unlike_rows (const GstRowJoiner *joiner)
{
  g_autofree char *advice = g_strconcat (joiner->stats.n_doubtful > 0
          ? "No pair is sure enough: see the doubtful ones with {review}, or lower {min-score}."
          : "Check that the columns of {similar} hold the same kind of text.",
      joiner->condition != NULL ? " A pair also has to pass {condition}." : "", NULL);
  GError *warning = NULL;

  gst_row_set_error (&warning, FAILED, "no rows matched.");
  gst_row_error_advise (&warning, advice);
  gst_row_warn_of (&joiner->listener.warnings, warning);
}

void
gst_row_no_match_warn (const GstRowJoiner *joiner)
{
  const GstRowSideStats *left = &joiner->stats.sides[GST_ROW_LEFT],
                        *right = &joiner->stats.sides[GST_ROW_RIGHT];

  if (!joiner->is_done || joiner->rules.has_rows_as_keys)
    return;
  if (left->n_matched + right->n_matched > 0)
    warn_of_near_misses (joiner);
  else if (joiner->warnings.has_compared_texts)
    warn_of_unlike_rows (joiner);
  else if (left->n_read > 0 && right->n_read > 0)
    gst_row_warn_of (&joiner->listener.warnings, explain_join (joiner));
}
