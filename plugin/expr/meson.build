engine_sources += files(
  'bounds.c',
  'condition.c',
  'expression-parser.c',
  'expression-types.c',
  'lexer.c',
  'select-list.c',
)
