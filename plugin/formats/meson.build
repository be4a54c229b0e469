engine_sources += files(
  'decoder.c',
  'encoder.c',
  'format.c',
  'input-header.c',
  'open.c',
  'output-header.c',
  'pieces.c',
  'whole-file.c',
  'workbook-kind.c',
  'zip-member.c',
)
subdir('arrow')
subdir('csv')
subdir('jsonl')
subdir('parquet')
subdir('pgcopy')
subdir('xlsx')
