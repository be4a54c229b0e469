engine_sources += files(
  'arrow-column.c',
  'arrow-export.c',
  'arrow-float.c',
  'arrow-import.c',
  'arrow-parse.c',
  'arrow-spell.c',
  'arrow-type.c',
)
