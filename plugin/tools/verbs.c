/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/verbs.h"

const Verb verbs[] = {
  { "join", "rowjoin", "LEFT RIGHT --on KEY", "hashjoin", "mergejoin", 2, 2,
      { "unmatched-left", "unmatched-right", "report", "then", "where", "left-where",
          "right-where", "left-query", "right-query" },
      "Joining",
      "Joins two inputs on a key. They may be in any order, and larger than memory.",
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
      "  rowjoin sort orders.csv --on customer_id --key-type number\n" },
  { "concat", "rowjoin concat", "INPUT...", "rowconcat", NULL, 1, G_MAXUINT,
      { "decimal-mark", "time-zone" }, "Concatenating",
      "Stacks inputs, matching their columns by name, or lays them side by side.",
      "  rowjoin concat jan.csv feb.csv\n"
      "  rowjoin concat 2025-*.jsonl.gz --join inner -o year.csv\n"
      "  rowjoin concat names.csv scores.csv --axis 1\n" },
  { "sort", "rowjoin sort", "INPUT --on KEY", "rowsort", NULL, 1, 1, { NULL }, "Sorting",
      "Sorts an input as a join with --sorted needs it. Equal keys keep their order.",
      "  rowjoin sort orders.csv --on customer_id --key-type number\n"
      "  rowjoin sort orders.csv --on city,total --key-type text,number --descending total\n"
      "  rowjoin sort events.jsonl --on user,time --key-type text,timestamp -o out.jsonl\n" },
  { "select", "rowjoin select", "INPUT", "rowselect", NULL, 1, 1, { NULL }, "Selecting",
      "Filters an input's rows, picks its columns, or converts it to another format.",
      "  rowjoin select orders.csv --where 'total > 10' --select 'order_id, total as due'\n"
      "  rowjoin select orders.csv -o orders.jsonl.gz\n" },
  { "diff", "rowjoin diff", "OLD NEW --on KEY", "rowdiff", NULL, 2, 2,
      { "exit-code", "report", "where", "left-where", "right-where", "left-query",
          "right-query" },
      "Comparing",
      "Finds the rows that were added, removed or changed between two inputs.\n"
      "A terminal gets a summary and the first changes, and a pipe or a file all rows.\n"
      "Where a flag says left it means OLD, and right means NEW.",
      "  rowjoin diff monday.csv tuesday.parquet --on order_id --ignore updated_at\n"
      "  rowjoin diff old.csv new.csv --on id --compare-as total:number --layout cells\n"
      "  rowjoin diff legacy.csv 'postgresql:///shop#orders' --on order_id -o changes.xlsx\n",
      VIEW_DIFF },
  { "show", "rowjoin show", "INPUT", "rowselect", NULL, 1, 1, { NULL }, "Showing",
      "Shows how an input is read, and its first rows.",
      "  rowjoin show orders.csv.gz\n"
      "  rowjoin show report.xlsx\n"
      "  rowjoin show export.txt --delimiter ';' --encoding windows-1252 --limit 30\n",
      VIEW_INPUT },
  { NULL },
};
