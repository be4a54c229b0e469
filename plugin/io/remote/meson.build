engine_sources += files(
  'remote.c',
)
