db_sources += files(
  'plan-concat.c',
  'plan-condition.c',
  'plan-join.c',
  'plan-keys.c',
  'plan-notation.c',
  'plan-select.c',
  'plan-standard.c',
  'plan-warnings.c',
  'plan.c',
)
