/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/verbs.h"

#include "tools/diff-stats.h"
#include "tools/diff-view.h"
#include "tools/show.h"
#include "tools/stats.h"

static const Amendment join_amendments[] = {
  { "bad-rows",
      .help =
          "What to do with a row that cannot be read, has a bad key, or is out of order" },
  { NULL },
};

static const Amendment diff_amendments[] = {
  { "compare", "NAMES" },
  { "compare-as", "TYPES" },
  { "ignore", "NAMES" },
  { "key-type",
      .help =
          "How keys compare: text, number, date or timestamp; one for each key, or one for all" },
  { "left-where", .help = "Compare only the old rows that pass" },
  { "on",
      .help = "The key columns, comma-separated. Without any, whole rows are compared" },
  { "right-where", .help = "Compare only the new rows that pass" },
  { "tolerance", "NUMBERS" },
  { "where", .help = "Compare only the rows that pass, in both inputs" },
  { NULL },
};

static const Amendment show_amendments[] = {
  { "limit", .fallback = "10", .help = "Show this many rows; -1 for all" },
  { NULL },
};

const Verb verbs[] = {
  { "join", "rowjoin", "LEFT RIGHT --on KEY", "hashjoin", "mergejoin", 2, 2,
      .own_flags = { "unmatched-left", "unmatched-right", "report", "then", "where",
          "left-where", "right-where", "left-query", "right-query" },
      .amendments = join_amendments, .heading = "Joining",
      .purpose =
          "Joins two inputs on a key. They may be in any order, and larger than memory.",
      .examples =
          "  rowjoin orders.csv customers.csv --on customer_id\n"
          "  rowjoin orders.csv customers.jsonl.gz --on customer_id --how left -o joined.csv\n"
          "  rowjoin a.csv b.csv --left-on id --right-on ref --unmatched-left rest.csv\n"
          "  rowjoin orders.csv 'postgresql://me@host/shop#customers' --on customer_id\n"
          "  rowjoin trades.csv quotes.csv --on sym --asof ts --tolerance 2s --how left\n"
          "  rowjoin a.csv b.csv --on id --then c.csv --on sku --where 'qty > 0'\n"
          "  rowjoin select orders.csv --where 'total > 10' -o large.jsonl\n"
          "  rowjoin diff monday.csv tuesday.csv --on order_id\n"
          "  rowjoin show orders.xlsx\n"
          "  rowjoin concat jan.csv feb.csv\n"
          "  rowjoin sort orders.csv --on customer_id --key-type number\n",
      .operation_term = "the join", .result_term = "the joined rows",
      .statistics = { stats_summarize_join } },
  { "concat", "rowjoin concat", "INPUT...", "rowconcat", NULL, 1, G_MAXUINT,
      .own_flags = { "decimal-mark", "time-zone" }, .heading = "Concatenating",
      .purpose =
          "Stacks inputs, matching their columns by name, or lays them side by side.",
      .examples = "  rowjoin concat jan.csv feb.csv\n"
                  "  rowjoin concat 2025-*.jsonl.gz --join inner -o year.csv\n"
                  "  rowjoin concat names.csv scores.csv --axis 1\n" },
  { "sort", "rowjoin sort", "INPUT --on KEY", "rowsort", NULL, 1, 1, .heading = "Sorting",
      .purpose =
          "Sorts an input as a join with --sorted needs it. Equal keys keep their order.",
      .examples =
          "  rowjoin sort orders.csv --on customer_id --key-type number\n"
          "  rowjoin sort orders.csv --on city,total --key-type text,number --descending total\n"
          "  rowjoin sort events.jsonl --on user,time --key-type text,timestamp -o out.jsonl\n" },
  { "select", "rowjoin select", "INPUT", "rowselect", NULL, 1, 1, .heading = "Selecting",
      .purpose =
          "Filters an input's rows, picks its columns, or converts it to another format.",
      .examples =
          "  rowjoin select orders.csv --where 'total > 10' --select 'order_id, total as due'\n"
          "  rowjoin select orders.csv -o orders.jsonl.gz\n" },
  { "diff", "rowjoin diff", "OLD NEW --on KEY", "rowdiff", NULL, 2, 2,
      .filters_inputs = TRUE, .sorts_only_by_on = TRUE,
      .own_flags = { "exit-code", "report", "where", "left-where", "right-where",
          "left-query", "right-query" },
      .amendments = diff_amendments, .heading = "Comparing",
      .purpose =
          "Finds the rows that were added, removed or changed between two inputs.\n"
          "A terminal gets a summary and the first changes, and a pipe or a file all rows.\n"
          "Where a flag says left it means OLD, and right means NEW.",
      .examples =
          "  rowjoin diff monday.csv tuesday.parquet --on order_id --ignore updated_at\n"
          "  rowjoin diff old.csv new.csv --on id --compare-as total:number --layout cells\n"
          "  rowjoin diff legacy.csv 'postgresql:///shop#orders' --on order_id -o changes.xlsx\n",
      .operation_term = "one side",
      .view = { diff_view_run, diff_view_adjust, diff_view_take_warning },
      .statistics = { diff_stats_summarize, diff_stats_report, diff_stats_differ } },
  { "show", "rowjoin show", "INPUT", "rowselect", NULL, 1, 1, .lacks_outputs = TRUE,
      .amendments = show_amendments, .heading = "Showing",
      .purpose = "Shows how an input is read, and its first rows.",
      .examples =
          "  rowjoin show orders.csv.gz\n"
          "  rowjoin show report.xlsx\n"
          "  rowjoin show export.txt --delimiter ';' --encoding windows-1252 --limit 30\n",
      .view = { show_run } },
  { NULL },
};
