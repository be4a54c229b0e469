engine_sources += files(
  'bounds.c',
  'computed-columns.c',
  'condition.c',
  'evaluation.c',
  'evaluator.c',
  'expression-parser.c',
  'expression-types.c',
  'key-formula.c',
  'lexer.c',
  'operations.c',
  'select-list.c',
  'text-functions.c',
)
