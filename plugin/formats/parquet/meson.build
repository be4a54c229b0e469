engine_sources += files(
  'parquet-reader.c',
  'parquet-writer.c',
)
