engine_sources += files(
  'arrow-column.c',
  'arrow-export.c',
  'arrow-import.c',
  'arrow-parse.c',
  'arrow-spell.c',
  'arrow-table.c',
  'arrow-type.c',
)
