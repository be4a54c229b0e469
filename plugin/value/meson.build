engine_sources += files(
  'date-parse.c',
  'decimal.c',
  'duration-parse.c',
  'number-parse.c',
  'time-parse.c',
  'value-key.c',
  'value-order.c',
)
