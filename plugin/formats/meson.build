engine_sources += files(
  'decoder.c',
  'encoder.c',
  'format.c',
  'input-header.c',
  'output-header.c',
  'pieces.c',
  'whole-file.c',
)
subdir('arrow')
subdir('csv')
subdir('jsonl')
subdir('parquet')
subdir('pgcopy')
subdir('xlsx')
