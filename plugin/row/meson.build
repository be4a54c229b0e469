engine_sources += files(
  'batch-builder.c',
  'batch-cells.c',
  'batch.c',
  'column-layout.c',
  'column-lookup.c',
  'key-type.c',
  'key.c',
  'keyer.c',
  'record.c',
  'schema.c',
  'view.c',
)
