engine_sources += files(
  'grouper.c',
  'hash-index.c',
  'hash-join.c',
  'join-columns.c',
  'join-kind.c',
  'join-options.c',
  'joiner-output.c',
  'joiner.c',
  'merge-join.c',
  'merge-start.c',
  'order-error.c',
)
