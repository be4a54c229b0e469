/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/verbs.h"

#include "tools/apply-stats.h"
#include "tools/diff-stats.h"
#include "tools/diff-view.h"
#include "tools/keys-view.h"
#include "tools/show.h"
#include "tools/stats.h"

static const FlagRow join_amendments[] = {
  { "key-type",
      .help =
          "How keys compare, as in number or date; the types are text, number, date, timestamp and boolean, one for each key or one for all" },
  { "bad-rows",
      .help =
          "What to do with a row that cannot be read, has a bad key, or is out of order" },
  { "select", .help = "The output columns, as in left.*, right.name as who" },
  { NULL },
};

static const FlagRow diff_amendments[] = {
  { "key-type",
      .help =
          "How keys compare: text, number, date, timestamp or boolean; one for each key, or one for all" },
  { "left-where", .help = "Compare only the old rows that pass" },
  { "on",
      .help = "The key columns, comma-separated. Without any, whole rows are compared" },
  { "rename", .is_common = TRUE },
  { "right-where", .help = "Compare only the new rows that pass" },
  { "tolerance", SUBJECT_OPERATION, "NUMBERS", .is_common = TRUE },
  { "where", .help = "Compare only the rows that pass, in both inputs" },
  { NULL },
};

static const FlagRow concat_amendments[] = {
  { "drop", .is_common = TRUE },
  { "rename", .is_common = TRUE },
  { NULL },
};

static const FlagRow sort_amendments[] = {
  { "limit", .is_common = TRUE, .help = "Give only this many rows, the first in order" },
  { "where", .help = "Sort only the rows that pass, as in total > 10" },
  { NULL },
};

static const FlagRow apply_amendments[] = {
  { "key-type",
      .help =
          "How keys compare: text, number, date, timestamp or boolean; one for each key, or one for all" },
  { "latest", SUBJECT_OPERATION, "NAME", .is_common = TRUE },
  { "delete-where", SUBJECT_OPERATION, "TEST", .is_common = TRUE },
  { "blanks", SUBJECT_OPERATION, .is_common = TRUE },
  { "extra-columns", SUBJECT_OPERATION, .is_common = TRUE },
  { "right-where", .help = "Apply only the changes that pass" },
  { NULL },
};

static const FlagRow select_amendments[] = {
  { "sorted",
      .help = "The input ascends by --group-by, so that totals need only a few MiB" },
  { "drop", .is_common = TRUE },
  { "limit", .is_common = TRUE },
  { "rename", .is_common = TRUE },
  { NULL },
};

static const FlagRow unique_amendments[] = {
  { "where", .help = "Look only at the rows that pass, as in total > 10" },
  { "key-type",
      .help =
          "How keys compare: text, number, date, timestamp or boolean; one for each key, or one for all" },
  { "null-keys",
      .help =
          "Whether blank keys are equal like any others, or all their rows are kept" },
  { NULL },
};

static const FlagRow show_amendments[] = {
  { "drop", .is_common = TRUE },
  { "limit", .is_common = TRUE, .fallback = "10",
      .help = "Show this many rows, or all with -1" },
  { NULL },
};

const Verb verbs[] = {
  { "join", "rowjoin", "LEFT RIGHT --on KEY", "hashjoin", "mergejoin", 2, 2,
      .has_totals = TRUE,
      .own_flags = { "sorted", "unmatched-left", "unmatched-right", "review", "report",
          "then", "where", "left-where", "right-where", "left-query", "right-query" },
      .amendments = join_amendments, .heading = "Joining",
      .summary = "Join two inputs on a key; the word may be left out",
      .purpose =
          "Joins two inputs on a key. They may be in any order, and larger than memory.",
      .examples =
          "  rowjoin orders.csv customers.csv --on customer_id\n"
          "  rowjoin orders.xlsx customers.jsonl.gz --on customer_id --how left -o all.csv\n",
      .more_examples =
          "  rowjoin a.csv b.csv --left-on id --right-on ref --unmatched-left rest.csv\n"
          "  rowjoin orders.csv 'postgresql://me@host/shop#customers' --on customer_id\n"
          "  rowjoin trades.csv quotes.csv --on sym --asof ts --tolerance 2s --how left\n"
          "  rowjoin crm.csv billing.xlsx --similar name,street --review doubtful.xlsx\n"
          "  rowjoin a.csv b.csv --on id --then c.csv --on sku --where 'qty > 0'\n",
      .operation_term = "the join", .result_term = "the joined rows",
      .statistics = { stats_summarize_join } },
  { "concat", "rowjoin concat", "INPUT...", "rowconcat", NULL, 1, G_MAXUINT,
      .selects_result = TRUE, .own_flags = { "decimal-mark", "time-zone" },
      .amendments = concat_amendments, .heading = "Stacking",
      .summary = "Stack inputs, matching their columns by name",
      .purpose =
          "Stacks inputs, matching their columns by name, or lays them side by side.",
      .examples = "  rowjoin concat jan.csv feb.csv\n"
                  "  rowjoin concat 2025-*.jsonl.gz --join inner -o year.csv\n",
      .more_examples = "  rowjoin concat names.csv scores.csv --axis 1\n",
      .result_term = "the stacked rows" },
  { "sort", "rowjoin sort", "INPUT --on KEY", "rowsort", NULL, 1, 1,
      .filters_inputs = TRUE, .selects_result = TRUE, .own_flags = { "where" },
      .amendments = sort_amendments, .heading = "Sorting", .summary = "Sort an input",
      .purpose =
          "Sorts an input as a join with --sorted needs it. Equal keys keep their order.",
      .examples =
          "  rowjoin sort orders.csv --on customer_id\n"
          "  rowjoin sort orders.csv --on city,total --descending total -o sorted.csv\n",
      .result_term = "the sorted rows" },
  { "select", "rowjoin select", "INPUT", "rowselect", NULL, 1, 1, .has_totals = TRUE,
      .amendments = select_amendments, .heading = "Selecting",
      .summary = "Filter rows, pick columns, or convert to another format",
      .purpose =
          "Filters an input's rows, picks its columns, or converts it to another format.",
      .examples =
          "  rowjoin select orders.csv --where 'total > 10' --select 'id, total as due'\n"
          "  rowjoin select orders.csv --group-by city --select 'city, sum(total) as total'\n"
          "  rowjoin select orders.csv -o orders.jsonl.gz\n" },
  { "unique", "rowjoin unique", "INPUT [--on KEY]", "rowgroup", NULL, 1, 1,
      .filters_inputs = TRUE, .selects_result = TRUE, .sorts_only_by_on = TRUE,
      .own_flags = { "dropped", "report", "where" },
      .hidden_properties = { "group-by", "select" }, .amendments = unique_amendments,
      .heading = "Keeping", .summary = "Keep one row for each key, or each distinct row",
      .purpose =
          "Keeps one row for each key, or each distinct row, in the input's order.",
      .examples =
          "  rowjoin unique contacts.csv --on email --ignore-case --dropped repeats.csv\n"
          "  rowjoin unique history.csv --on id --latest updated_at\n",
      .result_term = "the kept rows", .statistics = { stats_summarize_unique } },
  { "diff", "rowjoin diff", "OLD NEW --on KEY", "rowdiff", NULL, 2, 2,
      .filters_inputs = TRUE, .sorts_only_by_on = TRUE,
      .own_flags = { "exit-code", "report", "where", "left-where", "right-where",
          "left-query", "right-query" },
      .amendments = diff_amendments, .heading = "Comparing",
      .summary = "Find the rows that were added, removed or changed",
      .purpose =
          "Finds the rows that were added, removed or changed between two inputs.\n"
          "A terminal gets a summary and the first changes, and a pipe or a file all rows.\n"
          "Where a flag says left it means OLD, and right means NEW.",
      .examples =
          "  rowjoin diff monday.csv tuesday.parquet --on order_id --ignore updated_at\n"
          "  rowjoin diff old.csv new.csv --on id --compare-as total:number --layout cells\n",
      .more_examples =
          "  rowjoin diff legacy.csv 'postgresql:///shop#orders' --on id -o changes.xlsx\n",
      .operation_term = "one side", .view = { diff_view_run, diff_view_take_warning },
      .statistics = { diff_stats_summarize, diff_stats_report, diff_stats_differ } },
  { "apply", "rowjoin apply", "BASE CHANGES --on KEY", "rowapply", NULL, 2, 2,
      .own_flags = { "report", "right-where", "left-query", "right-query" },
      .amendments = apply_amendments, .heading = "Applying",
      .summary = "Update, add and delete rows by a list of changes, or a diff",
      .purpose =
          "Gives BASE with its rows updated, added and deleted as CHANGES says, which may\n"
          "be a diff. Where a flag says left it means BASE, and right means CHANGES.",
      .examples =
          "  rowjoin apply master.csv changes.csv --on id -o master.csv\n"
          "  rowjoin apply a.parquet log.csv --on id --latest ts --delete-where \"op = 'D'\"\n",
      .operation_term = "one side", .statistics = { apply_stats_summarize } },
  { "keys", "rowjoin keys", "LEFT [RIGHT]", "rowkeys", NULL, 1, 2,
      .own_flags = { "left-query", "right-query" }, .heading = "Finding keys",
      .summary = "Find the columns to join on, or those that are unique",
      .purpose =
          "Lists the likeliest keys of two inputs, with the share of rows that match and\n"
          "the flags to use. With one input, it lists the columns that are unique.",
      .examples = "  rowjoin keys orders.csv customers.xlsx\n"
                  "  rowjoin keys orders.parquet\n",
      .view = { keys_view_run } },
  { "show", "rowjoin show", "INPUT", "rowselect", NULL, 1, 1, .lacks_outputs = TRUE,
      .amendments = show_amendments, .heading = "Showing",
      .summary = "Show how an input is read, and its first rows",
      .purpose = "Shows how an input is read, and its first rows.",
      .examples =
          "  rowjoin show orders.csv.gz\n"
          "  rowjoin show export.txt --delimiter ';' --encoding windows-1252 --limit 30\n",
      .view = { show_run } },
  { NULL },
};
