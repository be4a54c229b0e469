engine_sources += files(
  'join-options.c',
)
