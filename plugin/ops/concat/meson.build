engine_sources += files(
  'concat-columns.c',
  'concat-inputs.c',
  'concat-names.c',
  'concat-options.c',
  'concat-stage.c',
  'concat.c',
  'partition-columns.c',
  'partition-filter.c',
  'partition-layout.c',
  'partition-path.c',
  'stacker.c',
)
