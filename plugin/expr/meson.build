engine_sources += files(
  'condition.c',
  'expression-parser.c',
  'expression-types.c',
  'lexer.c',
  'select-list.c',
)
