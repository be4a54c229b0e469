engine_sources += files(
  'xlsx-reader.c',
  'xlsx-write-package.c',
  'xlsx-write-part.c',
  'xlsx-write-sheet.c',
  'xlsx-write-styles.c',
  'xlsx-write-text.c',
  'xlsx-write-value.c',
  'xlsx-writer.c',
)
