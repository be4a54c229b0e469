engine_sources += files(
  'bounds.c',
  'condition.c',
  'evaluator.c',
  'expression-parser.c',
  'expression-types.c',
  'lexer.c',
  'operations.c',
  'select-list.c',
  'text-functions.c',
)
