engine_sources += files(
  'batch-access.c',
  'batch.c',
  'block.c',
  'builder.c',
  'cell.c',
  'clock.c',
  'database-uri.c',
  'decimal.c',
  'error.c',
  'flat.c',
  'hash.c',
  'key.c',
  'keyer.c',
  'moment.c',
  'numeral.c',
  'read-ahead.c',
  'resolve.c',
  'schema.c',
  'setting.c',
  'stream.c',
  'typed.c',
  'value.c',
  'view.c',
  'wait.c',
)

# Those with comments for the typelib.
documented_sources = files('batch-access.c', 'batch.c', 'error.c', 'schema.c')
