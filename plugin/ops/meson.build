engine_sources += files(
  'join-columns.c',
  'join-options.c',
  'layout.c',
  'lexer.c',
  'selection.c',
)
