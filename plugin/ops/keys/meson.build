engine_sources += files(
  'cell-digest.c',
  'key-flags.c',
  'keys.c',
  'overlap.c',
  'ranking.c',
  'sampling-plan.c',
  'sampling-stage.c',
  'survey.c',
  'value-sample.c',
)
