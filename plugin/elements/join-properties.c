/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "elements/join-properties.h"

#include "base/error.h"
#include "base/setting-parse.h"
#include "ops/select/select.h"

#define DEFINE_ENUM(Type, type, ...) \
  static GType type##_get_type (void); \
  G_DEFINE_ENUM_TYPE (Type, type, __VA_ARGS__)
#define VALUE(name, nick, description) \
  GST_ROW_ENUM_VALUE (GST_ROW_##name, nick, description)

DEFINE_ENUM (GstRowBlankKeys, blank_keys,
    VALUE (BLANK_KEYS_MATCH, "match", "Such keys match each other"),
    VALUE (BLANK_KEYS_SKIP, "skip", "Such keys match nothing"))

DEFINE_ENUM (GstRowEmptyKeys, empty_keys,
    VALUE (
        BLANK_KEYS_AUTO, "auto", "Null in CSV and workbooks, which have no other null"),
    VALUE (BLANK_KEYS_MATCH, "match", "A key like any other"),
    VALUE (BLANK_KEYS_SKIP, "skip", "Null"))

DEFINE_ENUM (GstRowDateOrder, date_order, VALUE (DATE_ORDER_AUTO, "auto", "Not set here"),
    VALUE (DATE_ORDER_DMY, "dmy", "Day, month, year"),
    VALUE (DATE_ORDER_MDY, "mdy", "Month, day, year"))

DEFINE_ENUM (GstRowDecimalMark, decimal_mark,
    VALUE (DECIMAL_MARK_AUTO, "auto", "Not set here"),
    VALUE (DECIMAL_MARK_POINT, "point", "A point, as in 1,234.5"),
    VALUE (DECIMAL_MARK_COMMA, "comma", "A comma, as in 1.234,5"))

static GType
how_get_type (void)
{
  static gsize type;

  return gst_row_enum_from_table (&type, "GstRowHow", gst_row_join_kinds,
      sizeof *gst_row_join_kinds, G_STRUCT_OFFSET (GstRowJoinKind, description));
}

DEFINE_ENUM (GstRowOverlap, overlap,
    VALUE (OVERLAP_RIGHT_WINS, "right-wins", "One column, with the right's value"),
    VALUE (OVERLAP_SUFFIX, "suffix", "Two columns with suffixes, but one for a key"),
    VALUE (OVERLAP_SUFFIX_ALL, "suffix-all", "Two columns with suffixes, for keys too"))

DEFINE_ENUM (GstRowValidate, validate, VALUE (VALIDATE_NONE, "none", "Keys may repeat"),
    VALUE (VALIDATE_ONE_TO_ONE, "one-to-one", "Keys are unique on both sides"),
    VALUE (VALIDATE_ONE_TO_MANY, "one-to-many", "Keys are unique on the left"),
    VALUE (VALIDATE_MANY_TO_ONE, "many-to-one", "Keys are unique on the right"))

DEFINE_ENUM (GstRowCheckOrder, check_order,
    VALUE (CHECK_ORDER_READ, "read", "Check the rows that the join needs"),
    VALUE (CHECK_ORDER_ALL, "all", "Read and check both inputs to their ends"),
    VALUE (CHECK_ORDER_NONE, "none", "Trust the order"))

DEFINE_ENUM (GstRowMatch, match, VALUE (MATCH_ALL, "all", "Every partner"),
    VALUE (MATCH_FIRST, "first", "The first partner"),
    VALUE (MATCH_LAST, "last", "The last partner"),
    VALUE (MATCH_ONCE, "once", "No row of either side is in two pairs"))

DEFINE_ENUM (GstRowDirection, direction,
    VALUE (DIRECTION_BACKWARD, "backward", "The last at or before"),
    VALUE (DIRECTION_FORWARD, "forward", "The first at or after"),
    VALUE (DIRECTION_NEAREST, "nearest", "The closest on either side"))

DEFINE_ENUM (GstRowAsofType, asof_type,
    VALUE (ASOF_TYPE_AUTO, "auto", "The column's type, or that of its first value"),
    VALUE (ASOF_TYPE_NUMBER, "number", "Numbers"),
    VALUE (ASOF_TYPE_TIMESTAMP, "timestamp", "Dates and times"),
    VALUE (ASOF_TYPE_DURATION, "duration", "Lengths of time, such as 0:01:30"))

DEFINE_ENUM (GstRowAsofOrder, asof_order,
    VALUE (ASOF_ORDER_ASOF, "asof", "By the as-of column alone"),
    VALUE (ASOF_ORDER_KEY, "key", "By the key, then by the as-of column"))

DEFINE_ENUM (GstRowSide, side, VALUE (LEFT, "left", "The left input"),
    VALUE (RIGHT, "right", "The right input"))

DEFINE_ENUM (GstRowConcatJoin, concat_join,
    VALUE (CONCAT_JOIN_OUTER, "outer", "Fill the gaps with nulls"),
    VALUE (CONCAT_JOIN_INNER, "inner", "Keep what every input has"))

DEFINE_ENUM (GstRowMatchNames, match_names,
    VALUE (MATCH_NAMES_EXACT, "exact", "Names have to be the same"),
    VALUE (MATCH_NAMES_LOOSE, "loose", "Ignore letter case and outer spaces"))

G_DEFINE_ENUM_TYPE (GstRowBadRows, gst_row_bad_rows,
    VALUE (BAD_ROWS_ERROR, "error", "End the run with an error"),
    VALUE (BAD_ROWS_SKIP, "skip", "Skip the row, count it and warn"))

#define MARK_AND_ZONE_OPTIONS(Options, path) \
  GST_ROW_OPTION_ENUM ("decimal-mark", Options, path decimal_mark, \
      decimal_mark_get_type, GST_ROW_DECIMAL_MARK_AUTO, \
      "What 1,234 means; auto: as other numbers of the column show"), \
      GST_ROW_OPTION_STRING ("time-zone", Options, path zone_name, NULL, \
          "The zone of times that name none, such as UTC or Europe/Oslo")

#define NOTATION_OPTIONS(Options, path) \
  GST_ROW_OPTION_ENUM ("date-order", Options, path date_order, date_order_get_type, \
      GST_ROW_DATE_ORDER_AUTO, \
      "What 03/04/2025 means; auto: as other dates of the column show"), \
      MARK_AND_ZONE_OPTIONS (Options, path)

const GstRowOption gst_row_load_notation_options[] = {
  MARK_AND_ZONE_OPTIONS (GstRowNotation, ),
  { NULL },
};

const GstRowOption gst_row_notation_options[] = {
  NOTATION_OPTIONS (GstRowNotation, ),
  { NULL },
};

#define KEY_OPTIONS(null_default) \
  GST_ROW_OPTION_STRING ("key-type", GstRowKeyOptions, key_type, "text", \
      "How keys compare: text, number, date, timestamp or boolean; one for each key, or one for all. Unless it is set, columns keep their types, and numbers and dates sort by value"), \
      GST_ROW_OPTION_BOOLEAN ("trim", GstRowKeyOptions, trim, FALSE, \
          "Compare keys without the white space around them"), \
      GST_ROW_OPTION_BOOLEAN ("ignore-case", GstRowKeyOptions, ignore_case, FALSE, \
          "Compare keys without regard to letter case"), \
      GST_ROW_OPTION_ENUM ("empty-keys", GstRowKeyOptions, empty_keys, \
          empty_keys_get_type, GST_ROW_BLANK_KEYS_AUTO, \
          "Whether an empty key is one like any other, or null; auto: null in CSV and workbooks"), \
      GST_ROW_OPTION_ENUM ("null-keys", GstRowKeyOptions, null_keys, \
          blank_keys_get_type, null_default, \
          "Whether null keys match each other, or nothing"), \
      NOTATION_OPTIONS (GstRowKeyOptions, notation.)

const GstRowOption gst_row_diff_key_options[] = {
  KEY_OPTIONS (GST_ROW_BLANK_KEYS_MATCH),
  { NULL },
};

const GstRowOption gst_row_key_options[] = {
  KEY_OPTIONS (GST_ROW_BLANK_KEYS_SKIP),
  { NULL },
};

const GstRowOption gst_row_memory_options[] = {
  GST_ROW_OPTION_STRING ("memory-limit", GstRowMemoryOptions, memory_limit,
      GST_ROW_DEFAULT_MEMORY_LIMIT,
      "Memory for held rows, such as 256M; the rest goes to disk"),
  GST_ROW_OPTION_STRING ("temp-dir", GstRowMemoryOptions, temp_dir, NULL,
      "Folder for rows on disk; unset: $TMPDIR, else /var/tmp"),
  { NULL },
};

#define KEY_NAME_OPTIONS \
  GST_ROW_OPTION_STRING ("on", GstRowJoinOptions, on, NULL, \
      "Key columns, comma-separated; backticks quote an odd name"), \
      GST_ROW_OPTION_STRING ("left-on", GstRowJoinOptions, side_on[GST_ROW_LEFT], NULL, \
          "The left's key columns, where the sides name them differently"), \
      GST_ROW_OPTION_STRING ("right-on", GstRowJoinOptions, side_on[GST_ROW_RIGHT], \
          NULL, "The right's key columns, where the sides name them differently")

#define SIDE_NOTATION_OPTIONS \
  GST_ROW_OPTION_ENUM ("left-date-order", GstRowJoinOptions, \
      side_notation[GST_ROW_LEFT].date_order, date_order_get_type, \
      GST_ROW_DATE_ORDER_AUTO, \
      "What 03/04/2025 means on the left; auto: as for both sides"), \
      GST_ROW_OPTION_ENUM ("left-decimal-mark", GstRowJoinOptions, \
          side_notation[GST_ROW_LEFT].decimal_mark, decimal_mark_get_type, \
          GST_ROW_DECIMAL_MARK_AUTO, \
          "What 1,234 means on the left; auto: as for both sides"), \
      GST_ROW_OPTION_ENUM ("right-date-order", GstRowJoinOptions, \
          side_notation[GST_ROW_RIGHT].date_order, date_order_get_type, \
          GST_ROW_DATE_ORDER_AUTO, \
          "What 03/04/2025 means on the right; auto: as for both sides"), \
      GST_ROW_OPTION_ENUM ("right-decimal-mark", GstRowJoinOptions, \
          side_notation[GST_ROW_RIGHT].decimal_mark, decimal_mark_get_type, \
          GST_ROW_DECIMAL_MARK_AUTO, \
          "What 1,234 means on the right; auto: as for both sides"), \
      GST_ROW_OPTION_STRING ("left-time-zone", GstRowJoinOptions, \
          side_notation[GST_ROW_LEFT].zone_name, NULL, \
          "The zone of the left's times that name none; unset: as for both sides"), \
      GST_ROW_OPTION_STRING ("right-time-zone", GstRowJoinOptions, \
          side_notation[GST_ROW_RIGHT].zone_name, NULL, \
          "The zone of the right's times that name none; unset: as for both sides")

#define KEY_EXPRESSION_OPTIONS \
  GST_ROW_OPTION_STRING ("left-key", GstRowJoinOptions, side_key[GST_ROW_LEFT], NULL, \
      "The left's keys as expressions, comma-separated, such as lower(trim(mail))"), \
      GST_ROW_OPTION_STRING ("right-key", GstRowJoinOptions, side_key[GST_ROW_RIGHT], \
          NULL, "The right's keys as expressions, comma-separated")

const GstRowOption gst_row_key_expression_options[] = {
  KEY_EXPRESSION_OPTIONS,
  { NULL },
};

const GstRowOption gst_row_join_key_options[] = {
  KEY_NAME_OPTIONS,
  SIDE_NOTATION_OPTIONS,
  { NULL },
};

const GstRowOption gst_row_join_options[] = {
  KEY_NAME_OPTIONS,
  GST_ROW_OPTION_ENUM (
      "how", GstRowJoinOptions, how, how_get_type, 0, "Which rows the join gives"),
  GST_ROW_OPTION_ENUM ("overlap", GstRowJoinOptions, overlap, overlap_get_type,
      GST_ROW_OVERLAP_SUFFIX, "What becomes of a name that both sides have"),
  GST_ROW_OPTION_STRING ("left-suffix", GstRowJoinOptions, suffix[GST_ROW_LEFT], "",
      "Added to the left's name where both sides have it"),
  GST_ROW_OPTION_STRING ("right-suffix", GstRowJoinOptions, suffix[GST_ROW_RIGHT],
      GST_ROW_DEFAULT_RIGHT_SUFFIX, "Added to the right's name where both sides have it"),
  GST_ROW_OPTION_STRING ("condition", GstRowJoinOptions, condition, NULL,
      "A further test that a pair must pass, such as left.total > right.credit"),
  GST_ROW_OPTION_STRING ("select", GstRowJoinOptions, select, NULL,
      "The output columns, such as left.*, right.name as customer"),
  GST_ROW_OPTION_INT64 ("limit", GstRowJoinOptions, limit, GST_ROW_NO_LIMIT,
      "Stop after this many rows; -1: none"),
  GST_ROW_OPTION_STRING ("indicator", GstRowJoinOptions, indicator, NULL,
      "Name of an added column that says both, left_only or right_only"),
  GST_ROW_OPTION_ENUM ("validate", GstRowJoinOptions, validate, validate_get_type,
      GST_ROW_VALIDATE_NONE, "Fail if a key repeats on a side that this calls one"),
  SIDE_NOTATION_OPTIONS,
  GST_ROW_OPTION_ENUM ("match", GstRowJoinOptions, match, match_get_type,
      GST_ROW_MATCH_ALL,
      "Which partners a left row keeps, in the right's order; once: no row of either side is in two pairs"),
  GST_ROW_OPTION_STRING ("asof", GstRowJoinOptions, asof.column, NULL,
      "Give each left row the one partner that is closest in this column"),
  GST_ROW_OPTION_STRING ("left-asof", GstRowJoinOptions, asof.side_column[GST_ROW_LEFT],
      NULL, "The left's as-of column, where the sides name it differently"),
  GST_ROW_OPTION_STRING ("right-asof", GstRowJoinOptions, asof.side_column[GST_ROW_RIGHT],
      NULL, "The right's as-of column, where the sides name it differently"),
  GST_ROW_OPTION_ENUM ("asof-type", GstRowJoinOptions, asof.type, asof_type_get_type,
      GST_ROW_ASOF_TYPE_AUTO,
      "What the as-of column holds; auto: its type, else what its first value is"),
  GST_ROW_OPTION_ENUM ("direction", GstRowJoinOptions, asof.direction, direction_get_type,
      GST_ROW_DIRECTION_BACKWARD,
      "The last partner at or before, the first at or after, or the closer of those"),
  GST_ROW_OPTION_BOOLEAN ("exact-matches", GstRowJoinOptions, asof.exact_matches, TRUE,
      "An equal as-of value counts"),
  GST_ROW_OPTION_STRING ("tolerance", GstRowJoinOptions, asof.tolerance, NULL,
      "The greatest as-of distance: a number, or 500ms, 90s, 5min, 2h or 7d"),
  KEY_EXPRESSION_OPTIONS,
  { NULL },
};

const GstRowOption gst_row_streaming_join_options[] = {
  GST_ROW_OPTION_ENUM ("bad-rows", GstRowJoinOptions, bad_rows, gst_row_bad_rows_get_type,
      GST_ROW_BAD_ROWS_ERROR,
      "What to do with a row whose key or as-of value cannot be read, or is out of order"),
  GST_ROW_OPTION_STRING ("min-matched", GstRowJoinOptions, min_matched, NULL,
      "Fail if fewer of the left rows find a partner, as in 99%"),
  { NULL },
};

const GstRowOption gst_row_merge_join_options[] = {
  GST_ROW_OPTION_ENUM ("check-order", GstRowJoinOptions, check_order,
      check_order_get_type, GST_ROW_CHECK_ORDER_READ,
      "Check the order of the rows that the join reads, all, or none"),
  GST_ROW_OPTION_ENUM ("asof-order", GstRowJoinOptions, asof.order, asof_order_get_type,
      GST_ROW_ASOF_ORDER_ASOF,
      "The inputs ascend by the as-of column alone, or by the key and then by it"),
  { NULL },
};

const GstRowOption gst_row_hash_join_options[] = {
  GST_ROW_OPTION_ENUM ("build", GstRowJoinOptions, build, side_get_type, GST_ROW_RIGHT,
      "The side that the hash table holds"),
  GST_ROW_OPTION_STRING ("similar", GstRowJoinOptions, similar, NULL,
      "Give each left row the partner whose text in these columns is most alike"),
  GST_ROW_OPTION_STRING ("left-similar", GstRowJoinOptions, side_similar[GST_ROW_LEFT],
      NULL, "The left's columns to be alike, where the sides name them differently"),
  GST_ROW_OPTION_STRING ("right-similar", GstRowJoinOptions, side_similar[GST_ROW_RIGHT],
      NULL, "The right's columns to be alike, where the sides name them differently"),
  GST_ROW_OPTION_DOUBLE ("min-score", GstRowJoinOptions, min_score,
      GST_ROW_DEFAULT_MIN_SCORE,
      "How sure a match by likeness has to be, from 0 to 1; 0 takes the best partner that shares anything"),
  GST_ROW_OPTION_STRING ("score", GstRowJoinOptions, score, GST_ROW_DEFAULT_SCORE_COLUMN,
      "Name of the added column that says how sure a match by likeness is"),
  GST_ROW_OPTION_STRING ("decisions", GstRowJoinOptions, decisions, NULL,
      "A review file whose answers, yes or no in the column accept, overrule the scores"),
  { NULL },
};

const GstRowOption gst_row_concat_options[] = {
  GST_ROW_OPTION_INT64 ("axis", GstRowConcatOptions, axis, GST_ROW_AXIS_ROWS,
      "0 stacks the inputs, matching columns by name; 1 lays them side by side"),
  GST_ROW_OPTION_ENUM ("join", GstRowConcatOptions, join, concat_join_get_type,
      GST_ROW_CONCAT_JOIN_OUTER,
      "Fill the gaps with nulls (outer), or keep only the columns or rows that every input "
      "has (inner)"),
  GST_ROW_OPTION_BOOLEAN ("ignore-index", GstRowConcatOptions, ignore_index, FALSE,
      "Add a first column, __index__, that counts the rows from 1"),
  GST_ROW_OPTION_ENUM ("match-names", GstRowConcatOptions, match_names,
      match_names_get_type, GST_ROW_MATCH_NAMES_LOOSE,
      "Stack columns whose names are the same (exact), or differ only in letter case and outer spaces (loose)"),
  { NULL },
};

const GstRowOption gst_row_concat_source_options[] = {
  GST_ROW_OPTION_STRING ("source-column", GstRowConcatOptions, source_column, NULL,
      "Add a first column of this name, with the name of each row's input"),
  GST_ROW_OPTION_STRING ("source-names", GstRowConcatOptions, source_names, NULL,
      "What the source column calls the inputs, comma-separated"),
  { NULL },
};

const GstRowOption gst_row_drop_options[] = {
  { "drop", "Columns to leave out of the output, comma-separated", 0, G_TYPE_STRING },
  { NULL },
};

const GstRowOption gst_row_select_options[] = {
  GST_ROW_OPTION_STRING ("where", GstRowSelectOptions, where, NULL,
      "A test that a row must pass, as in \"total > 10 and city = 'Oslo'\""),
  GST_ROW_OPTION_STRING ("select", GstRowSelectOptions, select, NULL,
      "The output columns, as in \"id, name as customer\"; unset: all"),
  { NULL },
};

GstRowKeyer *
gst_row_keyer_new_from_properties (const char *names, const char *property,
    const GstRowKeyOptions *options, GError **error)
{
  g_auto (GStrv) parsed = NULL;

  if (names == NULL) {
    gst_row_set_error (error, SETTINGS, "there is no key.\nSet {%s}.", property);
    return NULL;
  }
  parsed = gst_row_parse_names (names, property, error);
  return parsed != NULL ? gst_row_keyer_new ((const char *const *) parsed, options, error)
                        : NULL;
}

GstRowJoinOptions
gst_row_element_settle_join_options (
    GstRowElement *element, const GstRowJoinOptions *options)
{
  GstRowJoinOptions settled = *options;

  settled.overlap_was_set = gst_row_element_was_set (element, "overlap");
  settled.empty_keys_was_set = gst_row_element_was_set (element, "empty-keys");
  settled.validate_was_set = gst_row_element_was_set (element, "validate");
  if (!gst_row_element_was_set (element, "key-type"))
    settled.key.key_type = NULL;
  if (gst_row_join_options_is_similar (options) &&
      !gst_row_element_was_set (element, "score"))
    settled.score = NULL;
  return settled;
}
