engine_sources += files(
  'block.c',
  'cell.c',
  'count.c',
  'database-uri.c',
  'error.c',
  'hash.c',
  'machine.c',
  'quote.c',
  'sentence.c',
  'setting-parse.c',
  'wait.c',
  'write.c',
)
