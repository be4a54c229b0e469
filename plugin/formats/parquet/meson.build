engine_sources += files(
  'json-check.c',
  'parquet-chunk.c',
  'parquet-codec.c',
  'parquet-column.c',
  'parquet-fields.c',
  'parquet-footer.c',
  'parquet-groups.c',
  'parquet-reader.c',
  'parquet-scan.c',
  'parquet-session.c',
  'parquet-splice.c',
  'parquet-writer.c',
)
