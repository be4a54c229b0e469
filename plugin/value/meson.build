engine_sources += files(
  'date-parse.c',
  'date-write.c',
  'decimal.c',
  'duration-parse.c',
  'measure.c',
  'number-parse.c',
  'time-parse.c',
  'value-key.c',
  'value-order.c',
)
