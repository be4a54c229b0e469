engine_sources += files(
  'column-types.c',
  'materialize.c',
  'read-ahead.c',
  'row-queue.c',
  'stream.c',
)
