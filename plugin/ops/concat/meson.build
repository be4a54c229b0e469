engine_sources += files(
  'concat-columns.c',
  'concat-names.c',
  'concat.c',
  'partition-columns.c',
  'partition-filter.c',
  'partition-layout.c',
  'partition-path.c',
)
