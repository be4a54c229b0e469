engine_sources += files(
  'cell-comparer.c',
  'column-pairs.c',
  'diff-join.c',
  'diff-output.c',
  'diff.c',
  'number-spelling.c',
  'respellings.c',
  'row-comparer.c',
  'row-keyer.c',
  'tolerance.c',
)
