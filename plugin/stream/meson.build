engine_sources += files(
  'column-types.c',
  'materialize.c',
  'parallel-map.c',
  'read-ahead.c',
  'replay.c',
  'row-queue.c',
  'stream.c',
)
