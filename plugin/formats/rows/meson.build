engine_sources += files(
  'rows-footer.c',
  'rows-reader.c',
  'rows-writer.c',
)
