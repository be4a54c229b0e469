engine_sources += files(
  'xlsx-reader.c',
  'xlsx-writer.c',
)
