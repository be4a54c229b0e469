engine_sources += files(
  'csv-formatter.c',
  'csv-lines.c',
  'csv-parser.c',
  'csv-sniff.c',
  'decoder.c',
  'encoder.c',
  'header.c',
)
