engine_sources += files(
  'column-types.c',
  'evidence-watch.c',
  'materialize.c',
  'native-types.c',
  'parallel-map.c',
  'read-ahead.c',
  'replay.c',
  'row-queue.c',
  'stream.c',
)
