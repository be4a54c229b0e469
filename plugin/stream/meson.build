engine_sources += files(
  'column-types.c',
  'deadline.c',
  'evidence-watch.c',
  'materialize.c',
  'parallel-map.c',
  'prefetch.c',
  'read-ahead.c',
  'replay.c',
  'row-queue.c',
  'stage-runner.c',
  'stored-columns.c',
  'stream.c',
)
