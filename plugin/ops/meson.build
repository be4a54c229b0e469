engine_sources += files(
  'condition.c',
  'expression-parser.c',
  'expression-types.c',
  'hold.c',
  'join-columns.c',
  'join-options.c',
  'layout.c',
  'lexer.c',
  'select-stream.c',
  'selection.c',
  'spool.c',
  'store.c',
)
