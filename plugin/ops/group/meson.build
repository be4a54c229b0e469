engine_sources += files(
  'aggregates.c',
  'count.c',
  'distinct-file.c',
  'distinct.c',
  'extreme.c',
  'state-heap.c',
  'sum.c',
)
