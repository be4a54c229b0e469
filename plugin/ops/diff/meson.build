engine_sources += files(
  'cell-comparer.c',
  'column-pairs.c',
  'diff-join.c',
  'diff-output.c',
  'diff.c',
  'respellings.c',
)
