engine_sources += files(
  'hold.c',
  'join-columns.c',
  'join-options.c',
  'layout.c',
  'lexer.c',
  'selection.c',
  'spool.c',
  'store.c',
)
