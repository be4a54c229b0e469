engine_sources += files(
  'arena.c',
  'budget.c',
  'compact-rows.c',
  'late-columns.c',
  'lookahead.c',
  'radix-sort.c',
  'sorted-run.c',
  'sorter.c',
  'spool.c',
  'temp-file.c',
)
