engine_sources += files(
  'rows-block.c',
  'rows-footer.c',
  'rows-highlights.c',
  'rows-reader.c',
  'rows-writer.c',
)
